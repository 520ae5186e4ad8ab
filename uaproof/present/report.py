"""Claims as HTML: a page that stands alone, or a fragment for a notebook."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from html import escape
from itertools import count
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from uaproof.kernel.check import Theorem
from uaproof.kernel.claims.propositions import terms_in
from uaproof.kernel.core.functions import ARITY
from uaproof.kernel.core.terms import ONE, Term
from uaproof.present import tables
from uaproof.present.changes import marked
from uaproof.present.document import Inline, plain, typeset
from uaproof.present.explanation import explain
from uaproof.present.parts import parts_of
from uaproof.present.picture import Figure
from uaproof.present.statement import expanded_words, naming_networks, statement_words, task_of
from uaproof.present.text import printable
from uaproof.present.wording import table_rows

VERDICTS = {"proved": "✓", "refuted": "✗", "unknown": "?", "invalid": "!"}
LONGEST_SEARCHED = 2000
"""The characters of a statement that a search reads."""


@dataclass(frozen=True)
class Section:
    """One claim, ready for a page. `reason`, `statement`, `table` and `proof` are HTML."""

    name: str
    verdict: str
    expected: str
    reason: str
    statement: str
    says: str | None
    source: str | None
    file: str | None
    title: str | None
    cites: tuple[str, ...]
    proof: str
    figures: tuple[Figure, ...]
    second_opinions: tuple[str, ...] = ()
    line: int | None = None
    expanded: str = ""
    """The statement with its definitions and instances written out, if that differs, as HTML."""
    table: str = ""
    keywords: str = ""
    """What a search should find the claim by, besides its name and the author's words."""

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected and self.verdict in ("proved", "refuted")


def section(
    *,
    name: str,
    verdict: str,
    reason: str,
    expected: str = "proved",
    statement: str = "",
    says: str | None = None,
    source: str | None = None,
    file: str | None = None,
    title: str | None = None,
    second_opinions: Sequence[str] = (),
    line: int | None = None,
    theorem: Theorem | None = None,
) -> Section:
    """Typeset, explain and draw one claim. `statement` serves only where there is no theorem."""
    drawn: list[Figure] = []
    stated, searched, expanded, table = typeset(statement), plain(statement), "", ""
    if theorem is not None:
        from uaproof.present.figures import figures  # matplotlib is slow to import

        drawn = figures(theorem)
        with naming_networks(theorem.claim):
            words, in_full = statement_words(theorem.claim), expanded_words(theorem.claim)
            is_same = plain(in_full).replace(" is defined and true", "") == plain(words)
            expanded = "" if is_same else typeset(in_full)
            shown, table = _with_table(theorem, words)
            stated, searched = typeset(shown), plain(shown)
    return Section(
        name=name,
        verdict=str(verdict),
        expected=expected,
        reason=typeset(reason) if theorem else escape(printable(reason)),
        statement=stated,
        says=says,
        source=source,
        file=file,
        title=title,
        cites=theorem.cites if theorem else (),
        proof=explain(theorem).html() if theorem else "",
        figures=tuple(drawn),
        second_opinions=tuple(second_opinions),
        line=line,
        expanded=expanded,
        table=table,
        keywords=" ".join([searched[:LONGEST_SEARCHED], *_functions(theorem)]),
    )


def _with_table(theorem: Theorem, words: Sequence[Inline]) -> tuple[Sequence[Inline], str]:
    """The claim's one table as HTML, and the statement without the rows that this shows."""
    propositions = [instance.proposition for instance in theorem.claim.instances]
    table = tables.table_of(propositions[0])
    quoted = {table_rows(t, task_of(p)) for p in propositions if (t := tables.table_of(p))}
    if table is None or len(quoted) > 1:
        return words, ""
    refutation = None if theorem.truth else parts_of(theorem)[0].nodes[0]
    failing = tables.failing_rows(propositions[0], table, refutation) if refutation else []
    rows = f": {quoted.pop()}"
    rest = [part.replace(rows, "") if isinstance(part, str) else part for part in words]
    return rest, tables.grid(propositions[0], table, failing).html()


def _functions(theorem: Theorem | None) -> list[str]:
    """The functions in a claim, be they in a network's layers or a sigmoid that is written out."""
    terms = terms_in(theorem.claim.instances[0].proposition) if theorem else []
    names = {t.op for t in terms if t.op in ARITY}
    if "sigmoid" in names or any(map(_is_logistic, terms)):
        names |= {"sigmoid", "logistic"}
    return sorted(names)


