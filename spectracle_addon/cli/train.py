"""Train a model on a recordings folder, real or rendered, and export it as ONNX.

Progress is saved every minute, and the same command carries on from there. It uses CUDA when
there is any; for several processes, run it as: torchrun --nproc-per-node 2 -m spectracle_addon train

example: spectracle train renders -o mine.onnx --epochs 10
"""

import argparse
from pathlib import Path

from ..formats.recordings import read_recordings
from ..headset import model
from ..lab.training.fit import Settings, fit
from ..lab.training.losses import LOSSES
from ..lab.training.networks import SMALL, VGG19
from . import tell
from .numbers import positive_number, whole_number


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="wearers and their clips")
    add("-o", "--output", type=Path, required=True, metavar="FILE.onnx")
    add("--epochs", type=positive_number, default=Settings.epochs, help="default: %(default)s")
    add("--loss", choices=LOSSES, default=Settings.loss, help="default: %(default)s")
    add("--network", choices=(SMALL, VGG19), default=SMALL, help="vgg19 is the paper's")
    add("--imagenet", type=Path, metavar="FILE", help="ImageNet weights for VGG19")
    add("--start", metavar="FILE.onnx", help="fine-tune this model, or 'shipped'")
    add("--batch", type=whole_number(2), default=Settings.batch, help="default: %(default)s")
    add("--rate", type=positive_number, help="the peak learning rate")
    add("--seed", type=whole_number(0), default=0)
    add("--cache", type=Path, metavar="FOLDER", help="keep the cut views here for other runs")


def run(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in vars(Settings())}
    if arguments.start:
        options["start"] = model.FILE if arguments.start == "shipped" else Path(arguments.start)
    fit(read_recordings(arguments.folder), arguments.output, Settings(**options), tell)
    print(f"Wrote {arguments.output}. Use it with --model.")
    return 0
