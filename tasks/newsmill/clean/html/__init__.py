"""HTML parsing and segmentation into text blocks."""
