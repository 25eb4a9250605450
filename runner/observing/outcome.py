"""One verdict for all that was found in a program."""

from dataclasses import dataclass, field, replace

from tracespec.reporting.mistakes import title
from tracespec.reporting.report import Report
from tracespec.verdict import WORST_FIRST, Status


@dataclass
class Outcome:
    reports: dict[str, Report] = field(default_factory=dict)  # for each learner or array, by a few words on it
    candidates: list[str] = field(default_factory=list)  # variables that might have been meant, as `--read` takes them
    changes: list[str] = field(default_factory=list)  # what was done to the program, as sentences
    not_checked: list[str] = field(default_factory=list)

    def report(self) -> Report:
        """The worst, with a line on each of the others."""
        name = min(self.reports, key=lambda name: _order(self.reports[name]))
        others = [
            f"Also judged: {other} {_in_brief(report)}." for other, report in self.reports.items() if other != name
        ]
        report = self.reports[name]
        covered = [report, *self.reports.values()] if report.passed else [report]
        gaps = dict.fromkeys(gap for each in covered for gap in each.not_checked)
        learners_differ = not report.window and len({each.verdict for each in self.reports.values()}) > 1
        return replace(
            report,
            subject=name if learners_differ else report.subject,
            remarks=[*report.remarks, *others, *self.changes],
            not_checked=[*gaps, *self.not_checked],
            is_of_a_program=True,
        )


def _order(report: Report) -> tuple[int, bool, bool]:
    is_asked_for = report.spec.algorithm.name == report.options.algorithm
    return WORST_FIRST.index(report.verdict), report.behaves_as is None, not is_asked_for


def _in_brief(report: Report) -> str:
    faults = ", ".join(f"`{found.fault.name}`" for found in report.faults)
    verb = {Status.PASS: "is", Status.FAIL: "is not"}.get(report.verdict, "may be")
    return f"{verb} {title(report.spec)}" + f" ({faults})" * bool(faults)
