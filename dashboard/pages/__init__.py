"""One script per page: controls plus views."""