def _is_logistic(t: Term) -> bool:
    """Whether it is a quotient by 1 plus an exponential."""
    if t.op != "mul":
        return False
    for factor, power in zip(t.args, t.data, strict=True):
        is_pair = factor.op == "sum" and len(factor.args) == 2 and factor.data[0] == factor.data[1]
        has_exponential = any(a.op in ("exp", "pow") and a.free for a in factor.args)
        if power < 0 and is_pair and ONE in factor.args and has_exponential:
            return True
    return False


class _Card(NamedTuple):
    anchor: str
    claim: Section


@dataclass
class _Chapter:
    anchor: str
    title: str
    note: str = ""
    """What the claims have in common, if it is not their file."""
    entries: list[list[_Card]] = field(default_factory=list)
    """Each claim, with its correction if it has one."""


def _anchors(names: Sequence[str], files: Sequence[str | None]) -> list[str]:
    """An id for each name. Namesakes have their files too, so no link moves to another claim."""
    counts, seen, found = Counter(names), Counter[str](), []
    for name, file in zip(names, files, strict=True):
        parts = [file or "", name] if counts[name] > 1 or not name else [name]
        anchor = ":".join(quote(part.replace("\\", "/"), errors="replace") for part in parts)
        seen[anchor] += 1
        found.append(anchor if seen[anchor] == 1 else f"{anchor}:{seen[anchor]}")
    return found


def _entries(sections: Sequence[Section]) -> list[list[_Card]]:
    """The cards, with each correction beside its erratum and the changes marked in both."""
    anchors = _anchors([claim.name for claim in sections], [claim.file for claim in sections])
    found: list[list[_Card]] = []
    named: dict[tuple[str | None, str], list[_Card]] = {}
    for anchor, claim in zip(anchors, sections, strict=True):
        entry = named.get((claim.file, claim.name.removesuffix("/corrected")), [])
        if len(entry) == 1 and claim.name.endswith("/corrected"):
            erratum, correction = _compared(entry[0].claim, claim)
            entry[:] = [_Card(entry[0].anchor, erratum), _Card(anchor, correction)]
        else:
            found.append([_Card(anchor, claim)])
            named[claim.file, claim.name] = found[-1]
    return found


def _compared(erratum: Section, correction: Section) -> tuple[Section, Section]:
    """Both with their differences marked, unless one is undecided and so is not typeset."""
    if not erratum.proof or not correction.proof:
        return erratum, correction
    old_statement, new_statement = marked(erratum.statement, correction.statement)
    old_table, new_table = marked(erratum.table, correction.table)
    return (
        replace(erratum, statement=old_statement, table=old_table),
        replace(correction, statement=new_statement, table=new_table),
    )


def _chapters(sections: Sequence[Section]) -> list[_Chapter]:
    """Surprises, then errata, then the other claims of each file."""
    surprises = _Chapter(
        "@attention", "Needs attention", "These claims did not get the verdict that was expected."
    )
    errata = _Chapter(
        "@errata",
        "Errata",
        "These claims are false. A correction comes next to its claim, with the changes marked.",
    )
    titles = {claim.file: claim.title for claim in reversed(sections)}
    paths = list(dict.fromkeys(claim.file for claim in sections))
    stems = [PurePath(path or "claims").name.removesuffix(".claims.toml") for path in paths]
    files = {
        path: _Chapter(f"@file:{anchor}", titles[path] or path or "Claims")
        for path, anchor in zip(paths, _anchors(stems, paths), strict=True)
    }
    for entry in _entries(sections):
        claim = entry[0].claim
        if not all(card.claim.as_expected for card in entry):
            chapter = surprises
        else:
            chapter = errata if claim.verdict == "refuted" else files[claim.file]
        chapter.entries.append(entry)
    return [chapter for chapter in (surprises, errata, *files.values()) if chapter.entries]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("uaproof.present"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = lambda text: printable(" ".join(text.split()))
    environment.filters["typeset"] = typeset
    environment.globals["symbols"] = VERDICTS
    return environment


def page(sections: Sequence[Section], title: str | None = None) -> str:
    """One HTML file that loads nothing. By default it has its claim file's title."""
    titles = {claim.title for claim in sections}
    numbers = count(1)
    script = _environment().get_template("page.js").render()
    return (
        _environment()
        .get_template("page.html")
        .render(
            title=title or (titles.pop() if len(titles) == 1 else None) or "Checked claims",
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            total=len(sections),
            several_files=len({claim.file for claim in sections}) > 1,
            tally=Counter(claim.verdict for claim in sections),
            chapters=_chapters(sections),
            inline=lambda figure: figure.numbered(next(numbers)),
        )
    )


def fragment(claim: Section) -> str:
    """One claim with its own styles, which reach nothing around it."""
    template = _environment().get_template("fragment.html")
    return template.render(claim=claim, inline=lambda figure: figure.svg)
