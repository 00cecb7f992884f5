"""Printing to a console whose encoding lacks some of our signs, such as Windows's cp1252."""

import codecs
import sys

_PLAIN_SIGNS = {"✓": "=", "▲": ">", "▼": "<", "≠": "~", "−": "-", "±": "+/-", "†": "+", "‡": "++"}


def _plainly(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(_PLAIN_SIGNS.get(sign, ascii(sign)[1:-1]) for sign in signs), error.end


def tolerate_any_encoding() -> None:
    """Have the standard streams print a plain sign, or else an escape, for a character that they cannot."""
    codecs.register_error("plainly", _plainly)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="plainly")
