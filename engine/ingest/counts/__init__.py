"""From a table whose layout is known to one record for each count."""
