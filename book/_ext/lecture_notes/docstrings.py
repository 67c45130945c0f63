"""Let autodoc show the package's plain-text docstrings as they are written."""

import re
import sys
from itertools import groupby

from sphinx.application import Sphinx

# A span in backticks, or a character that reStructuredText would take for markup.
MARKUP = re.compile(r"(`+[^`]+`+)|[|*\\]|_(?!\w)")


def to_rst(lines: list[str]) -> list[str]:
    """Keep `code` and lists, set indented lines verbatim, and escape everything else."""
    result: list[str] = []
    in_list = False
    for indented, group in groupby(lines, key=lambda line: line.startswith(" ")):
        block = list(group)
        if indented and not in_list:
            result += ["", "::", "", *block, ""]
            continue
        text = MARKUP.sub(lambda match: match[1] or "\\" + match[0], "\n".join(block))
        result += text.split("\n")
        in_list = block[-1].startswith("- ")
    return result


def process_docstring(
    app: Sphinx, what: str, name: str, obj: object, options: object, lines: list[str]
) -> None:
    lines[:] = to_rst(lines)


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    # Document the package beside the notebooks, whether or not another copy is installed.
    sys.path.insert(0, str(app.srcdir / "notebooks"))
    app.connect("autodoc-process-docstring", process_docstring)
