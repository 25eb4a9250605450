"""The search for a patch. It is bounded by a count of calls, so it ends in the same way on every machine."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from tracespec.calling.time_limit import OutOfTime, TimeLimit
from tracespec.checking.check import Check
from tracespec.model.algorithms import ALGORITHMS
from tracespec.model.spec import Spec
from tracespec.patches import diff
from tracespec.patches.edit import Candidate, Edit, clashes, name_of
from tracespec.patches.failure import FailedCheck, Proposal, Searched
from tracespec.patches.functions import editable_functions
from tracespec.patches.leftovers import tidied
from tracespec.patches.ranking import edits_of, ranked
from tracespec.patches.scopes import Scopes
from tracespec.patches.trial import NO_RESULT, CheckedOutput, Test, Trial
from tracespec.patches.wrong_lines import lines_that_wrote
from tracespec.properties.case import Case
from tracespec.properties.subject.traits import Trait
from tracespec.search.engine import Engine
from tracespec.search.plan import domain_for

MOST_CALLS = 6_000
MOST_EDITS = 3
BRANCHES = 2  # edits that helped, and are built on
PATIENCE = 60  # further edits that are tried once one has helped, where more faults are known to remain
PROBES = 3  # failing cases, of which an edit must improve one
SHORT_CASES, WIDER_CASES = 12, 60
LONGEST_CASE = 40  # steps, so that a count of calls bounds the work
OBSERVED_CASES = 8

Errors = dict[Test, int]


class Helpful(NamedTuple):
    failing: int
    wrong_numbers: int
    rank: int
    errors: Errors


def search(check: Check, failed: FailedCheck, limit: TimeLimit, folder: Path) -> Searched:
    """`limit` is only for a candidate that hangs in compiled code. `folder` is the one that the diff starts from."""
    with _without_compiling():
        searcher = _Search(check, failed, limit)
        lines = searcher.wrong_lines(searcher.test_of(failed.case))
        by_fault = {name: searcher.wrong_lines(searcher.test_of(case)) for name, case in failed.faults.items()}
        proposal = None if failed.why_no_patch else searcher.proposal(folder)
    return Searched(proposal, lines, by_fault)


def _without_compiling() -> AbstractContextManager[object]:
    """JAX would compile each candidate, or go on running the code that it has compiled."""
    return sys.modules["jax"].disable_jit() if "jax" in sys.modules else nullcontext()


class _Search:
    def __init__(self, check: Check, failed: FailedCheck, limit: TimeLimit) -> None:
        self.check, self.failed, self.limit, self.trial = check, failed, limit, Trial()
        specs = _specs_of(check.engine, failed.algorithm)
        self.main = CheckedOutput.of(check.engine, _nearest_first(specs, failed.conventions))
        self.outputs = [
            self.main,
            *(CheckedOutput.of(each, _specs_of(each, failed.algorithm)) for each in check.beside),
        ]

    def test_of(self, case: Case) -> Test:
        return Test(self.main, self.main.evidence.domain.fit(case))

    def wrong_lines(self, test: Test) -> str:
        return lines_that_wrote(self.check.result, self.trial.lines_run([test]))

    def proposal(self, folder: Path) -> Proposal | None:
        failed = self.failed
        own = [*failed.faults.values(), failed.case, *failed.more_cases]
        self.own_tests = [self.test_of(case) for case in filter(_is_short, own)]
        self.tests = list(dict.fromkeys([*self.own_tests, *self._short_tests()]))
        codes: dict[CodeType, None] = {}
        self.trial.observe(self.tests[:OBSERVED_CASES], lambda frame: codes.setdefault(frame.f_code))
        self.functions = editable_functions(codes, self.trial.counter)
        self.edits = ranked(self._edits(), failed.faults)
        if not self._become(()):
            return None
        errors = {test: self.trial.wrong_numbers(test) for test in self.tests}
        self.ran = self.trial.lines_run(self.tests)
        found = self._mended((), errors, MOST_CALLS) if any(errors.values()) else None
        return self._proposed(found, folder) if found else None

    def _short_tests(self) -> Iterator[Test]:
        for output in self.outputs:
            cases = [*output.evidence.short_witnesses, *output.evidence.short(SHORT_CASES)]
            short = filter(_is_short, cases)
            yield from (Test(output, case) for case in sorted(short, key=lambda case: len(case.steps)))

    def _wider_tests(self) -> list[Test]:
        cases = filter(_is_short, self.main.evidence.generated())
        return [Test(self.main, case) for case in islice(cases, WIDER_CASES)]

    def _edits(self) -> Iterator[Edit]:
        """Values are taken from cases of a few steps, on which an array cannot pass for a number."""
        meanings = {name.label: name.meaning for name in self.check.callee.reading.names} if self.check.callee else {}
        scopes = [Scopes(function, meanings | self.check.outputs) for function in self.functions]
        plain = (test for test in self.tests if test.output is self.main and not test.case.integer_rewards)
        telling = sorted(plain, key=lambda test: (abs(test.case.length - 5) > 2, -_kinds_of_step(test)))
        for test in [*telling[:OBSERVED_CASES], *self.own_tests]:
            for own in scopes:
                self.trial.observe([test], own.note)
                own.finish_case()
        idle = {line for instruction in self.check.idle for line in instruction.lines}
        for function, own in zip(self.functions, scopes, strict=True):
            yield from edits_of(function, own.of, idle)

    def _become(self, candidate: Candidate) -> bool:
        self.trial.calls += 1
        if self.check.callee:
            self.check.callee.forget_results()
        try:
            for function in self.functions:
                function.become(candidate)
        except (SyntaxError, ValueError):
            return False
        return True

    def _mended(self, chosen: Candidate, errors: Errors, last_call: int) -> Candidate | None:
        """With more edits. Half of the calls that are left are kept for building on those that only help."""
        can_go_on = len(chosen) + 1 < MOST_EDITS
        own_last_call = (self.trial.calls + last_call) // 2 if can_go_on else last_call
        patience = PATIENCE if len(self.failed.faults) > len(chosen) + 1 else len(self.edits)
        passing, helpful = [test for test in errors if not errors[test]], list[Helpful]()
        probes = self._probes(errors)
        for rank, edit in enumerate(self.edits):
            is_late = self.trial.calls > (own_last_call if helpful else last_call)
            if is_late or (helpful and rank > helpful[0].rank + patience):
                break
            candidate = (*chosen, edit)
            left = None if clashes(edit, chosen) else self._guarded_errors(candidate, errors, probes, passing)
            if left and not any(left.values()):
                if finished := self._finished(candidate):
                    return finished
            elif left:
                helpful.append(Helpful(sum(map(bool, left.values())), sum(left.values()), rank, left))
        for best in sorted(helpful, key=lambda each: each[:3])[: BRANCHES * can_go_on]:
            if found := self._mended((*chosen, self.edits[best.rank]), best.errors, last_call):
                return found
        return None

    def _probes(self, errors: Errors) -> list[Test]:
        """Each named fault's own case, or else failing cases from the smallest up."""
        failing = [test for test in errors if errors[test]]
        own = [test for test in self.own_tests if errors[test]]
        is_all_named = len(own) > 1 or (bool(own) and bool(self.failed.faults))
        spread = [] if is_all_named else failing[:: max(1, len(failing) // PROBES)]
        return list(dict.fromkeys([*own, *spread]))[:PROBES]

    def _guarded_errors(
        self, candidate: Candidate, before: Errors, probes: list[Test], passing: list[Test]
    ) -> Errors | None:
        name = name_of(candidate)
        if name in self.failed.rejected or not self._become(candidate):
            return None
        try:
            return self.limit.run(lambda: self._errors_if_better(before, probes, passing), about=name)
        except OutOfTime:
            return None

    def _errors_if_better(self, before: Errors, probes: list[Test], passing: list[Test]) -> Errors | None:
        """None unless it improves on a probe, and breaks no case that passed."""
        wrong_numbers = self.trial.wrong_numbers
        for test in probes:
            if (wrong := wrong_numbers(test, most_specs=1)) < before[test]:
                break
            if wrong == NO_RESULT > before[test]:
                return None
        else:
            return None
        if broken := next(filter(wrong_numbers, passing), None):
            passing.insert(0, passing.pop(passing.index(broken)))  # it is likely to refute the next one too
            return None
        errors = {test: wrong and wrong_numbers(test) for test, wrong in before.items()}
        return errors if sum(errors.values()) < sum(before.values()) else None

    def _finished(self, candidate: Candidate) -> Candidate | None:
        """With no edit that it can do without and nothing left over, if it is then right on more cases too."""
        for edit in candidate[:-1]:
            fewer = tuple(other for other in candidate if other is not edit)
            candidate = fewer if self._is_right(fewer, self.tests) else candidate
        tidy = tidied(candidate)
        if not tidy or name_of(tidy) in self.failed.rejected:
            return None
        wider = self._wider_tests()
        if unknown := [test for test in wider if not self.trial.knows(test)]:
            self._become(())
            list(map(self.trial.wrong_numbers, unknown))
        return tidy if self._is_right(tidy, [*self.tests, *wider]) and self._runs_every_line(tidy) else None

    def _is_right(self, candidate: Candidate, tests: list[Test]) -> bool:
        if not self._become(candidate):
            return False
        try:
            return self.limit.run(lambda: not any(map(self.trial.wrong_numbers, tests)), about=name_of(candidate))
        except OutOfTime:
            return False

    def _runs_every_line(self, candidate: Candidate) -> bool:
        """That the original ran, and that it has not replaced. One that no longer runs would be left over."""
        changes = ((edit.file, change.node) for edit in candidate for change in edit.changes)
        changed = {(file, line) for file, node in changes for line in range(node.lineno, (node.end_lineno or 0) + 1)}
        starts = {(each.source.file, statement.lineno) for each in self.functions for statement in each.statements}
        return (self.ran & starts) - changed <= self.trial.lines_run(self.tests)

    def _proposed(self, candidate: Candidate, folder: Path) -> Proposal | None:
        splices = diff.splices_of(candidate)
        try:
            texts = {file: diff.patched_text(file, own) for file, own in splices.items()}
        except ValueError:
            return None
        return Proposal(
            name=name_of(candidate),
            files={file: text.encode() for file, text in texts.items()},
            diff="".join(diff.unified_diff(file, text, folder) for file, text in texts.items()),
            shown=[line for file, own in splices.items() for line in diff.shown(file, own)],
            lines=diff.lines_changed(candidate),
            lines_by_fault={name: self._lines_for(case, candidate) for name, case in self.failed.faults.items()},
        )

    def _lines_for(self, case: Case, candidate: Candidate) -> str:
        """Those of the edits without which a fault's own case fails."""
        without = {edit: tuple(other for other in candidate if other is not edit) for edit in candidate}
        needed = tuple(edit for edit, others in without.items() if not self._is_right(others, [self.test_of(case)]))
        return diff.lines_changed(needed or candidate)


def _specs_of(engine: Engine, asked: str) -> list[Spec]:
    algorithm = ALGORITHMS[engine.options.algorithm or asked]
    evidence = engine.gather(domain_for(engine.callee.signature, algorithm, engine.options))
    return evidence.passing_specs(algorithm, engine.options)


def _is_short(case: Case) -> bool:
    return len(case.steps) <= LONGEST_CASE


def _nearest_first(specs: list[Spec], conventions: dict[str, str]) -> list[Spec]:
    """A patch keeps any normalising. A fault may hide the other conventions, such as the kind of trace."""
    nearest = next((spec for spec in specs if spec.conventions == conventions), specs[0])
    alike = (spec for spec in specs if spec.has(Trait.NORMALISED) == nearest.has(Trait.NORMALISED))
    return [nearest, *(spec for spec in alike if spec is not nearest)]


def _kinds_of_step(test: Test) -> int:
    return len({(step.terminated, step.truncated) for step in test.case.steps})
