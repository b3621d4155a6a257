"""Opening any source: footage, a take, live cameras, a phone or another program."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..arrays import Image
from ..cameras.background import read_ahead
from ..cameras.choices import camera_inputs, is_live, without_secrets
from ..cameras.footage import open_footage
from ..cameras.frame import Frame
from ..cameras.layout import choose_layout
from ..face.feed import Feed, Item, Playback, Stored, looped
from ..face.smoothing import DEFAULT_AMOUNT, smooth
from ..face.take import Sample, Take
from ..formats.network.addresses import is_network_input
from ..formats.takes import is_take, read_take
from ..refusal import Notify, Refusal, ignore
from .source import HEADSET, WEBCAM
from .source import Source as Source
from .stream import Stream as Stream
from .trackers import Tracker, build_tracker, with_camera

Progress = Callable[[float], None]

_PART_ROWS = 512
_LATE_FRAME_SECONDS = 0.5
_GLIMPSED_FRAMES = 19


def open_samples(source: Source, notify: Notify = ignore) -> Stream:
    """Return the source's samples. Use it in a `with` block, which releases cameras and ports."""
    with ExitStack() as on_failure:
        if _is_network(source):
            from ..formats.network.receiver import Receiver

            stream = Stream(Receiver(source.inputs[0], notify), source.smoothing or 0)
        elif _is_take(source):
            take = _read(source, notify)
            stream = Stream(_played(source, lambda: take, len(take)), source.smoothing or 0)
        else:
            source, frames = open_cameras(source, notify)
            on_failure.enter_context(frames)
            amount = DEFAULT_AMOUNT if source.smoothing is None else source.smoothing
            stream = Stream(frames, amount, make_tracker(source, notify), source.camera)
        on_failure.enter_context(stream)
        if source.head:
            if not (source.is_live or source.realtime):
                raise Refusal(
                    f"{source.name} is not live, so it cannot follow "
                    f"{without_secrets(source.head)}. Leave out --head."
                )
            head = Source((source.head,), WEBCAM, light=True, realtime=True, loop=source.loop)
            stream.take_head_from(open_samples(head, notify))
        on_failure.pop_all()
    return stream


def load_take(source: Source, notify: Notify = ignore, progress: Progress | None = None) -> Take:
    """Return the whole of a take or of stored footage. Progress runs from 0 to 1."""
    if source.is_live or source.loop:
        raise Refusal(f"{source.name} never ends. Record it first, with 'spectracle track'.")
    if _is_take(source):
        return smooth(_read(source, notify), source.smoothing or 0)
    with open_samples(replace(source, realtime=False, head=None), notify) as stream:
        return Take.joined(list(in_parts(with_progress(stream, progress), source, notify)))


def in_parts(samples: Iterable[Sample], source: Source, notify: Notify) -> Iterator[Take]:
    """Yield samples as short consecutive takes. At the end, refuse if none showed a face."""
    rows, frames, faces = iter(samples), 0, 0
    while len(part := Take.from_samples(islice(rows, _PART_ROWS))):
        frames, faces = frames + len(part), faces + int(part.known.sum())
        yield part
    if not faces:
        raise Refusal(
            f"No face was found in the {frames} frames of {source.name}. Check the light, that "
            "the face is in view, and --camera; for a headset, also --layout and --mount."
        )
    if faces < frames:
        notify(f"{frames - faces} of {frames} frames show no face. Their rows are empty.")


def with_progress(stream: Stream, progress: Progress | None) -> Iterator[Sample]:
    for done, sample in enumerate(stream, 1):
        if progress and stream.count:
            progress(min(done / stream.count, 1))
        yield sample


def open_frames(source: Source, notify: Notify = ignore) -> Feed[Frame]:
    """Return the frames of footage or live cameras: pairs for a headset, else single pictures."""
    return open_cameras(source, notify)[1]


