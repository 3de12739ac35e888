"""Checks: further questions put to the model about an explained case."""
