"""The exceptions that laughviz raises on purpose."""


class LaughvizError(Exception):
    """Something the user can put right. The message names the file, the place and the cure."""

    @property
    def brief(self) -> str:
        """The message for a visitor, who has no need to learn the server's folders."""
        return str(self)
