"""Several proofs that run alike, told together: what they share is said once."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from uaproof.present.document import WIDTH, Block, Grid, plain, under

_NARROW, _MOST_COLUMNS = 4, 17
"""The characters of a cell, and the rows, up to which a table is laid on its side."""


def _shared(proofs: Sequence[Sequence[Block]]) -> int:
    """The number of blocks with which they all start. Each keeps at least one of its own."""
    rows = list(zip(*proofs, strict=False))[: max(min(map(len, proofs)) - 1, 0)]
    texts = ({tuple(block.lines(WIDTH)) for block in row} for row in rows)
    return len(list(takewhile(lambda found: len(found) == 1, texts)))


def _on_its_side(block: Block) -> Block:
    if not isinstance(block, Grid) or block.more or len(block.rows) > _MOST_COLUMNS:
        return block
    if any(len(plain(cell)) > _NARROW for row in block.rows for cell in row):
        return block
    header, *rows = zip(block.header, *block.rows, strict=True)
    return Grid(header, rows) if len(rows) < len(block.rows) or len(rows) <= 2 else block


def side_by_side(proofs: Mapping[str, Sequence[Block]]) -> list[Block]:
    """Each proof under its heading, between the blocks with which all start and end."""
    first = next(iter(proofs.values()))
    start = _shared(list(proofs.values()))
    end = _shared([proof[start:][::-1] for proof in proofs.values()])
    own = {heading: proof[start : len(proof) - end] for heading, proof in proofs.items()}
    cases = [under(heading, [_on_its_side(b) for b in blocks]) for heading, blocks in own.items()]
    return [*first[:start], *cases, *first[len(first) - end :]]
