"""Where profiles and recordings are kept. Blender leaves this folder alone on an upgrade."""

from pathlib import Path

import bpy

PROFILES = "profiles"
PROFILE = ".profile"
RECORDINGS = "recordings"
UNBAKED = ".unbaked.csv"
"""How a recording's name ends until it has become an action."""


def folder(kind: str) -> Path:
    """Return one of the folders, which may not exist yet."""
    package = __name__.rsplit(".", 2)[0]
    if package.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(package), kind)
    return Path(bpy.utils.user_resource("DATAFILES"), "spectracle", kind)


def new_file(kind: str, name: str, suffix: str) -> Path:
    """Return the path of `name`, with the lowest number that no file there has yet."""
    parent = folder(kind)
    parent.mkdir(parents=True, exist_ok=True)
    name = "".join(letter if letter.isalnum() or letter in " -" else "_" for letter in name)
    taken = {path.name.partition(".")[0].casefold() for path in parent.iterdir()}
    names = (f"{name} {number}" for number in range(1, len(taken) + 2))
    return parent / (next(each for each in names if each.casefold() not in taken) + suffix)


def unbaked_recordings() -> list[Path]:
    return sorted(folder(RECORDINGS).glob(f"*{UNBAKED}"), key=lambda path: path.stat().st_mtime)


def mark_baked(recording: Path) -> None:
    recording.replace(recording.with_name(recording.name.removesuffix(UNBAKED) + ".csv"))


def profile_names() -> list[str]:
    return sorted(path.stem for path in folder(PROFILES).glob(f"*{PROFILE}"))


def profile_path(text: str) -> Path:
    """Return the file of a profile given by its name, or by its path."""
    if text in profile_names():
        return folder(PROFILES) / (text + PROFILE)
    return Path(bpy.path.abspath(text))
