"""Missing-data scenarios and imputers."""
