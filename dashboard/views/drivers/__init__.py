"""What moves ridership, by the data and by the experts."""
