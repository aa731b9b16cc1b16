"""Users' names stay text. Most Streamlit labels, captions, messages and tooltips read Markdown."""

import re
from html import escape as _escape_html

_MARKDOWN = re.compile(r"([\\`*_{}\[\]<>()#+\-!|~$&:=])")
# Streamlit finds links, emoji, icons and arrows after parsing, where a backslash no longer helps.
_FOUND_LATER = re.compile(r"(?i):(?=[\w+/-])|(?<=www)(?=\.)|@|[-<>](?=[->=])|~(?==)")


def escape(text: object) -> str:
    r"""Text for anywhere that Streamlit reads Markdown.

    >>> print(escape("**a** [b](c)"))
    \*\*a\*\* \[b\]\(c\)
    """
    one_line = " ".join(str(text).split())
    return _MARKDOWN.sub(r"\\\1", _FOUND_LATER.sub("\\g<0>\u2060", one_line))


def html(text: object) -> str:
    """Text for `st.html`."""
    return _escape_html(str(text))
