"""Files in, Dataset out."""
