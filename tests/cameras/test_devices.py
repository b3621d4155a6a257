import os
import sys

import pytest

from spectracle_addon.cameras import devices
from spectracle_addon.cameras.devices import Device, choose, label, linux_devices
from spectracle_addon.refusal import Refusal

BUILT_IN = Device(0, "Integrated Camera", "1-8:1.0")


def twins(first, second, serials=("0001", "0001")):
    return [
        Device(first, "USB Cam", "1-1:1.0", serials[0]),
        Device(second, "USB Cam", "1-2:1.0", serials[1]),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and colons in names")
def test_linux_lists_each_camera_once(tmp_path):
    interface = tmp_path / "usb" / "1-2" / "1-2:1.0"
    interface.mkdir(parents=True)
    (interface.parent / "serial").write_text("AB12\n")
    for number, index in ((10, 0), (11, 1)):
        node = tmp_path / f"video{number}"
        node.mkdir()
        (node / "name").write_text("USB Cam\n")
        (node / "index").write_text(f"{index}\n")
        (node / "device").symlink_to(interface)
    assert linux_devices(tmp_path) == [Device(10, "USB Cam", "1-2:1.0", "AB12")]


@pytest.mark.parametrize("wanted", ["0", "Integrated Camera", "integrated", ""])
def test_a_camera_is_found_by_number_or_name(wanted):
    assert choose(wanted, [BUILT_IN, *twins(2, 4)]) == BUILT_IN


def test_identical_cameras_keep_their_sides_when_their_numbers_swap():
    left = label(twins(2, 4)[0], twins(2, 4))
    assert choose(left, twins(4, 2)).index == 4
    with pytest.raises(Refusal, match="not connected"):
        choose(left, twins(2, 4)[1:])


def test_cameras_with_serial_numbers_keep_their_sides_in_any_port():
    before = twins(2, 4, ("A", "B"))
    assert choose(label(before[0], before), twins(2, 4, ("B", "A"))).serial == "A"


def test_an_ambiguous_name_lists_the_choices():
    with pytest.raises(Refusal, match=r"'camera:USB Cam @ 1-1:1\.0', 'camera:USB Cam @ 1-2:1\.0'"):
        choose("USB Cam", twins(2, 4))


@pytest.mark.skipif(sys.platform != "linux", reason="device nodes are Linux's")
@pytest.mark.parametrize(("allowed", "cause"), [(True, "is busy"), (False, "Permission.*refused")])
def test_busy_and_forbidden_are_told_apart(tmp_path, monkeypatch, allowed, cause):
    (tmp_path / "video0").touch()
    monkeypatch.setattr(devices, "LINUX_NODES", tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: allowed)  # Root may open anything.
    with pytest.raises(Refusal, match=cause):
        raise devices.why_closed(BUILT_IN)
