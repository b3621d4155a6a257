"""Every difference between Blender 4.2 and 5.2 that Spectracle meets."""

from typing import Any

import bpy

SLOTTED = bpy.app.version >= (4, 4, 0)
"""Whether one action can animate several data-blocks, each through a slot."""
_OLD_HANDLES = ("frame_final_start", "frame_final_end")


def new_curves(owner: Any, action: Any) -> Any:
    """Assign `action` to a data-block, and return its empty collection of F-curves there."""
    animation = owner.animation_data_create()
    animation.action = action
    if not SLOTTED:
        return action.fcurves
    # An action without an assigned slot animates nothing, silently.
    animation.action_slot = slot = action.slots.new(owner.id_type, owner.name)
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action.layers[0].strips[0].channelbag(slot, ensure=True).fcurves


def active_curves(owner: Any) -> list[Any]:
    """Return the F-curves with which a data-block's active action animates it."""
    animation = owner.animation_data
    if animation is None or animation.action is None:
        return []
    if not SLOTTED:
        return list(animation.action.fcurves)
    if animation.action_slot is None:
        return []
    bags = [
        strip.channelbag(animation.action_slot)
        for layer in animation.action.layers
        for strip in layer.strips
    ]
    return [curve for bag in bags if bag for curve in bag.fcurves]


def set_group(curve: Any, owner: Any, name: str) -> None:
    """File a curve of a data-block's active action under a channel group."""
    animation = owner.animation_data
    holder = animation.action
    if SLOTTED:
        holder = holder.layers[0].strips[0].channelbag(animation.action_slot)
    curve.group = holder.groups.get(name) or holder.groups.new(name)


def new_strip(track: Any, animation: Any) -> Any:
    """Put the active action on an NLA track."""
    action = animation.action
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    if SLOTTED:
        strip.action_slot = animation.action_slot
    return strip


def sequencer_strips(scene: Any) -> Any:
    editor = scene.sequence_editor_create()
    return editor.strips if SLOTTED else editor.sequences


def trim_strip(strip: Any, first: int, last: int) -> None:
    """Cut a sequencer strip down to these frames."""
    renamed = hasattr(strip, "left_handle")
    left, right = ("left_handle", "right_handle") if renamed else _OLD_HANDLES
    setattr(strip, left, max(first, getattr(strip, left)))
    setattr(strip, right, min(last + 1, getattr(strip, right)))


def path_property(name: str, description: str) -> Any:
    """Return a file path setting that may be relative to the .blend file."""
    options: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()
    return bpy.props.StringProperty(
        name=name, description=description, subtype="FILE_PATH", options=options
    )
