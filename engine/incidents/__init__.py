"""What went wrong in the past: the log, a finder, what each incident cost, and its replay."""
