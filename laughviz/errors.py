"""The exceptions that laughviz raises on purpose."""


class LaughvizError(Exception):
    """Something the user can put right. The message names the file, the place and the cure."""
