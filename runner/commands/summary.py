"""The results for many targets: as a table, as CSV and as JSON."""

import csv
import io
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from tracespec.commands.github import annotation, notice
from tracespec.commands.output import ERROR_STATUS, Answer
from tracespec.reporting.layout import as_text, coloured, headline, printable, show, table
from tracespec.verdict import EXIT_STATUS, WORST_FIRST, Doubt, Status, decide

VERDICTS = ("error", *map(str, WORST_FIRST))  # of a row, the worst first
STATUSES: dict[str, int] = {"error": ERROR_STATUS} | {str(verdict): n for verdict, n in EXIT_STATUS.items()}
COLUMNS = ("target", "verdict", "algorithm", "diagnosis", "summary", "fix", "faults", "lines", "passes_with")
WIDEST_FINDING = 120
LONGEST_CELL = 2000
NOT_TAKEN_AS_TEXT = re.compile(r"\s*([=+\-@＝＋－＠].*|\d[\d\s.,:/%eE+-]*|true|false)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Row:
    target: str
    data: dict[str, Any]  # the target's own JSON report
    summary: str
    report: list[RenderableType] = field(default_factory=list)

    @classmethod
    def of_answer(cls, target: str, answer: Answer) -> "Row":
        report = list(answer.text)
        summary = as_text(report[:1]).partition("  ")[2].removeprefix(printable(target)).strip()
        example = answer.data.get("counterexample") or {}
        if example.get("claim") == "runs":
            summary = example["message"]
        elif answer.verdict is Status.FAIL and answer.data.get("mistake"):
            summary = f"{summary}: {answer.data['mistake']}"
        return cls(target, answer.data, summary, report)

    @classmethod
    def of_error(cls, target: str, message: str) -> "Row":
        data: dict[str, Any] = {"verdict": "error", "subject": target, "diagnosis": None, "claims": []}
        summary = message.removeprefix(f"{target} could not be checked: ")
        return cls(target, data | {"counterexample": None, "error": message}, summary, [headline("error", message)])

    @classmethod
    def of_doubt(cls, target: str, reason: str) -> "Row":
        """For something that was found, and not checked."""
        verdict, _ = decide([], [Doubt(reason)])
        data: dict[str, Any] = {"verdict": verdict, "why_undecided": reason, "subject": target, "diagnosis": None}
        return cls(
            target, data | {"claims": [], "counterexample": None}, reason, [headline(verdict, f"{target} {reason}")]
        )

    @property
    def verdict(self) -> str:
        return str(self.data["verdict"])

    def cells(self) -> dict[str, str]:
        held = self.data | {"target": self.target, "summary": " ".join(self.summary.split())}
        if self.verdict == "fail":
            faults = self.data["fault_details"]
            by_fault = "; ".join(f"{fault['name']}: {fault['lines']}" for fault in faults if fault["lines"])
            is_its_own_name = self.data["diagnosis"] == self.data["algorithm"]  # under other options
            held |= {
                "diagnosis": None if is_its_own_name else self.data["diagnosis"],
                "fix": " ".join(dict.fromkeys(fault["fix"] for fault in faults)),
                "lines": by_fault if len(faults) > 1 and by_fault else self.data["lines"],
            }
        held |= {
            "faults": ", ".join(self.data.get("faults", ())),
            "passes_with": "; or ".join(self.data.get("passes_with", ())),
        }
        return {column: printable(str(held.get(column) or "")) for column in COLUMNS}


def worst(rows: Sequence[Row]) -> str:
    return min((row.verdict for row in rows), key=VERDICTS.index)


def print_rows(rows: Sequence[Row], format: str, with_reports: bool, notes: Sequence[str], error: str | None) -> int:
    """`notes` are about the whole table, and `error` is a trouble that came after the verdicts."""
    if format == "github":
        print(*map(_annotation, (row for row in rows if row.verdict != "pass")), *map(notice, notes), sep="\n")
        show([_totals(rows)], sys.stdout)
    elif format == "json":
        counts = {verdict: sum(row.verdict == verdict for row in rows) for verdict in VERDICTS}
        results = [{"target": row.target} | row.data for row in rows]
        data = {"verdict": worst(rows), "counts": counts, "results": results, "notes": list(notes)}
        print(json.dumps(data | ({"verdict": "error", "error": error} if error else {}), indent=2), flush=True)
    else:
        show([*_paragraphs(rows, with_reports), *notes], sys.stdout)
    if error:
        print(f"Error: {printable(error)}", file=sys.stderr)
    return ERROR_STATUS if error else STATUSES[worst(rows)]


def as_csv(rows: Sequence[Row]) -> str:
    """With a byte order mark, by which Excel knows UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([_as_text_cell(cell) for cell in row.cells().values()] for row in rows)
    return f"\N{BYTE ORDER MARK}{text.getvalue()}"


def _as_text_cell(cell: str) -> str:
    return _cut(f"'{cell}" if NOT_TAKEN_AS_TEXT.fullmatch(cell) else cell, LONGEST_CELL)


def _paragraphs(rows: Sequence[Row], with_reports: bool) -> Iterator[RenderableType]:
    for row in rows if with_reports else ():
        yield from [*row.report, ""]
    yield table_of(rows)
    yield _totals(rows)
    if not with_reports and worst(rows) != "pass":
        yield "For a whole report, check that target alone, or give --reports FOLDER."


def table_of(rows: Sequence[Row]) -> RenderableType:
    return table((cells for row in rows for cells in _table_rows(row)), ["target", "verdict", "finding"])


def _totals(rows: Sequence[Row]) -> RenderableType:
    counts = Counter(row.verdict for row in rows)
    totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in reversed(VERDICTS) if counts[verdict])
    return headline(worst(rows), f"{len(rows)} target{'s' * (len(rows) > 1)}: {totals}")


def _annotation(row: Row) -> str:
    location = row.data.get("location") or {"file": row.target.rpartition(":")[0] or row.target}
    fault = row.data["diagnosis"] if row.verdict == "fail" else None
    title = f"tracespec: {fault or row.verdict}"
    return annotation("warning" if row.verdict == "undecided" else "error", location, title, as_text(row.report))


def _table_rows(row: Row) -> Iterator[list[str | Text]]:
    """A failure has a line for each fault, and one for each way in which it would pass."""
    faults = row.data.get("fault_details", []) if row.verdict == "fail" else []
    finding = row.cells()["summary"]
    if len(faults) > 1:
        finding = finding.partition(f": {row.data['mistake']}")[0]
    place = f", at {row.data['lines']}" if len(faults) < 2 and row.data.get("lines") else ""
    yield [row.target, coloured(row.verdict), _cut(finding, WIDEST_FINDING) + place]
    for fault in faults if len(faults) > 1 else ():
        yield ["", "", fault["name"] + (f", at {fault['lines']}" if fault["lines"] else "")]
    for options in row.data.get("passes_with", ()):
        yield ["", "", f"passes with {options}"]


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
