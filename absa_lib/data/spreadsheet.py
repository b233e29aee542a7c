"""Keeping a cell text: a leading apostrophe stops a spreadsheet from running it as a formula.

>>> guard("=1+1"), unguard("'=1+1"), unguard(guard("'=1+1"))
("'=1+1", '=1+1', "'=1+1")
"""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
