"""Finding what to compare with what, and pairing the frames of each comparison."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..calibration.alignment import find_alignment, shifted
from ..calibration.cleaning import clean
from ..calibration.mirroring import looks_mirrored
from ..cameras.choices import VIDEO_SUFFIXES
from ..cameras.footage import is_footage
from ..evaluation.metric import known_or_rest
from ..evaluation.pairing import Pairs, pair
from ..evaluation.scores import Score, score_pairs
from ..face.smoothing import DEFAULT_AMOUNT, smooth
from ..face.take import Take
from ..formats.takes import is_take, read_take
from ..refusal import Notify, Refusal
from .labelled import naming, with_facts
from .sources import Source, load_take

_EVIDENT_SECONDS = 0.03
_IN_STEP_R = 0.5


@dataclass(frozen=True)
class Comparison:
    name: str
    truth: Path
    prediction: tuple[Path, ...]
    """A take, footage, or the left and the right camera's footage. Empty if none was found."""


def find_comparisons(truth: Path, prediction: Sequence[Path], notify: Notify) -> list[Comparison]:
    """Return the one pair, or the takes in the truth's folder each with its namesake."""
    for path in (truth, *prediction):
        if not path.exists():
            raise Refusal(f"{path} does not exist. Check the path.")
    if not is_folder_of_takes(truth):
        if not is_take(truth) and is_footage(truth):
            raise Refusal(f"{truth} is footage. Give the true take first, then the footage.")
        if prediction[0].is_dir() and not (is_take(prediction[0]) or is_footage(prediction[0])):
            raise Refusal(
                f"{prediction[0]} is a folder, but {truth} is one take. Give two of a kind."
            )
        return [Comparison(truth.stem, truth, tuple(prediction))]
    if len(prediction) > 1 or not prediction[0].is_dir():
        raise Refusal(f"{truth} is a folder. Give one folder of predictions, or two single files.")

    truths: dict[str, Path] = {}
    for name, path in sorted(_named(truth), key=_preference):
        if is_take(path):
            truths.setdefault(name, path)
    if not truths:
        raise Refusal(f"{truth} holds no takes. Give the folder of true takes first.")
    found: dict[str, tuple[Path, ...]] = {}
    for name, path in sorted(_named(prediction[0]), key=_preference):
        if name not in truths or not path.samefile(truths[name]):
            found.setdefault(name, (path,))
    if not truths.keys() & found.keys():
        raise Refusal(
            f"Nothing in {prediction[0]} is named like a take in {truth}, such as "
            f"{next(iter(truths))}. Give each prediction the name of its truth."
        )
    if extra := sorted(found.keys() - truths.keys()):
        notify(f"Left out {len(extra)} predictions that have no truth, such as {extra[0]}.")
    return [
        Comparison(name, path, found.get(name, ()))
        for name, path in sorted(truths.items())
        if name in found or path.suffix.lower() != ".txt"
    ]


def is_folder_of_takes(path: Path) -> bool:
    return path.is_dir() and not is_take(path)


def compare(
    comparison: Comparison,
    source: Source,
    *,
    offset: float | None,
    rig: Floats | None,
    notify: Notify,
    progress: Callable[[float], None] | None = None,
) -> tuple[Pairs, Score]:
    """Pair and score the frames. `source` gives the options, and `rig` the metric's offsets."""
    if not comparison.prediction:
        raise Refusal(f"{comparison.truth} has no prediction of its name. Add one, or remove it.")
    truth = read_take(comparison.truth, fps=source.input_fps, notify=notify)
    source = replace(source, inputs=tuple(map(str, comparison.prediction)))
    prediction = None
    if not is_take(comparison.prediction[0]):
        pairs = _pair_footage(comparison, truth, source, offset, notify, progress)
    else:
        prediction = load_take(source, notify)
        pairs = pair(shifted(truth, offset or 0), prediction)
    with naming(comparison.truth):
        score = score_pairs(pairs, rig)

    # Each search is slower than the scoring, so a quick sign of trouble comes first.
    if (
        prediction
        and offset is None
        and not (score.mean_r > _IN_STEP_R and _fits_best_unshifted(pairs))
    ):
        _point_out_offset(comparison.name, truth, prediction, notify)
    if (score.shape_r < 0).any() and looks_mirrored(pairs.truth, pairs.prediction):
        notify(
            f"{comparison.name}: the two fit better with left and right exchanged. "
            "'spectracle convert --mirror' exchanges them."
        )
    return pairs, score


def _point_out_offset(name: str, truth: Take, prediction: Take, notify: Notify) -> None:
    found = find_alignment(truth, prediction)
    if found and found.times is not None:
        notify(f"{name}: the takes match row for row, but not in time. Check their frame rates.")
    elif found and abs(found.offset) > _EVIDENT_SECONDS:
        notify(
            f"{name}: the takes are out of step, going by {found.basis}. "
            f"They match with --offset {found.offset:.2f}"
        )


def _pair_footage(
    comparison: Comparison,
    truth: Take,
    source: Source,
    offset: float | None,
    notify: Notify,
    progress: Callable[[float], None] | None,
) -> Pairs:
    source, offset = with_facts(source, comparison.truth, offset)
    # Aligned before smoothing, or the alignment would excuse the filter's lag.
    tracked = load_take(replace(source, smoothing=0), notify, progress)
    if offset is None and (found := find_alignment(truth, tracked)):
        truth = found.apply(truth)
        notify(f"{comparison.name}: {found.summary()}")
    elif offset is None:
        notify(f"{comparison.name}: Found no blinks to align on, so the two start together.")
    cleaned = clean(tracked.times, shifted(truth, offset or 0))
    notify(f"{comparison.name}: {cleaned.summary()}")
    tracked = smooth(tracked, DEFAULT_AMOUNT if source.smoothing is None else source.smoothing)
    return Pairs(tracked.times[cleaned.rows], cleaned.labels, tracked.weights[cleaned.rows])


def _fits_best_unshifted(pairs: Pairs) -> bool:
    """Return whether a shift by one frame fits worse either way: a quick sign of no offset."""
    truth, predicted = known_or_rest(pairs.truth)[1:-1], known_or_rest(pairs.prediction)
    misses = (truth - predicted[shift : shift + len(truth)] for shift in range(3))
    early, unshifted, late = (np.einsum("ns,ns->", miss, miss) for miss in misses)
    return bool(unshifted <= min(early, late))


def _named(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Yield the takes and footage under a folder, by their path from it without a suffix."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):  # Hidden files, and Excel's locks.
            continue
        if is_folder_of_takes(path) and not _is_clip(path):
            yield from _named(path, f"{prefix}{path.name}/")
        elif path.is_dir() or is_take(path) or is_footage(path):
            yield prefix + (path.name if path.is_dir() else path.stem), path


def _is_clip(folder: Path) -> bool:
    """Whether a folder is footage, and not a folder of clips with a stray picture in it."""
    if any(path.suffix.lower() in (".csv", *VIDEO_SUFFIXES) for path in folder.iterdir()):
        return False
    return is_footage(folder) or (folder / "frames").is_dir()


def _preference(entry: tuple[str, Path]) -> tuple[bool, bool]:
    """Order namesakes: a take beside footage is its labels, and a text file may be a note."""
    return is_take(entry[1]), entry[1].suffix.lower() != ".csv"
