"""The public corpora, each a click away."""

import streamlit as st

from laughviz.base.errors import LaughvizError
from laughviz.formats.public import CORPORA, cached, fetch
from laughviz.ui import address, blocks, session
from laughviz.ui.text import escape


def public_section() -> None:
    blocks.section("Or open a public corpus")
    chosen = None
    for column, (name, public) in zip(
        st.columns(len(CORPORA), border=True), CORPORA.items(), strict=True
    ):
        with column, st.container(height="stretch", gap="xsmall"):
            st.subheader(name, anchor=False)
            blocks.say(public.about)
            blocks.note(f"{public.credit}.", f"Licence: {public.licence}.")
            st.space("stretch")
            is_here = cached(name) is not None
            if st.button(
                f"Open {name}" if is_here else f"Download and open {name}",
                key=f"public.{name}",
                icon=":material/folder_open:" if is_here else ":material/download:",
                help=None if is_here else "From its authors on GitHub, once; it has no media.",
            ):
                chosen = name
    if chosen:
        _open(chosen)


def _open(name: str) -> None:
    status = st.empty()

    def show(repository: str, size: int) -> None:
        status.caption(escape(f"{size / 2**20:,.1f} MiB from {repository}"))

    try:
        with st.spinner(f"Fetching {name}", show_time=True):
            corpus, systems = fetch(name, show).load()
    except LaughvizError as error:
        with status:
            blocks.problem(error)
    else:
        session.open_corpus(corpus, systems)
        address.go("overview")
