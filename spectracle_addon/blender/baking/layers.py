"""Laying head and eye motion over a body's own animation, through the NLA."""

from typing import Any

from ..versions import new_strip

MARK = "spectracle_take"
"""The custom property that tells Spectracle's actions from a body's."""


def holds_take(owner: Any) -> bool:
    """Tell whether a data-block's active action is one that Spectracle made."""
    animation = owner.animation_data
    return bool(animation and animation.action and MARK in animation.action)


def make_room(owner: Any, first: float, last: float) -> None:
    """Push the body's action down, so that a take can play on top from `first` to `last`."""
    animation = owner.animation_data_create()
    if animation.action and not holds_take(owner):
        track = animation.nla_tracks.new()
        track.name = animation.action.name
        strip = new_strip(track, animation)
        # A strip stops at its last key, where the action would have gone on with a cycle.
        start, end = min(first, strip.action_frame_start), max(last, strip.action_frame_end)
        strip.use_sync_length = False
        strip.action_frame_start, strip.action_frame_end = start, end
        strip.frame_start_ui = start
        strip.blend_type = animation.action_blend_type
        if animation.action_influence < 1:
            strip.use_animated_influence = True
            strip.fcurves.find("influence").keyframe_points[0].co.y = animation.action_influence
        animation.action = None
        animation.action_influence = 1
    if animation.nla_tracks:
        animation.action_blend_type = "COMBINE"
