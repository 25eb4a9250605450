"""`tracespec prove ID`: one theorem's proof, step by step."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from textwrap import fill, shorten

from tracespec.commands.output import Answer
from tracespec.commands.statements import Outcome
from tracespec.proofs.obligations import Equal, Obligation, Proof
from tracespec.proofs.theorem import Theorem
from tracespec.reporting.layout import headline
from tracespec.verdict import Status

SHOWN_HORIZON = 3  # unless one is given, since the expressions grow quickly
MOST_STEPS = 12
SHOWN_PATTERN = 3  # which pattern of visits is printed for a step; the first two are too short to show a trace
LONGEST_LINE = 300
GREEK = {"alpha": "α", "gamma": "γ", "lambda": "λ", "rho": "ρ", "epsilon": "ε"}


def derivation(theorem: Theorem, horizon: int, outcome: Outcome) -> Answer:
    status, checked, reason = outcome
    lines = theorem.prove.lines(horizon) if isinstance(theorem.prove, Proof) else ()
    shown = [(step, _to_show(own)) for step, own in islice(groupby(lines, key=lambda line: line.step), MOST_STEPS)]
    steps = [
        {"step": step, "lines": [_as_mathematics(row) for line in own for row in str(line).splitlines()]}
        for step, own in shown
    ]
    not_shown = checked - sum(len(own) for _, own in shown)
    data = {"verdict": status, "diagnosis": None, "counterexample": None, "horizon": horizon, "steps": steps}
    data["claims"] = [{"id": theorem.id, "status": status, "cases": checked, "reason": reason}]

    def paragraphs() -> Iterator[str]:
        yield from [fill(theorem.statement, 100), ""]
        for number, step in enumerate(steps, start=1):
            yield from [f"{number}. {step['step']}", *(f"     {line}" for line in step["lines"])]
        if not_shown > 0:
            yield f"... and {not_shown:,} more lines of the same kind."
        has_patterns = any(isinstance(line, Equal) for _, own in shown for line in own)
        scope = f"{theorem.scope} It was run with a horizon of {horizon}." if has_patterns else theorem.scope
        yield from ["", fill(f"Scope: {scope}", 100), fill(f"It trusts: {theorem.trusts}", 100)]

    said = f"{theorem.id}: {reason}" if reason else f"{theorem.id}. It refutes a wrong rule: {theorem.wrong_rule}."
    verdict = headline(status, said, "proved" if status is Status.PASS else "unproved")
    return Answer(status, data, [*paragraphs(), verdict])


def _to_show(step: Iterable[Obligation]) -> list[Obligation]:
    """The lines to print for a step: all of them, or only one if the step is repeated for each pattern of visits."""
    lines = list(step)
    return lines[:SHOWN_PATTERN][-1:] if isinstance(lines[0], Equal) else lines


def _as_mathematics(line: str) -> str:
    signs = line.replace("**", "^").replace("*", "·").replace("-", "−")
    for name, letter in GREEK.items():
        signs = signs.replace(name, letter)
    return signs if len(signs) <= LONGEST_LINE else shorten(signs, LONGEST_LINE, placeholder=" …")
