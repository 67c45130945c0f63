"""Let autodoc show the package's plain-text docstrings as they are written."""

import re
import sys
from itertools import groupby
from textwrap import dedent

from sphinx.application import Sphinx

# A span in backticks, or a character that reStructuredText would take for markup.
MARKUP = re.compile(r"(`+[^`]+`+)|[|*\\]|_(?!\w)")
NAME = re.compile(r"^(\w+):")
SECTIONS = {"Args:", "Attributes:", "Raises:", "Returns:"}


def escaped(lines: list[str]) -> list[str]:
    return MARKUP.sub(lambda match: match[1] or "\\" + match[0], "\n".join(lines)).split("\n")


def field(heading: str, lines: list[str]) -> list[str]:
    """A section such as "Args:", in which each "name: meaning" becomes an item of a list."""
    body = dedent("\n".join(escaped(lines))).split("\n")
    if heading != "Returns:":
        body = [
            f"  {line.strip()}" if line.startswith(" ") else "- " + NAME.sub(r"``\1``:", line)
            for line in body
        ]
    return ["", f":{heading}", *(f"   {line}" for line in body), ""]


def to_rst(lines: list[str]) -> list[str]:
    """Keep `code`, lists and sections, set other indented lines verbatim, and escape the rest."""
    result: list[str] = []
    for indented, group in groupby(lines, key=lambda line: line.startswith(" ")):
        block, previous = list(group), result[-1] if result else ""
        if not indented or previous.startswith("- "):
            result += escaped(block)
        elif previous in SECTIONS:
            result[-1:] = field(previous, block)
        else:
            result += ["", ".. code-block:: text", "", *block, ""]
    return result


def process_docstring(
    app: Sphinx, what: str, name: str, obj: object, options: object, lines: list[str]
) -> None:
    generated = bool(lines) and lines[0].startswith("Alias for field number")  # By NamedTuple.
    lines[:] = [] if generated else to_rst(lines)


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    # Document the package beside the notebooks, whether or not another copy is installed.
    sys.path.insert(0, str(app.srcdir / "notebooks"))
    app.connect("autodoc-process-docstring", process_docstring)
