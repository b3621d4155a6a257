import errno
import os
import sys

import pytest

from spectracle_addon.outputs import check_output, replacing
from spectracle_addon.refusal import Refusal


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, failure):
    path = tmp_path / "take.csv"
    path.write_text("earlier")

    def write():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise failure

    with pytest.raises(type(failure)) as caught:
        write()
    assert getattr(caught.value, "filename", str(path)) == str(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("link", "also an input"), ("in/out", "is a file")]
)
def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, name, cause):
    (tmp_path / "in").write_text("footage")
    (tmp_path / "link").symlink_to("in")
    with pytest.raises(Refusal, match=cause):
        check_output(tmp_path / name, [tmp_path / "in"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_device_or_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Refusal, match="a device or a pipe"), replacing(tmp_path / "pipe"):
        pass
    assert (tmp_path / "pipe").is_fifo()


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "me.profile"
    path.touch(0o600)
    mode = path.stat().st_mode
    with replacing(path) as scratch:
        scratch.write_text("new")
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)
