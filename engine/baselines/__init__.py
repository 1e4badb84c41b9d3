"""What a normal day is."""
