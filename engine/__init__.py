"""All of Faregate's logic, free of any front end."""
