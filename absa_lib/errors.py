"""The one exception that the library raises on purpose."""


class AbsaError(Exception):
    """A problem that the user can cure. The message is one line, and says how."""
