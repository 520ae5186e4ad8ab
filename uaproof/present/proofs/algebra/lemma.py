"""A statement that is proved once and used at many values."""

from collections.abc import Iterable

from uaproof.kernel.analysis.rules.analysis import MeanValue
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.lemma import Lemma
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import NIL, POS, TRUE, Term, all_of, substitute, var
from uaproof.present.document import Block, Case, Paragraph, series
from uaproof.present.naming import is_defined
from uaproof.present.proofs import Findings, Node, proves, register
from uaproof.present.proofs.aims import Aim, conjuncts, denial
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.sentences import said
from uaproof.present.tidy import tidy
from uaproof.tactics.reals.absurd import Absurd

MOST_USES, _MOST_CONDITIONS = 3, 16
_LETTERS = "vwzpqrst"


def _implication(statement: Term, proof: Step) -> tuple[list[Term], Term]:
    """Premises and a conclusion. Conditions that cannot all hold give the last one's opposite."""
    if statement.op != "not" or statement.args[0].op != "and":
        return [], statement
    needed = conjuncts(statement.args[0])
    for condition in needed[::-1] if len(needed) <= _MOST_CONDITIONS else ():
        others = [c for c in needed if c is not condition]
        state = State().assume(*others)
        is_idle = isinstance(proof, Combine) and proves(proof, state)
        if others and (is_idle or state.normal(condition) is TRUE):
            needed = others
    return needed[:-1], denial(needed[-1])


def _bearing_on(conclusion: Term, premises: list[Term]) -> list[Term]:
    """Without the bounds on a variable that nothing else mentions."""
    linked = conclusion.free.union(*(p.free for p in premises if len(p.free) > 1))
    return [p for p in premises if p.free & linked] if conclusion.free else premises


def _is_a_congruence(premises: list[Term], conclusion: Term) -> bool:
    """Whether it says that a function has equal values at equal arguments."""
    if not premises or any(t.op != "cmp" or t.data != NIL for t in (*premises, conclusion)):
        return False
    left, right = tidy(conclusion).args
    is_a_call = left.op == right.op == "smooth" and left.data == right.data
    return is_a_call and all(side.op == "var" for p in premises for side in tidy(p).args)


def _increasing(proof: Step) -> set[str]:
    """The function whose being increasing is all that a proof uses; empty if it uses more."""
    names, waiting = set[str](), [proof]
    while waiting:
        match step := waiting.pop():
            case Split():
                waiting += [step.passes, step.fails]
            case MeanValue() if step.function.args == (var(step.variable),) and step.signs == POS:
                names.add(step.function.op)
                waiting.append(step.then)
            case _ if not isinstance(step, Absurd):
                return set()
    return names if len(names) == 1 else set()


def _own_letters(statement: Term) -> dict[str, Term]:
    """Other names for the variables of a lemma that the author has given a meaning."""
    spare = (n for n in _LETTERS if n not in statement.free and not is_defined(n))
    return dict(zip(sorted(filter(is_defined, statement.free)), map(var, spare), strict=False))


def explain(node: Node) -> Iterable[Block]:
    step, (proof, rest) = expect(node.step, Lemma), node.children
    facts = [substitute(step.statement, use) for use in step.uses]
    if rising := _increasing(step.proof):
        yield Paragraph(f"Use that {min(rising)} is strictly increasing.")
        yield from node.then(rest, *facts)
        return
    premises, conclusion = _implication(step.statement, step.proof)
    every, premises = tuple(premises), _bearing_on(conclusion, premises)
    if _is_a_congruence(premises, conclusion):
        for use in step.uses[:MOST_USES]:
            sides = readable(substitute(conclusion, use))
            equal = substitute(all_of(premises), use)
            is_given = node.aim is not None and node.aim.follows(equal)
            lead = "By the hypotheses, the" if is_given else "Wherever their"
            yield from said([f"{lead} arguments are equal,{' so' * is_given}"], sides)
        yield from node.then(rest, *facts)
        return
    given = ["If ", *series(map(tidy, premises)), ", then "] if premises else ["For all values, "]
    argument = proof.forwards(Aim(every, conclusion))
    own = _own_letters(step.statement)
    lemma = Case(["Lemma. ", *given, tidy(conclusion), "."], argument)
    yield lemma.mapped(lambda t: substitute(t, own)) if own else lemma
    names = all_of([*premises, conclusion]).free
    uses = [{n: t for n, t in use.items() if t is not var(n) and n in names} for use in step.uses]
    if len(uses) > MOST_USES:
        yield Paragraph(f"Use the lemma at {len(uses):,} values.")
    for use in filter(None, uses if len(uses) <= MOST_USES else ()):
        values = series(
            [own.get(name, var(name)), " = ", tidy(value)] for name, value in use.items()
        )
        if node.aim and node.aim.follows(substitute(all_of(premises), use)):
            yield from said(
                ["With ", *values, ", the lemma gives"], readable(substitute(tidy(conclusion), use))
            )
        else:
            yield Paragraph("Apply it with ", *values, ".")
    yield from node.then(rest, *facts)


def findings(node: Node) -> Findings:
    return Findings("With the help of a lemma, an exception leads to a contradiction.")


register(Lemma, explain=explain, findings=findings, goes_forwards=True)
