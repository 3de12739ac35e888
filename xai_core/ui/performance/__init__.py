"""The parts of the Performance page."""
