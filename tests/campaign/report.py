"""The figures of a run, as the tables of docs/campaign.md."""

from collections import Counter, defaultdict

from uaproof.kernel.rules import RULES

VERDICTS = "proved", "refuted", "invalid", "unknown"
OPINIONS = "Asked", "z3", "sympy", "Near misses", "Disputed"
FORGERIES = {
    "transplanted": "Moved whole to a near miss",
    "adapted": "Moved, with the near miss's numbers put in",
    "flipped": "Verdict turned round",
    "damaged": "Moved or turned round, and damaged",
    "own": "Damaged, on its own claim",
}
FAULTS = {
    "wrong": "Wrong verdicts",
    "accepted": "Certificates accepted for a false verdict",
    "disputed": "True verdicts that a second opinion disputes",
    "confirmed": "False verdicts that a second opinion confirms",
    "traceback": "Tracebacks and crashes",
    "overrun": "Searches or checks that had to be stopped",
}


def _table(header, rows):
    rows = [*rows, ("All", *map(sum, list(zip(*rows, strict=True))[1:]))]
    lines = [header, ["---", *["--:"] * (len(header) - 1)]]
    lines += [(name, *(f"{number:,}" for number in numbers)) for name, *numbers in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def tables(results):
    """A claim that was drawn twice counts once, and so do the forgeries made from it."""
    kinds, forged, asked = defaultdict(Counter), Counter(), defaultdict(Counter)
    distinct = {c["id"]: c for result in results for c in result["claims"]}.values()
    evaluated = sum("is_evaluated" in claim for claim in distinct)
    for claim in distinct:
        kinds[claim["kind"]][claim["verdict"]] += 1
        forged.update(claim["forged"])
        if "confirmed_by" in claim:
            asked[claim["kind"]].update(["Asked", *claim["confirmed_by"]])
            if "near_miss_disputed" in claim:
                asked[claim["kind"]].update(
                    {"Near misses": 1, "Disputed": claim["near_miss_disputed"]}
                )
    opinions = [(kind, *(c[k] for k in OPINIONS)) for kind, c in sorted(asked.items())]
    claims = [(kind, c.total(), *(c[v] for v in VERDICTS)) for kind, c in sorted(kinds.items())]
    certificates = [
        (words, forged[sort], forged[f"{sort} read"], forged[f"{sort} accepted"])
        for sort, words in FORGERIES.items()
    ]
    faults = Counter(fault["sort"] for result in results for fault in result["faults"])
    unused = sorted(RULES.keys() - {rule for result in results for rule in result["rules"]})
    return "\n\n".join(
        [
            _table(("Kind", "Claims", *VERDICTS), claims),
            _table(("Certificate", "Offered", "Well formed", "Accepted"), certificates),
            *([_table(("Kind", *OPINIONS), opinions)] if opinions else []),
            _table(("Fault", "Found"), [(words, faults[sort]) for sort, words in FAULTS.items()]),
            f"The oracle evaluated the instances of {evaluated:,} refutations."
            f" The proofs use {len(RULES) - len(unused)} of the {len(RULES)} rules,"
            f" and leave out {', '.join(unused) or 'none'}."
            f" The run took {sum(result['cpu'] for result in results) / 60:.1f} CPU minutes.",
        ]
    )
