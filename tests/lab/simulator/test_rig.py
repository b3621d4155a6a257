import bpy
import numpy as np

from spectracle_addon.assets import RIG, RIG_OBJECT
from spectracle_addon.face.shapes import NAMES


def test_every_shape_of_the_shipped_rig_moves_its_own_side():
    bpy.ops.wm.open_mainfile(filepath=str(RIG))
    basis, *keys = bpy.data.objects[RIG_OBJECT].data.shape_keys.key_blocks
    assert [(key.name, key.value) for key in keys] == [(name, 0) for name in NAMES]

    def points(key):
        flat = np.empty(3 * len(key.data), np.float32)
        key.data.foreach_get("co", flat)
        return flat.reshape(-1, 3) * 1000

    rest = points(basis)
    for key in keys:
        offsets = points(key) - rest
        distance = np.linalg.norm(offsets, axis=1)
        assert distance.max() > 1, key.name
        if key.name.endswith(("Left", "Right")):
            slides = key.name.removesuffix("Left").removesuffix("Right") in ("jaw", "mouth")
            leftward = np.average((offsets if slides else rest)[:, 0], weights=distance)
            assert (leftward > 0) == key.name.endswith("Left"), key.name
