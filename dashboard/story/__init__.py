"""A story: steps that are chosen once, and told again from whatever data is there. Nothing here needs Streamlit."""
