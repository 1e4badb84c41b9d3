"""The workspace on disk, run specs, the cache and the worker."""
