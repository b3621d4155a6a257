import wave
from fractions import Fraction

import av
import bpy
import numpy as np
import pytest
from support.characters import add_face, bake_onto, empty_scene, evaluated, held, rig_of

from spectracle_addon.blender.baking.media import add_reference, add_sound
from spectracle_addon.blender.versions import sequencer_strips

RATE, PITCH = 30, 48_000
needs_sound = pytest.mark.skipif(
    not bpy.app.build_options.audaspace, reason="this build of bpy has no sound"
)


def write_video(path, picture_starts=0.0, sound_starts=0.0):
    """Write three seconds with a beep one second after the first picture."""
    with av.open(str(path), "w") as file:
        video, audio = file.add_stream("mpeg4", RATE), file.add_stream("aac", PITCH, layout="mono")
        video.cctx.width = video.cctx.height = 32
        for number in range(3 * RATE):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            frame.pts, frame.time_base = number + round(picture_starts * RATE), Fraction(1, RATE)
            file.mux(video.encode(frame))
        times = np.arange(3 * PITCH) / PITCH + sound_starts - picture_starts
        beep = np.sin(times * 5000) * ((times >= 1) & (times < 1.1))
        frame = av.AudioFrame.from_ndarray(beep[None].astype(np.float32), "fltp", "mono")
        frame.rate, frame.pts, frame.time_base = (
            PITCH,
            round(sound_starts * PITCH),
            Fraction(1, PITCH),
        )
        file.mux([*audio.encode(frame), *audio.encode(), *video.encode()])
    return path


def seconds_to_beep(folder):
    path = str(folder / "mix.wav")
    bpy.context.scene.frame_end = 120
    bpy.ops.sound.mixdown(filepath=path, container="WAV", codec="PCM", format="S16")
    with wave.open(path) as mix:
        samples = np.frombuffer(mix.readframes(-1), np.int16)[:: mix.getnchannels()]
        return np.argmax(np.abs(samples) > 5000) / mix.getframerate()


@needs_sound
@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
@pytest.mark.parametrize("starts", [(0, 0), (0.5, 0), (0, 0.4)])
def test_sound_is_in_step_to_a_frame(tmp_path, suffix, starts):
    scene = empty_scene(24)
    baked = bake_onto(add_face(), held(3), start=25, trim=(0.25, 0))
    add_sound(write_video(tmp_path / f"clip{suffix}", *starts), scene, baked)
    assert seconds_to_beep(tmp_path) == pytest.approx(1 + 1 - 0.25, abs=1 / 24)
    assert [strip.type for strip in sequencer_strips(scene)] == ["SOUND"]
    assert {path.name for path in tmp_path.iterdir()} == {f"clip{suffix}", "mix.wav"}


@needs_sound
def test_a_new_take_silences_the_last_one(scene, tmp_path):
    face, video = add_face(), write_video(tmp_path / "clip.mp4")
    for start in (1, 31):
        add_sound(video, scene, bake_onto(face, held(3), start=start))
    assert seconds_to_beep(tmp_path) == pytest.approx(2, abs=1 / 30)


def test_the_reference_keeps_time_in_a_scene_of_another_rate(tmp_path):
    scene, face = empty_scene(24), add_face()
    baked = bake_onto(face, held(3), start=11, trim=(0.5, 0))
    add_reference(write_video(tmp_path / "clip.mp4"), scene, baked, rig_of(face).character)
    user = evaluated(scene.objects["Take Footage"], 11 + 48).image_user
    assert 11 + 48 - user.frame_start + user.frame_offset == 2.5 * RATE
    assert not sequencer_strips(scene)
