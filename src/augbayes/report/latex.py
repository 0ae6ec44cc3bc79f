"""A page's tables as LaTeX, for the booktabs package."""

import re

from augbayes.report.page import Cell, Grid, Page

_ESCAPES = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "→": r"$\rightarrow$",
        "−": "$-$",
    }
    | {chr(code): " " for code in range(32)}
)
_MINUS = re.compile(r"(?<![\w.-])-(?=\.?\d)")


def page_latex(page: Page) -> str:
    tables = [
        _table(block, block.caption or section.heading)
        for section in page.sections
        for block in section.blocks
        if isinstance(block, Grid)
    ]
    return "\n\n".join([r"% These tables need \usepackage{booktabs}.", *tables]) + "\n"


def _table(grid: Grid, caption: str) -> str:
    figures, starts = grid.holds_figures, grid.group_starts
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{_escaped(f'{caption} {grid.note}'.strip())}}}",
        rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in figures)}}}",
        r"\toprule",
        " & ".join(map(_escaped, grid.header)) + r" \\",
        r"\midrule",
    ]
    for position, row in enumerate(grid.rows):
        if position in starts:
            lines.append(r"\addlinespace")
        lines.append(" & ".join(map(_cell, row, figures)) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}"])


def _cell(cell: Cell, figure: bool) -> str:
    text = _escaped(_MINUS.sub("−", cell.text) if figure else cell.text)
    return rf"\textbf{{{text}}}" if cell.strong else text


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)
