"""What moves ridership: the hour, the weather, the place, and what experts think."""
