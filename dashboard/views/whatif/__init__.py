"""What a fault would do, and what helps."""
