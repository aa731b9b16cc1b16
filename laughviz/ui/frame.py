"""What surrounds every page: navigation, the address, the sidebar, and the corpus's caveats."""

from pathlib import Path

import streamlit as st

from laughviz.base import wording
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus
from laughviz.project.store import IDLE_HOURS
from laughviz.report.document import report_html
from laughviz.study.view import DEFAULT_VIEW
from laughviz.ui import address, blocks, filters, session, sidebar
from laughviz.ui.garbage import collector, drop_spent_uploads
from laughviz.ui.text import html

# Each page's address, and the question that it answers.
PAGES = {
    "overview": "What is in this corpus?",
    "clips": "Who marked what?",
    "annotators": "Who differs, and how?",
    "agreement": "How reliable are the labels?",
    "findings": "Where does disagreement live?",
    "tolerance": "How far off is still human?",
    "ranking": "Can one annotator rank systems?",
    "localizers": "How good is a localizer?",
    "segmenter": "What does the segmenter hear?",
    "data": "Open and export data",
}

_STYLE = f"<style>{Path(__file__).with_name('frame.css').read_text()}</style>"


def run(home: Path) -> None:
    scripts = {name: home / "pages" / f"{name}.py" for name in PAGES}
    page = st.navigation(
        [st.Page(script, title=name.capitalize()) for name, script in scripts.items()],
        position="top",
    )
    icon = str(home / "assets" / "icon.svg")
    st.set_page_config(f"{page.title} · laughviz", icon, layout="wide", initial_sidebar_state=260)
    st.logo(str(home / "assets" / "logo.svg"), icon_image=icon, size="large")
    st.html(_STYLE)
    name = page.title.lower()
    drop_spent_uploads()
    try:
        if (shown := session.begin(scripts, name)) is None:
            _expired()
            return
        with st.sidebar:
            sidebar.draw(shown.study)
            _report_button(shown)
        _heading(PAGES[name], shown.study.corpus)
        filters.draw(shown.view, with_list=name in ("clips", "segmenter"))
        page.run()
    except LaughvizError as error:
        blocks.problem(error)
    finally:
        collector.after_run()


def _report_button(shown: session.Session) -> None:
    st.download_button(
        "Download report",
        lambda: report_html(shown.results).encode(errors="replace"),
        blocks.file_name("report.html"),
        "text/html",
        key="report",
        on_click="ignore",
        icon=":material/description:",
        width="stretch",
        help="One HTML file: all that the pages show with these settings, and a methods paragraph.",
    )


def _heading(question: str, corpus: Corpus) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(question, anchor=False, width="stretch")
        if corpus.simulated:
            st.badge(
                "Simulated data", color="orange", icon=":material/science:", help=wording.SIMULATED
            )
            if question != PAGES["data"]:
                address.link("data", "Open a real corpus")
    if caveat := corpus.metadata.get("note"):
        st.html(f'<p class="caveat">{html(caveat)}</p>')


def _expired() -> None:
    def start_again() -> None:
        address.point_at("", DEFAULT_VIEW)
        address.go("data")

    st.title("This address has expired", anchor=False)
    blocks.say(
        "The data that it showed is no longer in memory. Opened files are kept until the app "
        f"stops, for up to {IDLE_HOURS} idle hours, and make way for newer ones. The files "
        "themselves are untouched."
    )
    st.button("Open data again", type="primary", on_click=start_again)
