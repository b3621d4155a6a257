"""How Spectracle says no, and how it passes on a remark."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Notify = Callable[[str], None]
"""Receives a one-line remark that the user should see, such as a guess that was made."""


class Refusal(Exception):  # noqa: N818
    """Input that cannot be used. The message names the file, the cause and the remedy."""


def ignore(_remark: str) -> None:
    """Drop a remark: the `Notify` of callers that have no user to tell."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Name the file in a refusal from code that sees only arrays."""
    try:
        yield
    except Refusal as refusal:
        if str(name) in str(refusal):
            raise
        raise Refusal(f"{name}: {refusal}") from refusal
