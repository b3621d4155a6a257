"""Being asked to stop: by Ctrl-C, by `kill`, or by closing the terminal."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


@contextmanager
def on_stop(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Handle each of the three signals alike, within the block."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    # Windows has no hang-up, and nohup asks for it to be ignored.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    with ExitStack() as undo:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            # Blender's own handler reads as None, and cannot be put back.
            undo.callback(signal.signal, number, signal.signal(number, handler) or signal.SIG_DFL)
        yield


@contextmanager
def noting_stop() -> Iterator[Callable[[], bool]]:
    """Yield a function that tells whether to stop, so that no signal strikes during a write."""
    asked: list[int] = []
    with on_stop(lambda number, _frame: asked.append(number)):
        yield lambda: bool(asked)