def choose_camera(source: Source, notify: Notify = ignore) -> Source:
    """Return the source with `camera` filled in, and say what was chosen."""
    if source.is_live and not source.camera:
        source, frames = open_cameras(source, notify)
        frames.close()
        return source
    paths = camera_inputs([Path(text) for text in source.inputs])

    def glimpse() -> list[Image]:
        return _glimpse(open_footage(paths, pair=False, fps=source.input_fps))

    return with_camera(source, len(paths) == 2, glimpse, notify)


def make_tracker(source: Source, notify: Notify = ignore) -> Tracker:
    return build_tracker(source if source.camera else choose_camera(source, notify), notify)


def _is_network(source: Source) -> bool:
    return len(source.inputs) == 1 and is_network_input(source.inputs[0])


def _read(source: Source, notify: Notify) -> Take:
    if unused := source.profile or source.model:
        notify(f"{source.name} is already a take, so {unused} has no effect on it.")
    return read_take(Path(source.inputs[0]), fps=source.input_fps, notify=notify)


def _is_take(source: Source) -> bool:
    return len(source.inputs) == 1 and not source.is_live and is_take(Path(source.inputs[0]))


def open_cameras(source: Source, notify: Notify = ignore) -> tuple[Source, Feed[Frame]]:
    """Return what `choose_camera` and `open_frames` do, opening a live camera only once."""
    for text in source.inputs:
        if is_network_input(text) or (not is_live(text) and is_take(Path(text))):
            raise Refusal(f"{text} gives weights, not pictures. Give footage or a camera.")
        if source.is_live and not is_live(text):
            raise Refusal(f"{text} is a file, but the other camera is live. Give two of a kind.")
    if source.is_live:
        return _open_live(source, notify)
    source = choose_camera(source, notify)
    footage = open_footage(
        [Path(text) for text in source.inputs],
        pair=source.camera == HEADSET,
        layout=source.layout,
        fps=source.input_fps,
        notify=notify,
    )
    frames = _played(source, lambda: read_ahead(footage), footage.count, _LATE_FRAME_SECONDS)
    frames.rate = footage.rate
    return source, frames


def _open_live(source: Source, notify: Notify) -> tuple[Source, Feed[Frame]]:
    from ..cameras.connections import Settings, connector
    from ..cameras.live import LiveCameras

    two = len(source.inputs) == 2
    if two and source.camera == WEBCAM:
        raise Refusal(f"{source.name}: a webcam is one camera. Give one, or --camera headset.")
    settings = Settings(source.size, source.rate, source.exposure)
    cameras = LiveCameras([connector(text, settings, notify) for text in source.inputs], notify)

    def glimpse(frames: int = _GLIMPSED_FRAMES) -> list[Image]:
        if pictures := _glimpse(islice(iter(lambda: cameras.poll(2), None), frames)):
            return pictures
        raise Refusal(f"{source.name} stopped sending pictures. Check its cable or its network.")

    with ExitStack() as on_failure:
        on_failure.enter_context(cameras)
        source = with_camera(source, two, glimpse, notify)
        if source.camera == HEADSET and not two:
            cameras.layout = source.layout or choose_layout(glimpse(1)[0], None, source.name)
        cameras.rate = source.rate or cameras.rate
        cameras.restart_clock()
        on_failure.pop_all()
    return source, cameras


def _glimpse(frames: Iterable[Frame]) -> list[Image]:
    """Return a few pictures from the start, by when a camera has found its exposure."""
    spread = islice(frames, 0, _GLIMPSED_FRAMES, _GLIMPSED_FRAMES // 3)
    return [image for frame in spread for image in frame.images if image is not None]


def _played(
    source: Source,
    start: Callable[[], Iterable[Item]],
    count: int | None,
    patience: float = math.inf,
) -> Feed[Item]:
    items = looped(start) if source.loop else start()
    return Playback(items, patience) if source.realtime else Stored(items, count)
