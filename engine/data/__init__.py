"""The nouns: Dataset, Panel, Network, Calendar, metrics and errors."""
