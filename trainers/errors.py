"""The two ways in which work ends early without a bug."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """A mistake in a command, a setting or a file. The message names the cause and the way out."""


class DivergedError(Exception):
    """Training blew up or collapsed. The message names the likely cause and the setting to change."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The sentence that follows a complaint about an unknown name."""
    names = sorted(known)
    if close := difflib.get_close_matches(word, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
