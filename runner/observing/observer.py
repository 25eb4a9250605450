"""What an instrumented program calls as it runs."""

import builtins
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any, ClassVar, Self

from tracespec.errors import BadInput, as_trouble
from tracespec.observing.instrumenting import ARMED, OBSERVER, Site
from tracespec.observing.outcome import Outcome
from tracespec.options import Options


class Stop(BaseException):
    """Ends the program. It is raised again in each loop, since the program may catch it."""


@dataclass(eq=False, slots=True)
class LoopRun:
    """One run of a loop, from its first iteration to its last."""

    observer: "Observer"
    site: Site
    frame: FrameType
    length: int | None = None  # of what it goes over, if that has one
    count: int = 0  # iterations begun
    may_outlive_an_error: bool = False  # in this iteration
    notes: dict[str, int] = field(default_factory=dict)  # for the observer's own use

    def over(self, items: Iterable[Any]) -> Iterable[Any]:
        with suppress(TypeError):
            self.length = len(items) if isinstance(items, Sized) else None
        return items

    def tick(self) -> bool:
        """Called before each iteration. True if the loop is to be left."""
        observer = self.observer
        if observer.is_in_a_fork:
            return False
        if observer.is_stopped:
            raise Stop
        self.count, self.may_outlive_an_error = self.count + 1, False
        try:
            return observer.on_tick(self)
        except Exception as error:
            raise observer.failed(error) from None

    def goes_on_after_error(self) -> bool:
        return self.may_outlive_an_error and self.observer.goes_on_after_error()

    def __enter__(self) -> Self:
        self.observer.runs.append(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        observer = self.observer
        observer.runs.remove(self)
        if kind is None and not observer.is_stopped and not observer.is_in_a_fork:
            observer.guarded(observer.on_exit, self)


class Observer(ABC):
    LOOKS_FOR: ClassVar[str]

    def __init__(self, subject: str, options: Options) -> None:
        self.subject, self.options = subject, options
        self.sites: list[Site] = []
        self.armed = bytearray()  # for each site, whether `after` is called
        self.ran: set[Site] = set()
        self.runs: list[LoopRun] = []  # the outermost first
        self.errors: list[BaseException] = []  # of the program
        self.trouble: Exception | None = None  # of our own
        self.is_complete = False  # more of the run could not change the verdict
        self.is_stopped = self.is_in_a_fork = self.has_skipped = self.has_stepped = self.is_a_notebook = False

    def install(self) -> None:
        vars(builtins).update({OBSERVER: self, ARMED: self.armed})
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=lambda: setattr(self, "is_in_a_fork", True))

    def add_site(self, site: Site) -> int:
        self.sites.append(site)
        self.armed.append(1)
        return len(self.sites) - 1

    def loop(self, index: int) -> LoopRun:
        return LoopRun(self, self.sites[index], sys._getframe(1))

    def after(self, index: int) -> None:
        self.ran.add(self.sites[index])
        self.armed[index] = 0

    def goes_on_after_error(self) -> bool:
        """A statement may fail only because a loop was cut short, and a notebook's user would run the next cell."""
        if (error := sys.exception()) and (self.has_skipped or self.is_a_notebook):
            self.errors.append(error)
            return True
        return False

    def stop(self) -> Stop:
        self.is_stopped = True
        return Stop()

    def failed(self, error: Exception) -> Stop:
        """So that a bug of ours is never taken for the program's."""
        self.trouble = self.trouble or (error if isinstance(error, BadInput) else as_trouble(error))
        return self.stop()

    def guarded(self, job: Callable[..., object], *arguments: object) -> None:
        try:
            job(*arguments)
        except Exception as error:
            raise self.failed(error) from None

    @abstractmethod
    def patches(self) -> dict[str, Callable[[ModuleType], None]]:
        """What to do to each library once it has been imported."""

    @abstractmethod
    def on_tick(self, run: LoopRun) -> bool: ...

    @abstractmethod
    def on_exit(self, run: LoopRun) -> None: ...

    @abstractmethod
    def outcome(self) -> Outcome:
        """Once the program has ended or been stopped."""
