"""Small specs that each yield a headline, a table and a figure."""
