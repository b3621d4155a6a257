"""A mapping bound to one character: the numbers that a performance sets, and their values.

Live capture and baking both take their values from `Rig.values`, so they cannot disagree.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathutils import Euler, Quaternion

from ...arrays import Flags, Floats
from ...face.shapes import COUNT, INDEX, NAMES
from ...refusal import Refusal
from ..versions import active_curves
from .axes import find_axes
from .character import Character
from .drivers import Control, control_of
from .mapping import Mapping
from .matching import unmatched

_ROTATIONS = {
    "QUATERNION": ("rotation_quaternion", (1.0, 0.0, 0.0, 0.0)),
    "AXIS_ANGLE": ("rotation_axis_angle", (0.0, 0.0, 1.0, 0.0)),
}
_EULER = ("rotation_euler", (0.0, 0.0, 0.0))


@dataclass(frozen=True)
class Channel:
    """One number that can be keyed."""

    owner: Any
    """The data-block that holds its animation."""
    path: str
    index: int | None = None
    """Its place in a vector."""
    group: str = ""
    """The bone or object whose pose it is part of."""
    rest: float = 0.0


def curves_of(channels: Collection[Channel]) -> dict[Channel, Any]:
    """Return the curve of each channel that its owner's active action has keys for."""
    found = {
        (owner, curve.data_path, curve.array_index): curve
        for owner in {channel.owner for channel in channels}
        for curve in active_curves(owner)
        if curve.keyframe_points
    }
    return {
        channel: curve
        for channel in channels
        if (curve := found.get((channel.owner, channel.path, channel.index or 0)))
    }


@dataclass
class Joint:
    """A bone or an object that turns."""

    channels: list[Channel]
    mode: str
    axes: Floats
    """(3, 3) from the character's axes to the joint's own."""
    turns: Floats = field(default_factory=lambda: np.zeros((COUNT, 3)))
    """(52, 3) each shape's rotation vector in the joint's axes, in radians."""
    is_head: bool = False

    def values(self, weights: Floats, head: Floats | None) -> list[Any]:
        rotations = [Quaternion(turn) for turn in (weights @ self.turns).tolist()]
        if self.is_head and head is not None:
            own = np.column_stack([head[:, 3], head[:, 4:] @ self.axes.T])
            own = np.where(own[:, :1] < 0, -own, own).tolist()
            rotations = [Quaternion(pose) @ turn for pose, turn in zip(own, rotations, strict=True)]
        if self.mode == "QUATERNION":
            return [turn[:] for turn in rotations]
        if self.mode == "AXIS_ANGLE":
            return [(turn.angle, *turn.axis[:]) for turn in rotations]
        return [turn.to_euler(self.mode)[:] for turn in rotations]

    def rotation(self, values: list[float]) -> Quaternion:
        """Return the rotation that one row of `values` stands for."""
        if self.mode == "QUATERNION":
            return Quaternion(values).normalized()
        if self.mode == "AXIS_ANGLE":
            return Quaternion(values[1:], values[0])
        return Euler(values, self.mode).to_quaternion()


