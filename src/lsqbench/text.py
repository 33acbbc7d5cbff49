"""Users' text on its way out."""


def printable(text: object) -> str:
    """With control characters spelled out, so that a name cannot move the cursor or break a line."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))
