"""Start the app with `laughviz app`, or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from laughviz.ui import frame, server

HOME = Path(__file__).resolve().parent


def main() -> None:
    frame.run(HOME)


# As an App, a link straight to any page passes through `main` too.
app = st.App(main, routes=server.routes, middleware=server.middleware, lifespan=server.lifespan)
