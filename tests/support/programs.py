"""Running the command line in a process of its own, and limiting what a process may write."""

import sys
from contextlib import contextmanager

import pytest

SPECTRACLE = (sys.executable, "-m", "spectracle_addon")
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")


@contextmanager
def room_for(size):
    """Let no file grow beyond this many bytes, which a writer meets as it does a full disk."""
    resource = pytest.importorskip("resource")
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


def contents(folder):
    """Return every file below a folder, hidden or not, with its bytes."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
