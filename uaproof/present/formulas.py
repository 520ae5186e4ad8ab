"""Formulas as text."""

from uaproof.kernel.core.terms import Term
from uaproof.present.layout import ROOM, Box, Layout, row, where
from uaproof.present.text import printable


def laid_out(term: Term, room: int) -> Box:
    layout = Layout(term, room)
    return row(0, layout.main, *where(layout.where)) if layout.where else layout.main


def show(term: Term, room: int = ROOM) -> str:
    """The formula in the grammar of claims.

    A long one names its repeated parts, and after `room` nodes leaves parts out, with an ellipsis.
    """
    return printable(_text(laid_out(term, room)))


def _text(box: Box) -> str:
    parts = [_text(part) for part in box.parts]
    match box.kind:
        case "infix":
            before = "" if box.text in (",", ";", ":", "..") else " "
            return before + box.text + ("" if box.text == ".." else " ")
        case "prefix":
            return f"{box.text} "
        case "entry":
            return f"{parts[0]}[{', '.join(parts[1:])}]"
        case "each":
            return "[{} for {} in {}..{}]".format(*parts)
        case "row" | "times" | "over" | "power":
            return {"row": "", "times": "*", "over": "/", "power": "^"}[box.kind].join(parts)
        case "fence":
            return box.text[0] + ", ".join(parts) + box.text[1]
        case "call":
            return f"{box.text}({', '.join(parts)})"
    return box.text
