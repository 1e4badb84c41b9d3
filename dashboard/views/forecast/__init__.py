"""What is to come, and how far to trust that."""
