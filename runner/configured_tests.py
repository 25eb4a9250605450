"""One pytest test for each target of `tracespec.toml`."""

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from tracespec.configuration import Entry, read_configuration
from tracespec.errors import BadInput
from tracespec.isolation.processes import most_workers


class ConfiguredTests:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._has_run = False

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.stash[CHECKS] = Checks()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        session.config.stash[CHECKS].pool.shutdown(cancel_futures=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        """`testpaths` would keep a bare `pytest` from coming to the file."""
        config = session.config
        if config.args_source is pytest.Config.ArgsSource.TESTPATHS and not self._is_reached(config):
            config.args.append(str(self._path))

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "TargetsFile | None":
        return TargetsFile.from_parent(parent, path=file_path) if file_path == self._path else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_run |= report.nodeid.partition("::")[0].endswith(self._path.name)

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        names_folders = config.args_source is pytest.Config.ArgsSource.ARGS and all(map(Path.is_dir, _paths(config)))
        if names_folders and not self._is_reached(config):
            terminalreporter.write_line(
                f"tracespec: {self._path.name} was not run. Name it too to run it.", yellow=True
            )
        with suppress(BadInput):  # which its collection has reported
            for note in read_configuration(self._path).notes() if self._has_run else ():
                terminalreporter.write_line(f"tracespec: {note}", yellow=True)

    def _is_reached(self, config: pytest.Config) -> bool:
        return any(map(self._path.is_relative_to, _paths(config)))


def _paths(config: pytest.Config) -> list[Path]:
    return [(config.invocation_params.dir / argument).resolve() for argument in config.args]


class TargetsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            entries = read_configuration(self.path).entries
        except BadInput as error:
            raise self.CollectError(str(error)) from None
        for entry in entries:
            yield TargetTest.from_parent(self, name=entry.target, entry=entry)


class TargetTest(pytest.Item):
    def __init__(self, *, entry: Entry, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.entry = entry
        if entry.skip is not None:
            self.add_marker(pytest.mark.skip(reason=f"{entry.target}: {entry.skip}"))

    def runtest(self) -> None:
        done = self.config.stash[CHECKS].result_for(self)
        if done.returncode:
            error = f"{self.path.name}, line {self.entry.line}: {done.stderr}"
            pytest.fail(done.stdout or error, pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        shown: Any = super().repr_failure(excinfo)
        if getattr(shown, "reprcrash", None):  # in CI, pytest's summary would repeat the whole report
            shown.reprcrash.message = str(excinfo.value).partition("\n")[0]
        return shown

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.entry.line - 1, self.entry.target


class Checks:
    """The first test to run starts the checks of all that were selected, on all the cores."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(most_workers())
        self._started: dict[TargetTest, Future[subprocess.CompletedProcess[str]]] = {}
        self._is_first = True

    def result_for(self, test: TargetTest) -> subprocess.CompletedProcess[str]:
        is_in_a_worker = hasattr(test.config, "workerinput")  # of pytest-xdist, which shares out the tests itself
        if self._is_first and not is_in_a_worker:
            self._start(
                [each for each in test.session.items if isinstance(each, TargetTest) and each.entry.skip is None]
            )
        self._is_first = False
        if test not in self._started:
            self._start([test])
        return self._started.pop(test).result()

    def _start(self, tests: list[TargetTest]) -> None:
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
        if len(tests) > 1:
            environment.setdefault("OMP_NUM_THREADS", "1")  # or each target's PyTorch would take every core
        for test in tests:
            self._started[test] = self.pool.submit(_check, test.entry, test.path.parent, environment)


CHECKS = pytest.StashKey[Checks]()


def _check(entry: Entry, folder: Path, environment: dict[str, str]) -> subprocess.CompletedProcess[str]:
    """In a process of its own, so that the code's imports and those of other tests cannot meet."""
    return subprocess.run(
        [sys.executable, "-m", "tracespec", "check", *entry.options.all_flags(), "--", entry.target],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
