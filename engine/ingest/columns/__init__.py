"""What each column of a table is: its name proposes, and its values decide."""