class Rig:
    """`channels` lists the sliders, which are weighted sums of shapes, then the joints' numbers."""

    def __init__(self, character: Character, mapping: Mapping) -> None:
        self.character = character
        self.mapping = mapping
        self.blocked: list[Control] = []
        """Shape keys whose drivers would override any key set on them."""
        self._sliders: dict[Channel, Floats] = {}
        self._ranges: dict[Channel, tuple[float, float]] = {}
        self._joints: dict[str, Joint] = {}
        self._gains = np.array([mapping.gains.get(name, 1.0) for name in NAMES])
        self._gains[[INDEX[name] for name in mapping.muted]] = 0
        self._bind_keys(mapping)
        self._bind_poses(mapping)
        self.joints = list(self._joints.values())
        turned = [channel for joint in self.joints for channel in joint.channels]
        self.channels = [*self._sliders, *turned]
        self.matrix = np.array(list(self._sliders.values())).reshape(-1, COUNT).T
        """(52, sliders)"""
        ranges = [self._ranges.get(channel, (-np.inf, np.inf)) for channel in self._sliders]
        self._low, self._high = np.array(ranges).reshape(-1, 2).T

    def check(self) -> None:
        """Refuse a rig in which no shape would move anything."""
        if self.fed_by(np.ones(COUNT, bool), head=False).any():
            return
        if self.blocked:
            raise Refusal(
                f"Drivers control every shape key of {self.character.name}. "
                "Press Mute Drivers in the panel; they can be restored."
            )
        raise unmatched(self.character.name, has_bones=self.character.armature is not None)

    def values(self, weights: Floats, head: Floats | None) -> Floats:
        """Return (n, channels) for weights (n, 52) and head poses (n, 7), none of them unknown."""
        weights = np.minimum(weights * self._gains, 1)
        # For one live sample, waking BLAS's threads would cost more than the product.
        mixed = (
            weights @ self.matrix
            if len(weights) > 1
            else np.einsum("ns,sc->nc", weights, self.matrix)
        )
        sliders = np.minimum(np.maximum(mixed, self._low), self._high)
        return np.hstack([sliders, *(joint.values(weights, head) for joint in self.joints)])

    def fed_by(self, shapes: Flags, *, head: bool) -> Flags:
        """Return which channels depend on any of the shapes (52,), or on the head pose."""
        turned = [
            (joint.is_head and head) or joint.turns[shapes].any()
            for joint in self.joints
            for _ in joint.channels
        ]
        return np.array([*self.matrix[shapes].any(axis=0), *turned], bool)

    def _slider(self, channel: Channel) -> Floats:
        return self._sliders.setdefault(channel, np.zeros(COUNT))

    def _bind_keys(self, mapping: Mapping) -> None:
        for link in mapping.keys:
            for mesh in self.character.meshes_with(link.key):
                block = mesh.data.shape_keys.key_blocks[link.key]
                direct = Control(block.id_data, block.path_from_id("value"))
                control = control_of(direct.owner, direct.path)
                if control is None:
                    self.blocked.append(direct)
                    continue
                # Teeth whose driver follows the face reach the same channel: set it, never add.
                channel = Channel(control.owner, control.path)
                self._slider(channel)[INDEX[link.shape]] = link.weight * control.scale
                ends = block.slider_min * control.scale, block.slider_max * control.scale
                self._ranges[channel] = min(ends), max(ends)

    def _bind_poses(self, mapping: Mapping) -> None:
        names = self.character.bone_names
        links = [link for link in mapping.bones if link.bone in names]
        if not (links or mapping.head_bone in names or mapping.turn_object):
            return
        axes = find_axes(self.character, mapping.keys)
        skeleton = self.character.armature or self.character.root
        for link in links:
            bone, shape = skeleton.pose.bones[link.bone], INDEX[link.shape]
            own_axes = axes.of_bone(bone)
            if any(link.rotation):
                self._joint(bone, own_axes).turns[shape] += own_axes @ np.radians(link.rotation)
            if any(link.location):
                for index, step in enumerate(own_axes @ link.location * axes.millimetre):
                    channel = Channel(skeleton, bone.path_from_id("location"), index, bone.name)
                    self._slider(channel)[shape] += step
        if mapping.head_bone in names:
            bone = skeleton.pose.bones[mapping.head_bone]
            self._joint(bone, axes.of_bone(bone)).is_head = True
        elif mapping.turn_object and skeleton.rotation_mode != "AXIS_ANGLE":
            # The delta rotation leaves the object's own free, and acts in its parent's axes.
            placed = skeleton.matrix_basis.to_3x3().normalized()
            placed = np.array(_delta(skeleton).transposed() @ placed)
            self._joint(skeleton, placed @ axes.matrix, "delta_").is_head = True

    def _joint(self, holder: Any, axes: Floats, prefix: str = "") -> Joint:
        name, rest = _ROTATIONS.get(holder.rotation_mode, _EULER)
        path = holder.path_from_id(prefix + name)
        channels = [Channel(holder.id_data, path, i, holder.name, at) for i, at in enumerate(rest)]
        return self._joints.setdefault(path, Joint(channels, holder.rotation_mode, axes))


def _delta(turned: Any) -> Any:
    quaternion = turned.rotation_mode == "QUATERNION"
    delta = turned.delta_rotation_quaternion if quaternion else turned.delta_rotation_euler
    return delta.to_matrix()
