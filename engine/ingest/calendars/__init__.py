"""A city's weekend, holidays and make-up workdays: from its country, or from its counts."""
