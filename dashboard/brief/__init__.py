"""A deck as files: one web page, PowerPoint slides and a workbook."""
