"""The progress bar of a long command."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. A bar appears if the work takes a while."""
    if not sys.stderr.isatty():  # tqdm would also draw nothing, but is slow to import.
        yield lambda _share: None
        return

    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its monitor is a thread, and this may be Blender's process.
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=title, total=1000, bar_format=layout, delay=1, leave=False) as bar:

        def show(share: float) -> None:
            bar.update(int(1000 * share) - bar.n)

        yield show
