"""One run of a program, from its start to its verdict. It changes this process for good, so it needs a worker."""

import warnings
from dataclasses import dataclass, replace
from functools import partial

from tracespec.calling.time_limit import OutOfTime, TimeLimit
from tracespec.errors import BadInput, require_known
from tracespec.loading.statements import is_notebook
from tracespec.observing import importing
from tracespec.observing.observer import Observer, Stop
from tracespec.observing.outcome import Outcome
from tracespec.observing.program import Program
from tracespec.observing.returns.observer import ReturnsObserver
from tracespec.observing.returns.verdict import ESTIMATORS
from tracespec.observing.switching_off import WaitsForInput, switch_off
from tracespec.observing.traces.observer import TracesObserver
from tracespec.observing.traces.verdict import OBSERVABLE
from tracespec.options import Options
from tracespec.reporting.report import Report
from tracespec.tracebacks import describe
from tracespec.verdict import Doubt, Status

WITH_PYTORCH = {"torch", "stable_baselines3", "sb3_contrib", "tianshou", "skrl"}
REFUSED = {"jax": "JAX", "flax": "JAX", "tensorflow": "TensorFlow", "keras": "TensorFlow"}
MEANINGS = ("traces", "q", "v", "w")
MEANINGS_OF_ARRAYS = ("advantages", "returns")
MOST_CANDIDATES = 8


@dataclass(frozen=True)
class NothingFound:
    reason: str  # completes "PROGRAM ..."
    is_an_error: bool = False
    may_have_the_other_kind: bool = False  # of traces and returns


def observers_for(program: Program, options: Options) -> list[type[Observer]]:
    """The likeliest first. Raises BadInput for what no observer can judge."""
    program.require_found()
    for meaning in options.pins.values():
        require_known("meaning", meaning, [*MEANINGS, *MEANINGS_OF_ARRAYS])
    if options.algorithm not in (None, *OBSERVABLE, *ESTIMATORS):
        known = ", ".join((*OBSERVABLE, *ESTIMATORS))
        raise BadInput(f"`run` judges {known}. For {options.algorithm}, use `tracespec check`.")
    packages = program.packages()
    if (
        (refused := packages & REFUSED.keys())
        and packages.isdisjoint(WITH_PYTORCH)
        and options.algorithm not in OBSERVABLE
    ):
        raise BadInput(
            f"{program.name} uses {REFUSED[min(refused)]}, whose arrays cannot be observed as it runs. "
            f"Check its functions with: tracespec check {program.file}"
        )
    meanings = set(options.pins.values())
    if options.algorithm in ESTIMATORS or meanings.intersection(MEANINGS_OF_ARRAYS):
        return [ReturnsObserver]
    if options.algorithm or meanings:
        return [TracesObserver]
    return [TracesObserver, ReturnsObserver][:: 1 if packages.isdisjoint(WITH_PYTORCH) else -1]


def observe(program: Program, kind: type[Observer], options: Options, limit: TimeLimit) -> Report | NothingFound:
    observer = kind(program.name, options)
    observer.is_a_notebook = is_notebook(program.file.name)
    observer.install()
    importing.install(observer.add_site, [switch_off(options.seed), observer.patches()])
    unfinished = _run(program, observer, limit)
    observer.is_stopped = True
    if observer.trouble:
        raise observer.trouble
    outcome = observer.outcome()
    if not outcome.reports:
        return _nothing_found(observer, outcome, unfinished)
    report = outcome.report()
    if unfinished and not observer.is_complete:
        report = replace(report, doubts=[*report.doubts, Doubt(f"it {unfinished}", Status.PASS)])
    if observer.errors:
        gap = f"what it would have done but for {_first_error(observer)}"
        report = replace(report, not_checked=[*report.not_checked, gap])
    return report


def _first_error(observer: Observer) -> str:
    return describe(observer.errors[0]).replace("\n ", "")


def _run(program: Program, observer: Observer, limit: TimeLimit) -> str | None:
    """What kept it from its end, if that was neither the observer nor an error of its own."""
    try:
        with warnings.catch_warnings(action="ignore"):
            limit.run(partial(program.run, observer.add_site))
    except Stop:
        pass
    except OutOfTime as late:
        return (
            f"was still running after {limit.seconds:g} s (--time-limit changes that){str(late).replace(chr(10), '')}"
        )
    except WaitsForInput as waiting:
        observer.errors.append(BadInput(f"it waits for input{describe(waiting).removeprefix('WaitsForInput')}"))
    except SystemExit as exit:
        if exit.code not in (None, 0):
            observer.errors.append(exit)
    except BadInput:
        raise
    except Exception as error:
        observer.errors.append(error)
    return None


def _nothing_found(observer: Observer, outcome: Outcome, unfinished: str | None) -> NothingFound:
    if observer.errors and not (observer.has_skipped and outcome.candidates):
        error = observer.errors[0]
        what = str(error) if isinstance(error, BadInput) else f"it raised {describe(error)}"
        return NothingFound(f"could not be run: {what}", is_an_error=True)
    reason = f"showed no {observer.LOOKS_FOR}" + (f", and {unfinished}" if unfinished else "")
    if observer.errors:
        reason += f", and raised {_first_error(observer)}"
    if candidates := outcome.candidates[:MOST_CANDIDATES]:
        names = ", ".join(f"`{candidate.partition('=')[0]}`" for candidate in candidates)
        reason += f". The candidates were {names}. To point at one: --read {candidates[0]}"
    return NothingFound(
        reason,
        may_have_the_other_kind=not unfinished and (observer.has_stepped or isinstance(observer, ReturnsObserver)),
    )
