"""Who may reach the dashboard, and what the dashboard may reach."""
