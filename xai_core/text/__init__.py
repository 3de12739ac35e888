"""Text normalization and segmentation."""
