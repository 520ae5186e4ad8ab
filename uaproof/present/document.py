"""A small document model, written as plain text, HTML or LaTeX.

A line is a sequence of inline parts: strings, which always stay text, and terms and numbers,
which are typeset.
"""

import re
import textwrap
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from copy import copy
from html import escape

from flint import fmpq

from uaproof.kernel.core.terms import Term, term
from uaproof.present.formulas import show
from uaproof.present.mathml import mathml
from uaproof.present.text import printable, uncapital

Inline = str | Term | fmpq | int
Line = Inline | Sequence[Inline]

WIDTH = 100
MOST_ROWS = 24
SAMPLE_ROWS = 6
"""A longer table is cut short."""
_ONE_LINE = 96
_KEPT_WHOLE, _GLUE = 36, "\0"
"""The characters in brackets that stay on one line, and what no printable text has."""
_ON_PAPER, _WRAPS_AT = 84, 28
"""The characters that a printed table has room for, and those past which a cell wraps."""

_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "*": "·", "-": "−"}
_OPERATOR = re.compile(r"(?<= )[<>=!]=(?= )|(?<=[\w)›])\*(?=[\w(‹])|(?<![^\s(\[≈])-(?!-)")
_UNBROKEN = re.compile(r" → |\([−\d/., ]{1,24}\)")


def _parts(line: Line) -> Sequence[Inline]:
    return [line] if isinstance(line, Inline) else line


def plain(line: Line) -> str:
    return "".join(printable(p) if isinstance(p, str) else show(term(p)) for p in _parts(line))


def _prose(text: str) -> str:
    """Text as HTML, with proper signs for the operators of any formula that it quotes."""
    text = _OPERATOR.sub(lambda found: _SIGNS[found[0]], printable(text))
    text = _UNBROKEN.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text)
    return re.sub(r"(?<=[\w)])\^(\d+|[a-z]\b)", r"<sup>\1</sup>", escape(text))


def typeset(line: Line, *, display: bool = False) -> str:
    parts, found = [*(part for part in _parts(line) if part != ""), ""], []
    for i in range(len(parts)):
        if isinstance(part := parts[i], str):
            found.append(_prose(part))
            continue
        after, stop = parts[i + 1], ""
        if isinstance(after, str) and after.startswith(tuple(".,:;")):
            stop, parts[i + 1] = after[0], after[1:]
        found.append(mathml(term(part), display=display, stop=stop))
    return "".join(found)


def as_latex(line: Line, *, display: bool = False) -> str:
    from uaproof.present import latex

    style = r"\displaystyle " * display
    return "".join(
        latex.prose(p) if isinstance(p, str) else f"${style}{latex.formula(term(p))}$"
        for p in _parts(line)
    )


def _set_in(body: str) -> str:
    """Not a list, of which LaTeX nests only six."""
    return f"{{\\advance\\leftskip 1.5em\n{body}\\par}}"


def series(items: Iterable[Line], last: str = " and ", joint: str = ", ") -> list[Inline]:
    """a, b and c"""
    lines = list(items)
    joints = [*[joint] * (len(lines) - 2), last, ""][-len(lines) :] if lines else []
    return [p for line, after in zip(lines, joints, strict=True) for p in (*_parts(line), after)]


class Block:
    """Something that takes whole lines."""

    def lines(self, width: int) -> list[str]:
        raise NotImplementedError

    def html(self) -> str:
        raise NotImplementedError

    def latex(self) -> str:
        raise NotImplementedError

    def mapped(self, change: Callable[[Term], Term]) -> "Block":
        """The block with each of its terms changed."""
        raise NotImplementedError


def _mapped(line: Line, change: Callable[[Term], Term]) -> list[Inline]:
    return [change(part) if isinstance(part, Term) else part for part in _parts(line)]


def _wrapped(text: str, width: int) -> list[str]:
    """A line breaks within brackets only if they hold too much to go to the next one whole."""
    width, characters, opened = max(width, 50), list(text), list[int]()
    for place, character in enumerate(text):
        if character in "([{":
            opened.append(place)
        elif character in ")]}" and opened and place - (start := opened.pop()) <= _KEPT_WHOLE:
            characters[start:place] = text[start:place].replace(" ", _GLUE)
    lines = textwrap.wrap(
        "".join(characters), width, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_GLUE, " ") for line in lines]


class Paragraph(Block):
    def __init__(self, *parts: Inline) -> None:
        self.parts = parts

    def lines(self, width: int) -> list[str]:
        return _wrapped(plain(self.parts), width)

    def html(self) -> str:
        return f"<p>{typeset(self.parts)}</p>"

    def latex(self) -> str:
        return as_latex(self.parts)

    def mapped(self, change: Callable[[Term], Term]) -> Block:
        return Paragraph(*_mapped(self.parts, change))


class Display(Block):
    """A formula on a line of its own."""

    def __init__(self, *parts: Inline) -> None:
        self.parts = parts

    def lines(self, width: int) -> list[str]:
        return ["    " + line for line in _wrapped(plain(self.parts), width - 4)]

    def html(self) -> str:
        return f'<p class="display">{typeset(self.parts, display=True)}</p>'

    def latex(self) -> str:
        """Set as text, so that a long formula breaks across lines."""
        return _set_in(r"\raggedright\advance\leftskip 3em " + as_latex(self.parts, display=True))

    def mapped(self, change: Callable[[Term], Term]) -> Block:
        return Display(*_mapped(self.parts, change))


