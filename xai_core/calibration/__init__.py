"""Thresholds and accuracies that are measured on a study and applied to new cases."""
