"""One module for each shape of a table of counts."""