def sample_size(rows: int) -> int:
    """All the rows if they fit. Nobody checks a part of a table, so that only needs a few."""
    return rows if rows <= MOST_ROWS else SAMPLE_ROWS


class Grid(Block):
    """A table. Rows past `most` are counted, not shown; `total` spares making them.

    If `named`, the first column names the rows. The rows at the places `marked` stand out.
    """

    def __init__(
        self,
        header: Sequence[Line],
        rows: Sequence[Sequence[Line]],
        total: int = 0,
        *,
        named: bool = False,
        marked: Container[int] = (),
        most: int = MOST_ROWS,
    ):
        self.header, self.rows, self.named, self.marked = header, rows[:most], named, marked
        left = max(total, len(rows)) - len(self.rows)
        self.more = f"… and {left:,} more" if left else ""

    def _cells(self) -> list[list[str]]:
        return [[plain(cell) for cell in row] for row in (self.header, *self.rows)]

    def lines(self, width: int) -> list[str]:
        cells = self._cells()
        widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * size for size in widths])
        rows = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return ["    " + row for row in (*rows, self.more) if row]

    def html(self) -> str:
        """In a table too wide for paper each cell has its header, so that rows print as lists."""
        columns = list(zip(*self._cells(), strict=True))
        is_wide = sum(min(max(map(len, column)), _WRAPS_AT) + 2 for column in columns) > _ON_PAPER
        labels = [f' data-label="{escape(column[0])}"' * is_wide for column in columns]
        head = "".join(f'<th scope="col">{typeset(cell)}</th>' for cell in self.header)
        rows = []
        for index, row in enumerate(self.rows):
            cells = [f"<td{at}>{typeset(cell)}</td>" for at, cell in zip(labels, row, strict=True)]
            if self.named:
                cells[0] = f'<th scope="row">{escape(plain(row[0]))}</th>'
            start = '<tr class="marked">' if index in self.marked else "<tr>"
            rows.append(f"{start}{''.join(cells)}</tr>")
        rows += [f'<tr><td colspan="{len(columns)}">{self.more}</td></tr>'] * bool(self.more)
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        return f'<div class="grid{" wide" * is_wide}" tabindex="0">{table}</div>'

    def latex(self) -> str:
        """A table that is too wide for paper has each row as a paragraph."""
        columns = list(zip(*self._cells(), strict=True))
        head, *rows = [list(map(as_latex, row)) for row in (self.header, *self.rows)]
        more = [as_latex(self.more)] * bool(self.more)
        if sum(max(map(len, column)) + 2 for column in columns) > _ON_PAPER:
            lines = [
                "; ".join(f"{h}: {c}" if h else c for h, c in zip(head, row, strict=True))
                for row in rows
            ]
            return _set_in("\n\n".join([*lines, *more]))
        lines = ["{}" + " & ".join(row) + r" \\" for row in (head, *rows)]
        start = rf"\begin{{tabular}}{{{'l' * len(head)}}}"
        return _set_in(
            "\n".join([start, lines[0] + r" \hline", *lines[1:], *more, r"\end{tabular}"])
        )

    def mapped(self, change: Callable[[Term], Term]) -> Block:
        grid = copy(self)
        grid.header = [_mapped(cell, change) for cell in self.header]
        grid.rows = [[_mapped(cell, change) for cell in row] for row in self.rows]
        return grid


class Case(Block):
    """A heading, such as "If x > 0:", with blocks set in under it."""

    def __init__(self, heading: Line, blocks: Iterable[Block]) -> None:
        self.heading, self.blocks = heading, list(blocks)

    def lines(self, width: int) -> list[str]:
        inner = ["  " + line if line else "" for line in lines_of(self.blocks, width - 2)]
        return [*_wrapped(plain(self.heading), width), *inner]

    def html(self) -> str:
        inner = "".join(block.html() for block in self.blocks)
        return f'<p class="heading">{typeset(self.heading)}</p><div class="case">{inner}</div>'

    def latex(self) -> str:
        inner = "\n\n".join(block.latex() for block in self.blocks)
        return f"{as_latex(self.heading)}\n\n{_set_in(inner)}"

    def mapped(self, change: Callable[[Term], Term]) -> Block:
        return Case(_mapped(self.heading, change), (b.mapped(change) for b in self.blocks))


def under(heading: Line, blocks: Sequence[Block]) -> Block:
    """A heading that ends in a colon, with its blocks. One short paragraph joins its line."""
    if len(blocks) == 1 and isinstance(only := blocks[0], Paragraph):
        first, *rest = (part for part in only.parts if part != "")
        start = list(_parts(heading))
        if first == "As " and start == ["If ", *rest[:1], ":"] and rest[1] == ",":
            start[-1], first, rest = ",", "then", rest[2:]
        elif isinstance(first, str):
            first = "we get" if first == "So" else uncapital(first.removeprefix("So "))
        joined = Paragraph(*start, " ", first, *rest)
        if len(plain(joined.parts)) <= _ONE_LINE:
            return joined
    return Case(heading, blocks)


def lines_of(blocks: Iterable[Block], width: int = WIDTH) -> Iterator[str]:
    """The blocks as text, with an empty line between each two."""
    for index, block in enumerate(blocks):
        yield from [""] * bool(index) + block.lines(width)
