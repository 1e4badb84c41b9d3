"""What the text of a cell says: a number, a date, a clock time or a station's name."""
