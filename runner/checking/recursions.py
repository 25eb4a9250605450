"""The check of a recursion that is lifted from where it stands."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from tracespec.checking.check import Check
from tracespec.checking.coverage import LinesRun
from tracespec.checking.engines import Engines
from tracespec.checking.estimators import FittedEstimator
from tracespec.checking.refusal import Refusal
from tracespec.errors import BadInput
from tracespec.finding.targets import Target
from tracespec.fitting.prober import Prober
from tracespec.lifting.lifted import Lifted
from tracespec.lifting.lifter import ways_to_lift
from tracespec.reading.code import Code
from tracespec.reporting.report import Report
from tracespec.verdict import WORST_FIRST, Doubt, Status


def lifted_check(targets: list[Target], name: str, prober: Prober) -> Check:
    """Of the worst of a function's recursions. Raises BadInput if none can be lifted and run."""
    if len(targets) == 1:
        return _check_of_one(targets[0], name, prober)
    judged, errors = dict[str, tuple[Check, Report]](), dict[str, BadInput]()
    for target in targets:
        try:
            check = _check_of_one(target, name, prober, is_one_of_several=True)
            judged[target.name] = check, check.judged(check.engine)
        except BadInput as error:
            errors[target.name] = error
    if not judged:
        raise next(iter(errors.values()))
    verdicts = {name: check.described(report).verdict for name, (check, report) in judged.items()}
    worst = min(verdicts, key=lambda name: WORST_FIRST.index(verdicts[name]))
    check, report = judged[worst]
    others = ", ".join(
        f"`{name.rpartition('.')[2]}` ({verdict})" for name, verdict in verdicts.items() if name != worst
    )
    remark = (
        f"It holds {len(targets)} recursions. This report is about `{worst}`."
        + f" Also checked: {others}." * bool(others)
    )
    unchecked = [Doubt(f"`{name}` could not be checked. Check it alone to see why", Status.PASS) for name in errors]
    return replace(check, judged=lambda _: report, remarks=[remark, *check.remarks], doubts=[*check.doubts, *unchecked])


def _check_of_one(target: Target, name: str, prober: Prober, is_one_of_several: bool = False) -> Check:
    try:
        ways = list(ways_to_lift(target.file, target.recursion))
    except BadInput as error:
        raise BadInput(f"{name} could not be checked: {error}") from None
    refusals = []
    for way in ways:
        try:
            return replace(_check_of(way, name, prober, is_one_of_several), location=target.location())
        except Refusal as refusal:
            refusals.append(refusal)
    raise refusals[-1]


def _check_of(way: Lifted, name: str, prober: Prober, is_one_of_several: bool) -> Check:
    way = replace(way, is_one_of_several=is_one_of_several)
    code = Code(name, way.function, way.owner, method=way.function.__name__ if way.owner else None, lifted=way)
    assert code.target
    engines = Engines(prober.options, prober, LinesRun(is_observed=bool(prober.options.time_limit)))
    check = FittedEstimator.of(code, code.target, engines, prober.options.pins).check()
    doubts = [Doubt(f"{reason}. Check it with an adapter", Status.FAIL) for reason in way.doubts_of_failure]
    doubts += [Doubt(f"{reason}. Check it with an adapter", Status.PASS) for reason in way.doubts_of_pass]
    return replace(
        check,
        remarks=[
            f"It is lifted from where it stands. The lines that were checked: {way.lines}.",
            *way.remarks,
            *check.remarks,
        ],
        not_checked=[*check.not_checked, *[f"the lines that were cut ({way.cut})"] * bool(way.cut)],
        doubts=[*check.doubts, *doubts],
        doubts_of_failure=lambda report: chain(
            check.doubts_of_failure(report), _of_a_mistake_with_no_name(way, report)
        ),
    )


def _of_a_mistake_with_no_name(way: Lifted, report: Report) -> Iterator[Doubt]:
    is_explained = report.faults or report.behaves_as or (way.is_as_it_stands and report.formula)
    if not is_explained and not report.is_replay:
        reason = (
            "its mistake has no name, and may come of how it was lifted. Check the reading below, or use an adapter"
        )
        yield Doubt(reason, Status.FAIL)
