import pytest

from spectracle_addon.face.shapes import INDEX, NAMES
from spectracle_addon.face.spelling import pascal_case, shape_index


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("eyeBlink_L", "eyeBlinkLeft"),
        ("eyeBlink.R", "eyeBlinkRight"),
        ("eyeBlink.L.001", "eyeBlinkLeft"),
        ("eyeBlink.Left", "eyeBlinkLeft"),
        ("EyeBlinkL", "eyeBlinkLeft"),
        (" eye blink left ", "eyeBlinkLeft"),
        ("mouthFunnel", "mouthFunnel"),
        ("MOUTHROLLLOWER", "mouthRollLower"),
        ("ExpressionBlendshapes.EyeBlink_L", "eyeBlinkLeft"),
        ("Face.M_F00_000_00_Fcl_EYE_Close_L", "eyeBlinkLeft"),
        ("facs_bs_MouthPressRight_div2", "mouthPressRight"),
        ("blendShape1.AK_25_JawOpen", "jawOpen"),
        ("A14_Eye_Blink_Left", "eyeBlinkLeft"),
        ("Eye_L_Look_R", "eyeLookInLeft"),
        ("Eye_R_Look_R", "eyeLookOutRight"),
        ("Jaw_L", "jawLeft"),
        ("Mouth_Down_Lower_R", "mouthLowerDownRight"),
        ("Brow_Drop_L", "browDownLeft"),
        ("EyeClosedRight", "eyeBlinkRight"),
        ("LipSuckUpper", "mouthRollUpper"),
    ],
)
def test_conventions(spelling, name):
    assert shape_index(spelling) == INDEX[name]


def test_every_name_is_found_in_any_case():
    for spell in (str, str.lower, str.upper, pascal_case):
        assert [shape_index(spell(name)) for name in NAMES] == list(range(52))


@pytest.mark.parametrize(
    "name", ["", "Basis", "time", "cheekPuff_L", "mouthClose_jawOpen", "Fcl_MTH_A", "a" * 10_000]
)
def test_other_names_match_nothing(name):
    assert shape_index(name) is None
