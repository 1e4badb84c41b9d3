import streamlit as st

st.header("Present")
