"""Keeping users' text as text in each format. The HTML templates escape by themselves."""

import re

LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"},
    **{"±": r"$\pm$", "×": r"$\times$", "α": r"$\alpha$", "β": r"$\beta$", "³": "$^3$", "\n": " ", "-": "{-}"},
}


def printable(text: object) -> str:
    """Without the control characters by which a file's name could steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "�", str(text))


def markdown(text: str) -> str:
    """An underscore within a word is no markup, and stays readable."""
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text).replace("\n", " "))


def latex(text: str) -> str:
    """Letters that pdfLaTeX has no glyph for are written as their code points, so that the table still compiles."""
    escaped = (LATEX.get(c, c if c.isascii() or "À" <= c <= "ÿ" else f"U+{ord(c):04X}") for c in printable(text))
    return re.sub(r"\{-\}(?!\{-\})", "-", "".join(escaped))  # only a run of hyphens would become a dash


def spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{printable(text)}" if text.lstrip().startswith(("=", "+", "-", "@")) else printable(text)
