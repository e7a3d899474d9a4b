import json
import subprocess
import sys

import numpy as np
import pytest

from aligner.quantization import MATMUL_GRAPH, create_session

# Prints the growth of a new process's resident set, in MB.
ENCODING_SCRIPT = """
import os, pathlib, numpy as np
from aligner.pretrained import PARAKEET_MODEL
from aligner.transducer import encoder
from aligner.transducer.frames import compute_transducer_frames

def get_resident_bytes():
    return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

initial_bytes = get_resident_bytes()
samples = np.random.default_rng(0).normal(0, 0.1, 32_000).astype(np.float32)
compute_transducer_frames(PARAKEET_MODEL, [samples])
print((get_resident_bytes() - initial_bytes) / 1e6)
"""


def test_session_does_not_read_its_initializers_after_creation():
    weight, scale = np.array([[1, 2], [3, 4]], np.int8), np.ones(2, np.float32)
    session = create_session(MATMUL_GRAPH, weight=weight, scale=scale)
    weight[:], scale[:] = 0, 0
    [product] = session.run(None, {"x": np.array([[1, 1]], np.float32)})
    assert product.tolist() == [pytest.approx([4, 6])]


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_parakeet_encoder_retains_one_copy_of_its_8_bit_weights():
    output = subprocess.check_output([sys.executable, "-c", ENCODING_SCRIPT])
    # The weights are 600 MB in 8 bits, and the checkpoint is 2,500 MB.
    assert 600 < json.loads(output) < 1200
