"""The one place where a verdict is decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"
    NOT_CHECKED = "not checked"
    ACCEPTED = "accepted"


EXIT_STATUS = {Status.PASS: 0, Status.FAIL: 1, Status.UNDECIDED: 3}
WORST_FIRST = (Status.FAIL, Status.UNDECIDED, Status.PASS)


@dataclass(frozen=True)
class ClaimResult:
    id: str
    statement: str
    status: Status
    cases: int  # how many really exercised it
    reason: str | None


@dataclass(frozen=True)
class Doubt:
    """A reason not to trust what the claims say. It can make a verdict undecided, and nothing else."""

    reason: str  # completes "it may be GAE, but ...", and gives the way on
    about: Status | None = None  # the only verdict that it casts doubt on, if there is one


def decide(claims: Sequence[ClaimResult], doubts: Sequence[Doubt] = ()) -> tuple[Status, str | None]:
    """The verdict, and the reason if it is undecided."""
    statuses = {claim.id: claim.status for claim in claims}
    if Status.FAIL in statuses.values():
        verdict, reason = Status.FAIL, None
    elif Status.UNDECIDED in statuses.values() or statuses.get("agreement") is not Status.PASS:
        reasons = (claim.reason for claim in claims if claim.status is Status.UNDECIDED)
        verdict, reason = Status.UNDECIDED, next(reasons, "nothing was compared")
    else:
        verdict, reason = Status.PASS, None
    doubt = next((doubt for doubt in doubts if doubt.about in (None, verdict)), None)
    return (Status.UNDECIDED, doubt.reason) if doubt else (verdict, reason)
