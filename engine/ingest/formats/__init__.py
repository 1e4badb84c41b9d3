"""One module for each format of file, which it opens as Tables."""
