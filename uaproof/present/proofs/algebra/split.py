"""Case analysis. A small tree is given whole, and a large one by its size and one of its cases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.analysis.rules.analysis import Identity
from uaproof.kernel.analysis.rules.enclose import Enclose
from uaproof.kernel.claims.finite import substitutions
from uaproof.kernel.claims.rules.finite import Enumerate
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal, opposite
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.split import Split, Unfold
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    NIL,
    TRUE,
    Term,
    all_of,
    compare,
    subterms,
    var,
)
from uaproof.present.document import WIDTH, Block, Case, Inline, Paragraph, lines_of, series, under
from uaproof.present.proofs import Findings, Node, inner_steps, proves, register
from uaproof.present.proofs.aims import Aim, conjuncts, rising
from uaproof.present.proofs.algebra.cases import Leaf, case_heading, is_covered
from uaproof.present.proofs.algebra.combine import clash, regrouped
from uaproof.present.proofs.algebra.identities import identity
from uaproof.present.proofs.algebra.kinks import table
from uaproof.present.proofs.bounds.enclose import by_bounds
from uaproof.present.proofs.sentences import MOST_PARTS, SHORT, said
from uaproof.present.rational import size
from uaproof.present.text import plural
from uaproof.present.tidy import tidy
from uaproof.tactics.reals.absurd import Absurd

MOST_CASES = 4
LARGE, LARGE_AND_ABSURD = 80, 10
"""A tree with more cases is given by one of them; sooner if each only ends in a contradiction."""
MOST_LINES = 18
"""Once its cases have taken this many lines, the rest of a split is summarised."""


def _sizes(root: Step) -> dict[Step, int]:
    """For each step of a proof, the number of cases into which it splits."""
    found: dict[Step, int] = {}
    stack = [root]
    while stack:
        step = stack[-1]
        inner = list(inner_steps(step)) if isinstance(step, Split | Unfold) else []
        if waiting := [s for s in inner if s not in found]:
            stack += waiting
        else:
            found[stack.pop()] = sum(found[s] for s in inner) or 1
    return found


def case_count(step: Step) -> int:
    return _sizes(step)[step]


def _branches(node: Node) -> Iterator[tuple[Term, Node]]:
    test = node.state.normal(written := expect(node.step, Split).test)
    if test in (TRUE, FALSE) and written.op == "cmp":
        test = normal(written)
    return zip((test, opposite(test)), node.children, strict=True)


def _cases(node: Node, path: tuple[Term, ...] = ()) -> Iterator[tuple[tuple[Term, ...], Node]]:
    """The cases that can happen. Splitting stops where the goal is plain or is taken in parts."""
    aim = node.aim
    if aim and aim.known.absurd:
        return
    is_done = node.is_plain or (aim and (aim.follows(aim.goal) or _part_first(node, aim)))
    if is_done or not isinstance(node.step, Split):
        yield path, node
        return
    for test, child in _branches(node):
        yield from _cases(child.aimed(aim and aim.knowing(test)), (*path, test))


def _part_first(node: Node, aim: Aim) -> tuple[Term, Node, Node] | None:
    """If one branch is the failure of a part of the goal: that part, its proof, and the rest."""
    if not isinstance(node.step, Split):
        return None
    branches = list(_branches(node))
    for (test, child), (other, rest) in (branches, branches[::-1]):
        supposed = aim.knowing(test).known
        if not supposed.absurd and supposed.normal(surely(aim.goal)) is FALSE:
            wanted = [*aim.parts(), *_denominators(aim.goal)]
            same = (p for p in wanted if aim.known.normal(p) is aim.known.normal(other))
            part = next(same, None)
            if (
                part is not None
                or supposed.normal(defined(aim.goal)) is FALSE
                or any(
                    p.op == "cmp"
                    and p.data == NIL
                    and supposed.normal(p) is FALSE
                    and _is_about(p, test, aim)
                    for p in aim.parts()
                )
            ):
                return part or tidy(other), child, rest
    return None


def _denominators(goal: Term) -> list[Term]:
    """That each is not 0, as it is written."""
    products = (t for t in subterms(goal) if t.op == "mul")
    return [compare(f, "!=", 0) for t in products for f, exponent in factors(t) if exponent < 0]


def _is_about(equation: Term, test: Term, aim: Aim) -> bool:
    """Whether a test compares the two sides of an equation."""
    own = aim.known.normal(equation)
    return own.op == test.op == "cmp" and own.args[0] is test.args[0]


def _in_parts(node: Node, aim: Aim) -> Iterator[Block]:
    """The parts of the goal, one after another."""
    lines, rest = 0, []
    while aim.parts():
        found = None if node.is_plain or aim.follows(aim.goal) else _part_first(node, aim)
        part, proof, node = found or (all_of(aim.parts()), node, node)
        if lines > 2 * MOST_LINES:
            rest.append(part)
        else:
            own = Aim(aim.facts, part, aim.values) if found else aim
            yield (block := _showing(part, proof.aimed(own).explain()))
            lines += sum(map(bool, block.lines(WIDTH)))
        if found is None:
            break
        aim = replace(aim.knowing(part), shown=aim.shown | {part})
    if rest:
        yield from said(["The certificate checks the rest in the same manner:"], all_of(rest))


def _showing(goal: Term, blocks: list[Block]) -> Block:
    if size(goal) <= SHORT:
        return under(["To show ", goal, ":"], blocks)
    if goal.op == "cmp" and not all(side.free for side in goal.args):
        low, high = rising(goal).args
        return under(
            ["The upper bound, ", high, ":"] if low.free else ["The lower bound, ", low, ":"],
            blocks,
        )
    return under(["To show ", goal, ":"], blocks)


def _heading(path: Sequence[Term], node: Node) -> Term:
    if node.aim is None:
        return case_heading(path)
    given = [fact for fact in node.aim.facts if fact not in path and not fact.ops & BINDERS]
    return case_heading(path, node.aim.known, given)


def _case(path: Sequence[Term], node: Node) -> Block:
    if node.aim is None and node.is_plain:
        return Paragraph("If ", case_heading(path), ", simplifying gives a contradiction.")
    return under(["If ", _heading(path, node), ":"], node.explain())


def _one_of_many(node: Node) -> Iterator[Block]:
    sizes = _sizes(node.step)
    total, path, aim = sizes[node.step], [], node.aim
    while isinstance(node.step, Split) and not node.is_plain:
        if aim and _part_first(node, aim) and sizes[node.step] <= MOST_CASES:
            break
        test, node = min(
            _branches(node), key=lambda b: (isinstance(b[1].step, Absurd), sizes[b[1].step])
        )
        path.append(test)
        aim = aim and aim.knowing(test)
    yield Paragraph(
        f"Split into {total:,} cases, by which units are on and which conditions hold. In each, "
        "the formulas are simpler, and multiples of the known inequalities settle it. For example:"
    )
    yield _case([t for t in path if size(t) <= SHORT][-MOST_PARTS * 2 :], node.aimed(aim))
    yield Paragraph("The other cases are checked in the same way.")


def _enumeration(node: Node, step: Enumerate) -> Iterator[Block]:
    layers = substitutions(all_of(node.state.conditions()), step.names)
    end = "The claim holds for every choice." if node.aim else "Each ends in a contradiction."
    if len(step.names) == 1:
        yield Paragraph("Give ", var(step.names[0]), f" each of its values, and simplify. {end}")
        return
    yield Paragraph(
        f"Give each of the {len(step.names):,} variables in turn each of its values, and "
        "simplify. Choices that leave the same conditions share a case, which makes "
        f"{sum(map(len, layers)):,} cases in all. {end}"
    )


def explain(node: Node) -> Iterable[Block]:
    aim = node.aim
    if isinstance(node.step, Unfold):
        yield from node.children[0].explain()
    elif isinstance(node.step, Enumerate):
        yield from _enumeration(node, node.step)
    elif case_count(node.step) > (LARGE if aim else LARGE_AND_ABSURD):
        yield from _one_of_many(node)
    elif aim and _is_numerical(node.step):
        yield from by_bounds(aim, [end for end in _ends(node.step) if isinstance(end, Enclose)])
    elif aim and _part_first(node, aim):
        yield from _in_parts(node, aim)
    elif aim:
        yield from _forwards(node, aim)
    else:
        yield from _within_room(list(_cases(node)))


def _ends(step: Step) -> list[Step]:
    return [*_ends(step.passes), *_ends(step.fails)] if isinstance(step, Split) else [step]


def _is_numerical(step: Step) -> bool:
    """Whether the cases only serve interval arithmetic, so that they tell a reader nothing."""
    ends = _ends(step)
    is_bounded = all(isinstance(end, Enclose | Combine | Absurd) for end in ends)
    return is_bounded and sum(isinstance(end, Enclose) for end in ends) > 1


def _forwards(node: Node, aim: Aim) -> Iterator[Block]:
    """The cases that the reader needs.

    A search also splits on what an identity settles, and on what one proof does not care about.
    """
    cases, void = [], []
    identities: dict[Term, None] = {}
    for path, leaf in _cases(node):
        known = aim.knowing(*path).known
        if leaf.is_plain or not proves(leaf.step, known):
            cases.append((path, leaf))
        elif isinstance(step := leaf.step, Identity) and is_zero(step.left - step.right, aim.known):
            identities[normal(compare(step.left, "==", step.right))] = None
        else:
            void.append((path, Node(known, leaf.step)))
    bounds = [leaf.step for _, leaf in cases if isinstance(leaf.step, Enclose)]
    if len(bounds) == len(cases) > 0 and not void:
        yield from by_bounds(aim, bounds)
        return
    for equation in identities:
        yield from identity(tidy(equation), aim.known)
    aim, state = aim.knowing(*identities), node.state.assume(*identities)
    serving = (n.step for _, n in cases[:MOST_CASES] if not n.is_plain and proves(n.step, state))
    if single := Absurd() if aim.follows(aim.goal) else next(serving, None):
        yield from Node(state, single, aim=aim).explain()
        return
    if void and is_covered(aim.facts, [_heading(*case) for case in cases]):
        void = []
    if len(cases) == 1 and not void:
        yield from cases[0][1].explain()
    else:
        leaves = [Leaf(path, leaf.aim) for path, leaf in cases if leaf.aim]
        yield from table(aim, sorted(leaves, key=Leaf.order)) or _within_room(cases)
    for path, leaf in void[:MOST_CASES]:
        yield _void(aim, path, leaf)
    if void[MOST_CASES:]:
        yield Paragraph(f"Nor can {plural(len(void) - MOST_CASES, 'other case')}.")


def _void(aim: Aim, path: Sequence[Term], node: Node) -> Block:
    heading: list[Inline] = ["The case ", case_heading(path), " cannot happen"]
    if isinstance(node.step, Combine):
        for test in reversed(path):
            others = aim.knowing(*(t for t in path if t is not test))
            if blocks := regrouped(node, Aim(others.facts, tidy(opposite(test)), aim.values)):
                return under([*heading, ":"], blocks)
        return Paragraph(*heading, ", for ", *clash(node), ".")
    return Case([*heading, ":"], node.explain())


def _equations(heading: Term) -> int:
    """How special a case is. The general ones come first."""
    return sum(t.op == "cmp" and t.data == NIL for t in conjuncts(heading))


def _place(path: tuple[Term, ...], node: Node) -> tuple[object, ...]:
    return Leaf(path, node.aim).order() if node.aim else ()


def _within_room(cases: Sequence[tuple[tuple[Term, ...], Node]]) -> Iterator[Block]:
    """The first cases in full, with like ones together. Those that get no room are named."""
    ordered = sorted(cases, key=lambda case: (_equations(_heading(*case)), _place(*case)))
    room = 2 * MOST_LINES if len(cases) <= 2 * MOST_CASES else MOST_LINES
    lines, told = 0, dict[str, tuple[list[Term], list[Block]]]()
    while ordered and (lines <= room or len(ordered) <= 2):
        path, node = ordered.pop(0)
        is_void = node.aim is None and node.is_plain
        absurd: list[Block] = [Paragraph("Simplifying gives a contradiction.")]
        blocks = absurd if is_void else node.explain()
        if (text := "\n".join(lines_of(blocks))) not in told:
            lines += 1 + sum(map(bool, text.splitlines()))
        told.setdefault(text, ([], blocks))[0].append(_heading(path, node))
    for headings, blocks in told.values():
        is_all = len(headings) == len(cases) > 1
        yield from (
            blocks if is_all else [under(["If ", *series(headings, ", or if "), ":"], blocks)]
        )
    if rest := [_heading(*case) for case in ordered]:
        named = [": ", *series(rest, "; ", joint="; ")] if sum(map(size, rest)) <= 2 * SHORT else []
        yield Paragraph(f"The other {len(rest):,} cases go the same way", *named, ".")


def findings(node: Node) -> Findings:
    if isinstance(node.step, Enumerate):
        return Findings("Every combination of the listed values is covered.")
    cases = case_count(node.step)
    if cases == 1:
        return node.children[0].findings()
    return Findings(
        f"An exception would fall in one of {cases:,} cases, and each is contradictory."
    )


register(Absurd, Split, Enumerate, explain=explain, findings=findings, goes_forwards=True)
register(Unfold, explain=explain, findings=findings)
