"""Opening a rig file, baking a take onto it and saving the result."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

import bpy

from .. import assets
from ..face.shapes import NAMES
from ..face.take import Take
from ..outputs import check_output, replacing
from ..refusal import Notify, Refusal, ignore
from .baking.bake import Baked, Options, bake, frame_rate
from .rig import drivers
from .rig.binding import Rig
from .rig.character import Character
from .rig.mapping import Mapping
from .rig.matching import characters_in, fit, mapping_of, unmatched
from .rig.overrides import make_editable
from .rig.vrm import name_targets

READ = (".blend", ".glb", ".gltf", ".vrm", ".fbx")
WRITTEN = (".blend", ".glb", ".fbx")
MAX_FPS = 1000
_NAMED_SHAPES = 4


def bake_file(
    take: Take,
    output: Path,
    rig: Path = assets.RIG,
    *,
    fps: float | None = None,
    notify: Notify = ignore,
) -> Baked:
    """Bake a take onto the character in `rig`, and save it. The baked scene stays open."""
    check_scene_output(output, [rig])
    scene = open_rig(rig, fps, notify)
    baked = bake_scene(take, bind(scene, rig, notify=notify), scene, Options(output.stem))
    save(output)
    return baked


def check_scene_output(path: Path, inputs: Iterable[Path | str]) -> None:
    if path.suffix.lower() not in WRITTEN:
        raise Refusal(f"{path} must end in one of: {', '.join(WRITTEN)}.")
    check_output(path, inputs)


def open_rig(path: Path, fps: float | None = None, notify: Notify = ignore) -> Any:
    """Replace the open file with a rig, running none of its scripts. Return its scene."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise Refusal(f"{path} is not a file. Check the rig's path.")
    if suffix not in READ:
        raise Refusal(f"{path} is not a rig file. Give one of: {', '.join(READ)}.")
    if fps is not None and not 1 <= fps <= MAX_FPS:
        raise Refusal(f"{fps:g} is not a usable frame rate. Give one from 1 to {MAX_FPS}.")
    name = str(path.resolve())
    with _refusing(f"{path} cannot be opened", "Check that Blender opens it, and save it again."):
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=name, load_ui=False, use_scripts=False)
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            _set_frame_rate(fps)  # glTF's times become frames as it is read.
            if suffix == ".fbx":
                bpy.ops.import_scene.fbx(filepath=name)
            else:
                bpy.ops.import_scene.gltf(filepath=name)
                name_targets(path)
    context: Any = bpy.context
    own = frame_rate(context.scene)
    if fps and abs(fps - own) > 0.01 and any(map(_moves, bpy.data.actions)):
        notify(f"The animation in {path} was made for {own:g} fps. Its keys keep their frames.")
    _set_frame_rate(fps)
    context.view_layer.update()
    return context.scene


def object_named(name: str, scene: Any, place: Path | str) -> Any:
    if name not in scene.objects:
        raise Refusal(f"{place} has no object named {name!r}. Check its name in the Outliner.")
    return scene.objects[name]


def _only_character(scene: Any, path: Path, notify: Notify, *, matched: bool) -> Character:
    found = characters_in(scene, matched=matched)
    if not found:
        has_bones = any(each.type == "ARMATURE" for each in scene.objects)
        raise unmatched(str(path), has_bones=has_bones)
    rigged = [character for character in found if character.armature]
    names = ", ".join(repr(character.name) for character in found)
    if len(rigged) > 1:
        raise Refusal(f"{path} holds several characters: {names}. Choose one with --character.")
    if len(found) > 1:  # Nothing tells a loose mesh from a part of the same character.
        notify(f"Animating {names} alike. To animate only one, give --character.")
    meshes = dict.fromkeys(mesh for character in found for mesh in character.meshes)
    return replace((rigged or found)[0], meshes=tuple(meshes))


def bind(
    scene: Any,
    path: Path,
    name: str | None = None,
    preset: Mapping | None = None,
    notify: Notify = ignore,
) -> Rig:
    """Make a character of the scene from `path` ready for baking, with no user at hand."""
    if name is None:
        character = _only_character(scene, path, notify, matched=preset is None)
    else:
        character = Character.of(object_named(name, scene, path), scene)
    make_editable(character)
    mapping = fit(preset, character) if preset else mapping_of(character)
    rig = Rig(character, mapping)
    if rig.blocked:
        count = drivers.mute(rig.blocked)
        notify(f"Muted the drivers of {count} shape keys. The panel can restore them.")
        rig = Rig(character, mapping)
    rig.check()
    if missing := [shape for shape in NAMES if shape not in mapping.shapes]:
        more = f" and {len(missing) - _NAMED_SHAPES} more" if missing[_NAMED_SHAPES:] else ""
        notify(f"{character.name} has nothing for {', '.join(missing[:_NAMED_SHAPES])}{more}.")
    return rig


def bake_scene(take: Take, rig: Rig, scene: Any, options: Options) -> Baked:
    """Bake, and end the scene with the take unless other animation runs on."""
    others = [action.frame_range[1] for action in bpy.data.actions]
    baked = bake(take, rig, scene, options)
    if max(others, default=baked.last) <= baked.last:
        scene.frame_end = baked.last
    scene.frame_set(baked.first)
    return baked


def save(path: Path) -> None:
    """Write the open scene, in the format that the name's ending asks for."""
    suffix = path.suffix.lower()
    with _refusing(f"{path} cannot be written", "Check the folder and the free space."):
        if suffix == ".blend":
            # Blender itself writes a scratch file and renames it. Saving anywhere but the final
            # folder would leave the relative paths of textures and libraries wrong.
            path.resolve().parent.mkdir(parents=True, exist_ok=True)
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True)
            return
        with replacing(path) as scratch:
            # Both exporters would otherwise split the face from the head, or leave it out.
            if suffix == ".glb":
                bpy.ops.export_scene.gltf(
                    filepath=str(scratch),
                    export_animation_mode="SCENE",
                    export_anim_scene_split_object=False,
                )
            else:
                bpy.ops.export_scene.fbx(
                    filepath=str(scratch),
                    bake_anim_use_nla_strips=False,
                    bake_anim_use_all_actions=False,
                    bake_anim_simplify_factor=0,
                    add_leaf_bones=False,
                    path_mode="COPY",
                    embed_textures=True,
                )


def _moves(action: Any) -> bool:
    return bool(action.frame_range[1] - action.frame_range[0] > 1)


def _set_frame_rate(fps: float | None) -> None:
    if fps is not None:
        context: Any = bpy.context
        context.scene.render.fps = round(fps)
        context.scene.render.fps_base = round(fps) / fps


@contextmanager
def _refusing(failure: str, remedy: str) -> Iterator[None]:
    """Silence an importer's or exporter's chatter, and turn its error into a refusal."""
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            yield
    except RuntimeError as error:
        # The last line of a traceback, or of Blender's reports, says the most.
        lines = [line for line in str(error).splitlines() if line and "Location: " not in line]
        cause = lines[-1].removeprefix("Error: ").rstrip(".")
        raise Refusal(f"{failure} ({cause}). {remedy}") from error
