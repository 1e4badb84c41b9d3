"""The year ahead, for budgets: a figure a day from trend, season and holidays."""
