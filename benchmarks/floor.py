"""The floor of the speed benchmark: a bare Streamlit page, with one slider and one small chart."""

import plotly.graph_objects as go
import streamlit as st

alpha = st.sidebar.slider("α", 0.01, 0.5, 0.1, 0.01, key="alpha")
st.title("Floor")
st.plotly_chart(go.Figure(go.Scatter(x=list(range(20)), y=[alpha**x for x in range(20)])), key="c")
