"""Who goes where, and which section is fullest."""
