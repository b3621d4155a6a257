"""The many ways that rigs, apps and spreadsheets spell the 52 shapes."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from .shapes import INDEX, NAMES

_SIDED = {
    # Unified Expressions
    "EyeClosed": "eyeBlink",
    # VRoid
    "Fcl_EYE_Close": "eyeBlink",
    # Character Creator, standard set
    "Mouth_Down_Lower": "mouthLowerDown",
    "Mouth_Up_Upper": "mouthUpperUp",
    "Brow_Drop": "browDown",
    "Brow_Raise_Outer": "browOuterUp",
    "Cheek_Raise": "cheekSquint",
}
_OTHERS = {
    # Unified Expressions
    "MouthClosed": "mouthClose",
    "LipFunnel": "mouthFunnel",
    "LipPucker": "mouthPucker",
    "LipSuckLower": "mouthRollLower",
    "LipSuckUpper": "mouthRollUpper",
    "MouthRaiserLower": "mouthShrugLower",
    "MouthRaiserUpper": "mouthShrugUpper",
    # Character Creator, standard set
    "Mouth_Roll_In_Lower": "mouthRollLower",
    "Mouth_Roll_In_Upper": "mouthRollUpper",
    "Eye_L_Look_Down": "eyeLookDownLeft",
    "Eye_L_Look_Up": "eyeLookUpLeft",
    "Eye_L_Look_L": "eyeLookOutLeft",
    "Eye_L_Look_R": "eyeLookInLeft",
    "Eye_R_Look_Down": "eyeLookDownRight",
    "Eye_R_Look_Up": "eyeLookUpRight",
    "Eye_R_Look_L": "eyeLookInRight",
    "Eye_R_Look_R": "eyeLookOutRight",
}
_LONGEST_NAME = 256
_SUFFIX = re.compile(r"(_div2)?(\.\d{3})?$", re.IGNORECASE)
_SIDE = re.compile(r"(?:[\W_]|(?<=[a-z])(?=[LR]))([LRlr])$")
# Only known prefixes: `mouthClose_jawOpen` is somebody's corrective, not jawOpen.
_PREFIX = re.compile(
    r"^(.*[.:|/])?(.*_(?=fcl_)|(ak_?|a)\d+_|facs_(bs|ctrl|jnt)_|(arkit|bs|blendshape\d*)_)?",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    """Return the letters and digits of a name, in lower case."""
    return re.sub(r"[\W_]", "", name).lower()


@lru_cache(maxsize=4096)
def shape_index(name: str) -> int | None:
    """Return the index of the shape that `name` spells, such as `eyeBlink_L` or `A25_Jaw_Open`."""
    return _spellings().get(_key(name)) if len(name) <= _LONGEST_NAME else None


def find_shapes(names: Iterable[str]) -> dict[int, list[int]]:
    """Return, for each shape that `names` holds, the positions of the names that spell it."""
    positions: dict[int, list[int]] = {}
    for position, name in enumerate(names):
        if (shape := shape_index(name)) is not None:
            positions.setdefault(shape, []).append(position)
    return positions


def pascal_case(name: str) -> str:
    """Return an ARKit name as Unity and Unreal spell it."""
    return name[0].upper() + name[1:]


def _key(name: str) -> str:
    name = _SUFFIX.sub("", name.strip())
    name = _SIDE.sub(lambda side: "left" if side[1] in "Ll" else "right", name)
    return bare(_PREFIX.sub("", re.sub(r"\.(left|right)$", r"\1", name, flags=re.IGNORECASE)))


@cache
def _spellings() -> dict[str, int]:
    aliases = {name: name for name in NAMES} | _OTHERS
    for side in ("Left", "Right"):
        aliases |= {alias + side: name + side for alias, name in _SIDED.items()}
    return {_key(alias): INDEX[name] for alias, name in aliases.items()}
