"""What a visitor has chosen, typed and pressed. Pages draw their controls with these, and not with Streamlit's own."""
