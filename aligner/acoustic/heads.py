"""The two small trained networks that turn the encoder's features into emissions.

The attribute names of these modules are the keys of heads.safetensors, so renaming one breaks
every stored model.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aligner.acoustic.emissions import Emissions
from aligner.acoustic.features import FINE_MEL_COUNT, AcousticFeatures
from aligner.acoustic.precision import COMPUTE_DTYPE, HAS_BF16
from aligner.frames import TIMING_FRAMES_PER_FRAME

CTC_WIDTH = 256
TIMING_WIDTH = 128
DROPOUT_PROBABILITY = 0.5
# One dropout mask covers this many frames, because adjacent frames are strongly correlated.
DROPOUT_FRAMES = 8


def _enable_autocast() -> torch.autocast:
    return torch.autocast("cpu", enabled=HAS_BF16)


class ConvBlock(nn.Module):
    """A residual block on shape (length, width): a depthwise convolution, then a pointwise MLP."""

    def __init__(self, width: int, kernel_radius: int) -> None:
        super().__init__()
        # Mixes across time.
        self.across = nn.Conv2d(
            width,
            width,
            kernel_size=(1, 2 * kernel_radius + 1),
            padding=(0, kernel_radius),
            groups=width,
            bias=False,
        )
        # Mixes the channels within a frame.
        self.within = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        # Viewed as a channels-last image, (length, width) needs no copy.
        convolved = self.across(x[None, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[0, 0]
        output: Tensor = x + self.within(convolved)
        return output


class InputProjection(nn.Module):
    """Scales (frame_count, input_width) features to unit variance, and projects them."""

    scale: Tensor

    def __init__(self, input_width: int, output_width: int) -> None:
        super().__init__()
        self.register_buffer("scale", torch.ones(input_width))
        self.project = nn.Linear(input_width, output_width)

    def forward(self, x: Tensor) -> Tensor:
        x = x.to(COMPUTE_DTYPE)
        scale = self.scale.expand(len(x) // DROPOUT_FRAMES + 1, -1)
        scale = functional.dropout(scale, DROPOUT_PROBABILITY, self.training).to(x.dtype)
        output: Tensor = self.project(x * scale.repeat_interleave(DROPOUT_FRAMES, 0)[: len(x)])
        return output


class CtcHead(nn.Module):
    """Returns CTC log probabilities of shape (frame_count, class_count)."""

    def __init__(self, encoder_width: int, class_count: int) -> None:
        super().__init__()
        self.deep = InputProjection(encoder_width, CTC_WIDTH)
        self.body = nn.Sequential(
            *(ConvBlock(CTC_WIDTH, kernel_radius=2) for _ in range(3)),
            nn.LayerNorm(CTC_WIDTH),
        )
        self.output = nn.Linear(CTC_WIDTH, class_count)

    def forward(self, features: AcousticFeatures) -> Tensor:
        with _enable_autocast():
            logits: Tensor = self.output(self.body(self.deep(features.deep)))
        return logits.float().log_softmax(-1)


class TimingHead(nn.Module):
    """Returns logits of shape (timing_frame_count, class_count + 1).

    The columns are silence, each phone, and the onset of a phone or pause.
    """

    log_priors: Tensor

    def __init__(self, encoder_width: int, class_count: int) -> None:
        super().__init__()
        self.register_buffer("log_priors", torch.zeros(class_count))
        self.shallow = InputProjection(encoder_width, TIMING_FRAMES_PER_FRAME * TIMING_WIDTH)
        self.deep = InputProjection(encoder_width, TIMING_WIDTH)
        self.fine = nn.Linear(FINE_MEL_COUNT, TIMING_WIDTH)
        self.body = nn.Sequential(
            *(ConvBlock(TIMING_WIDTH, kernel_radius=2) for _ in range(2)),
            nn.LayerNorm(TIMING_WIDTH),
        )
        self.output = nn.Linear(TIMING_WIDTH, class_count + 1)

    def forward(self, features: AcousticFeatures) -> Tensor:
        with _enable_autocast():
            x = self.shallow(features.shallow).view(-1, TIMING_WIDTH)
            x = x + self.deep(features.deep).repeat_interleave(TIMING_FRAMES_PER_FRAME, 0)
            x = x + self.fine(4 * (features.fine.float().reshape(-1, FINE_MEL_COUNT) + 1))
            logits: Tensor = self.output(self.body(x))
        return logits.float()


class AcousticHeads(nn.Module):
    def __init__(self, encoder_width: int, phone_count: int) -> None:
        super().__init__()
        # The CTC head, from which the verdict is computed.
        self.verdict = CtcHead(encoder_width, phone_count + 1)
        self.timing = TimingHead(encoder_width, phone_count + 1)

    @classmethod
    def from_weights(cls, weights: Mapping[str, np.ndarray]) -> AcousticHeads:
        heads = cls(len(weights["verdict.deep.scale"]), len(weights["timing.log_priors"]) - 1)
        heads.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return heads.eval()

    def export_weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy().copy() for name, tensor in self.state_dict().items()}

    @torch.no_grad()
    def compute_emissions(self, features: AcousticFeatures) -> Emissions:
        timing_logits = self.timing(features)
        log_likelihoods = timing_logits[:, :-1].log_softmax(-1) - self.timing.log_priors
        log_likelihoods = torch.cat([log_likelihoods, timing_logits[:, -1:]], dim=1)
        return Emissions(self.verdict(features).numpy(), log_likelihoods.numpy())
