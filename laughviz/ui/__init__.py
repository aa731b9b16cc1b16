"""The app's shared parts. The only package that imports Streamlit."""
