"""The jobs that make a claim's part of a report."""

from typing import Any

from uaproof.present import report
from uaproof.run.jobs.cases import theorem_of


def section(token: bytes, heading: dict[str, Any]) -> object:
    return report.section(**heading, theorem=theorem_of(token))


def html(token: bytes, heading: dict[str, Any]) -> str:
    return report.fragment(report.section(**heading, theorem=theorem_of(token)))
