"""Time Spectracle's work on this machine, each beside its peer where it has one.

example: spectracle bench headset baking
"""

import argparse
import json
import pkgutil
from dataclasses import asdict
from importlib import import_module

from ..refusal import Refusal
from . import EXTRA_OF_MODULE, benchmarks, tell
from .benchmarks.timing import Timing

GROUPS = sorted({module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - {"timing"})


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of: {', '.join(GROUPS)}")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def run(arguments: argparse.Namespace) -> int:
    if unknown := set(arguments.groups) - set(GROUPS):
        raise Refusal(f"There is no benchmark '{unknown.pop()}'. Choose from {', '.join(GROUPS)}.")
    for group in arguments.groups or GROUPS:
        try:
            for timing in import_module(f".{group}", benchmarks.__name__).run():
                print(json.dumps(asdict(timing)) if arguments.json else _row(timing), flush=True)
        except ModuleNotFoundError as error:
            extra = EXTRA_OF_MODULE.get((error.name or "").rpartition(".")[2])
            if arguments.groups or extra is None:
                raise
            tell(f"Left out '{group}', which needs the '{extra}' extra.")
    return 0


def _row(timing: Timing) -> str:
    row = f"{timing.work:<64} {_duration(timing.seconds):>10}"
    if timing.peer_seconds is None:
        return row
    ratio = timing.peer_seconds / timing.seconds
    return f"{row}   {timing.peer}: {_duration(timing.peer_seconds)}, {ratio:.2f} times as long"


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.2f} ms" if seconds < 0.1 else f"{seconds:.3f} s"
