"""A deck as PowerPoint slides, whose text, charts and maps can all be edited."""
