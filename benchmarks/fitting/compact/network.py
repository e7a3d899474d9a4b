"""The compact network: a convolutional U-Net whose deepest blocks run on 40 ms frames."""

from torch import Tensor, nn

from aligner.compact.phone_features import FEATURE_NAMES
from aligner.compact.spectrogram import BAND_COUNT

# The widths at frames of 10, 20 and 40 ms.
FINE_WIDTH, MIDDLE_WIDTH, COARSE_WIDTH = 64, 128, 224
COARSE_BLOCK_COUNT = 6
DROPOUT_PROBABILITY = 0.1


class ResidualBlock(nn.Module):
    """On shape (batch_size, length, width): a depthwise convolution, then a pointwise MLP."""

    def __init__(self, width: int, kernel_size: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(width, width, kernel_size, padding="same", groups=width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            nn.Dropout(DROPOUT_PROBABILITY),
            nn.Linear(2 * width, width),
        )

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = x + self.mlp(self.convolution(x.mT).mT)
        return output


class Resampler(nn.Linear):
    """Maps each run of `input_count` frames to `output_count` frames."""

    def __init__(
        self, input_count: int, input_width: int, output_count: int, output_width: int
    ) -> None:
        super().__init__(input_count * input_width, output_count * output_width)
        self._output_width = output_width

    def forward(self, x: Tensor) -> Tensor:
        output = super().forward(x.reshape(x.shape[0], -1, self.in_features))
        return output.reshape(x.shape[0], -1, self._output_width)


class CompactNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv1d(BAND_COUNT, FINE_WIDTH, kernel_size=3, padding="same")
        self.fine_encoder = ResidualBlock(FINE_WIDTH, 5)
        self.middle_encoder = nn.Sequential(
            Resampler(2, FINE_WIDTH, 1, MIDDLE_WIDTH), ResidualBlock(MIDDLE_WIDTH, 5)
        )
        self.coarse_path = nn.Sequential(
            Resampler(2, MIDDLE_WIDTH, 1, COARSE_WIDTH),
            *(ResidualBlock(COARSE_WIDTH, 7) for _ in range(COARSE_BLOCK_COUNT)),
            nn.LayerNorm(COARSE_WIDTH),
            Resampler(1, COARSE_WIDTH, 2, MIDDLE_WIDTH),
        )
        self.middle_decoder = nn.Sequential(
            ResidualBlock(MIDDLE_WIDTH, 5), nn.LayerNorm(MIDDLE_WIDTH)
        )
        self.ctc_output = nn.Linear(MIDDLE_WIDTH, len(FEATURE_NAMES))
        self.fine_input = Resampler(1, MIDDLE_WIDTH, 2, FINE_WIDTH)
        self.timing_output = nn.Sequential(
            ResidualBlock(FINE_WIDTH, 5),
            ResidualBlock(FINE_WIDTH, 5),
            nn.LayerNorm(FINE_WIDTH),
            nn.Linear(FINE_WIDTH, len(FEATURE_NAMES) + 1),
        )

    def forward(self, spectrograms: Tensor) -> tuple[Tensor, Tensor]:
        """Return the feature logits of each frame, and of each timing frame with its onset logit.

        `spectrograms` has shape (batch_size, timing_frame_count, BAND_COUNT), and the count is a
        multiple of 4.
        """
        fine = self.fine_encoder(self.stem(spectrograms.mT).mT)
        middle = self.middle_encoder(fine)
        middle = self.middle_decoder(middle + self.coarse_path(middle))
        return self.ctc_output(middle), self.timing_output(fine + self.fine_input(middle))
