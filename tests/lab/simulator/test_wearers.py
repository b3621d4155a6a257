import numpy as np

from spectracle_addon.face.shapes import INDEX, MIRROR
from spectracle_addon.lab.simulator.expressions import random_expressions
from spectracle_addon.lab.simulator.library import Library, load_library
from spectracle_addon.lab.simulator.wearer import random_wearer


def test_wearers_differ_and_are_placed_by_their_eyes():
    wearers = [random_wearer(Library(), np.random.default_rng(seed)) for seed in range(6)]
    for wearer in wearers:
        left, right = wearer.landmark("left upper lid"), wearer.landmark("right upper lid")
        assert np.abs(left + right).max() < 0.01
        assert 58 <= left[0] - right[0] <= 70.01
    assert np.std([wearer.landmark("lip seam") for wearer in wearers], axis=0)[1:].min() > 1


def test_invented_expressions_use_every_shape_and_each_side_alone():
    weights = random_expressions(3000, [], np.random.default_rng(0))
    assert ((weights > 0.5).sum(axis=0) >= 5).all()
    assert (weights[:, INDEX["mouthClose"]] <= weights[:, INDEX["jawOpen"]]).all()
    sided = [
        shape for name, shape in INDEX.items() if MIRROR[shape] != shape and "Look" not in name
    ]
    assert ((weights - weights[:, MIRROR] > 0.5).sum(axis=0)[sided] >= 5).all()


def test_the_test_assets_are_kept_out_of_training(reference_data):
    training, test = load_library(reference_data), load_library(reference_data, test=True)
    assert {world.name for world in test.worlds} == {"hall", "park", "sunset"}
    assert not {world.name for world in test.worlds} & {world.name for world in training.worlds}
    assert not {skin.tobytes() for skin in test.skins} & {s.tobytes() for s in training.skins}
    assert len(test.takes[0]) not in map(len, training.takes)
