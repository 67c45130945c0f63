"""What the site folds away: solutions, and the code of cells tagged hide-input."""

import re
from itertools import takewhile

from docutils import nodes

from .elements import FoldedCode, Solution
from .tree import code_cells, following, is_code_cell, rest_of_cell, warn, wrap

OPENING = re.compile(r"<details>\s*<summary>Solution</summary>")
CLOSING = "</details>"


def is_solution_cell(node: nodes.Node) -> bool:
    return is_code_cell(node) and "tag_solution" in node["classes"]


def fold_code(document: nodes.document) -> None:
    for cell in code_cells(document):
        if cell.get("hide_mode") == "input":
            del cell["hide_mode"]  # Or MyST-NB would fold it a second time.
            wrap(FoldedCode(classes=["folded-code"], summary="Code"), [cell[0]])


def fold_solutions(document: nodes.document) -> None:
    for opening in list(document.findall(nodes.raw)):
        if OPENING.match(opening.astext().strip()):
            fold_solution(opening)
    for cell in code_cells(document):
        if is_solution_cell(cell) and not isinstance(cell.parent, Solution):
            warn("a cell tagged 'solution' must follow a solution", cell)


def fold_solution(opening: nodes.raw) -> None:
    blocks = list(rest_of_cell(opening))
    closing = next(
        (b for b in blocks if isinstance(b, nodes.raw) and b.astext().strip() == CLOSING), None
    )
    if closing is None or not OPENING.fullmatch(opening.astext().strip()):
        warn(f"a solution needs an empty line after </summary> and before its {CLOSING}", opening)
        return
    code = takewhile(is_solution_cell, following(closing))
    solution = Solution(classes=["solution"], summary="Solution")
    wrap(solution, [*blocks[: blocks.index(closing) + 1], *code])
    solution.remove(opening)
    solution.remove(closing)
