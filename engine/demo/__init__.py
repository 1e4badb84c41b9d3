"""The simulated city that produces sample_data/."""
