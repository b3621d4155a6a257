"""The expression network: the mesh's shape and three small patches to 52 weights."""

import io
import json
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from ...arrays import Floats
from ...face.shapes import COUNT
from ...models.network import FACTS_KEY
from ...webcam.networks import EXPRESSION
from ...webcam.observation import EYE, MOUTH, POINT_COUNT

COMPONENTS = 160
WIDTH = 384
EYE_FEATURES = 48
MOUTH_FEATURES = 128


class PatchReader(nn.Module):
    """A small convolutional network that is blind to each colour channel's level and contrast."""

    def __init__(self, pixels: int, widths: list[int], strides: list[int], features: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after, stride in zip([3, *widths], widths, strides, strict=False):
            convolution = nn.Conv2d(before, after, 3, stride, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
            pixels = -(-pixels // stride)
        summary = nn.Linear(widths[-1] * pixels * pixels, features)
        self.layers = nn.Sequential(*layers, nn.Flatten(), summary)

    def forward(self, patches: Tensor) -> Tensor:
        """Read patches (n, height, width, 3) in 0..255."""
        pixels = patches.float().permute(0, 3, 1, 2)
        centred = pixels - pixels.mean(dim=(2, 3), keepdim=True)
        features: Tensor = self.layers(centred / (centred.abs().mean((2, 3), keepdim=True) + 2))
        return features


class ExpressionNetwork(nn.Module):
    def __init__(self, mean: Floats, basis: Floats) -> None:
        """`basis` (1410, 160) takes a flattened shape, less `mean`, to its main components."""
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(mean, dtype=torch.float32))
        self.basis = nn.Buffer(torch.tensor(basis, dtype=torch.float32))
        self.eye = PatchReader(EYE.pixels, [16, 32, 48, 64], [2, 2, 2, 2], EYE_FEATURES)
        self.mouth = PatchReader(
            MOUTH.pixels, [16, 32, 64, 64, 64], [2, 2, 2, 1, 2], MOUTH_FEATURES
        )
        self.join = nn.Linear(COMPONENTS + 4 + 2 * EYE_FEATURES + MOUTH_FEATURES, WIDTH)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.GELU(), nn.Linear(WIDTH, WIDTH)) for _ in range(2)
        )
        self.head = nn.Linear(WIDTH, COUNT + 3)

    def forward(
        self, shape: Tensor, context: Tensor, eyes: Tensor, mouth: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return weights (n, 52) and the correction (n, 3) to the head's fitted rotation."""
        components = (shape.flatten(1) - self.mean) @ self.basis
        seen = [self.eye(eyes.flatten(0, 1)).reshape(-1, 2 * EYE_FEATURES), self.mouth(mouth)]
        hidden = self.join(torch.cat([components, context, *seen], dim=1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        result = self.head(hidden)
        return result[:, :COUNT].clamp(0, 1), result[:, COUNT:] * 0.1


def export(network: nn.Module, facts: dict[str, Any]) -> bytes:
    example = {
        "shape": torch.zeros(1, POINT_COUNT, 3),
        "context": torch.zeros(1, 4),
        "eyes": torch.zeros(1, 2, EYE.pixels, EYE.pixels, 3, dtype=torch.uint8),
        "mouth": torch.zeros(1, MOUTH.pixels, MOUTH.pixels, 3, dtype=torch.uint8),
    }
    written = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        tuple(example.values()),
        written,
        input_names=list(example),
        output_names=["weights", "turn"],
        dynamic_axes={name: {0: "n"} for name in example},
        dynamo=False,
    )
    model = onnx.load_from_string(written.getvalue())
    onnx.helper.set_model_props(model, {FACTS_KEY: json.dumps({"role": EXPRESSION, **facts})})
    return bytes(model.SerializeToString())
