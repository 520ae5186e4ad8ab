"""What a result says of a theorem, as plain data that the caller reads without the kernel."""

from collections.abc import Mapping
from typing import Any

from uaproof.kernel.check import Theorem
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Claim, Count
from uaproof.kernel.core.terms import Term
from uaproof.present import networks
from uaproof.present.formulas import show
from uaproof.present.summary import summarise

Findings = dict[str, Any]


def findings(theorem: Theorem) -> Findings:
    summary = summarise(theorem)
    optional = {
        "network": summary.network and networks.to_json(summary.network),
        "formula": summary.network and in_brief(summary.network),
        "point": summary.point and _coordinates(summary.point),
        "instance": summary.instance and _coordinates(summary.instance),
        "functions": {name: show(f, networks.WHOLE) for name, f in summary.functions.items()},
        "value": summary.value is not None and _exact(summary.value),
        "error": summary.error and _exact(summary.error),
    }
    return {
        "verdict": "proved" if theorem.truth else "refuted",
        "reason": summary.reason,
        "cites": list(theorem.cites),
        "methods": [],
        "at_zero": theorem.claim.instances[0].at_zero,
        "on_tie": summary.tie is not None,
        "is_open": _is_open(theorem.claim),
        **{key: value for key, value in optional.items() if value},
    }


def _is_open(claim: Claim) -> bool:
    """Whether the claim asks for a number and does not state one."""
    asked = claim.instances[0].proposition
    return isinstance(asked, Count) and asked.low is None and asked.high is None


def in_brief(net: Net) -> str:
    return networks.formula(net) if networks.is_small(net) else networks.shape(net)


def _coordinates(named: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _exact(value) for name, value in named.items()}


def _exact(value: Any) -> Any:
    """A number as a string, and an enclosure as a list of two."""
    if isinstance(value, tuple):
        return [_exact(end) for end in value]
    if isinstance(value, Term):
        return str(value.data) if value.op == "num" else show(value, networks.WHOLE)
    return str(value)
