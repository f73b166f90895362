"""Builds smooth.cu as a PyTorch extension, and checks it against PyTorch's own arithmetic.

PYTORCH_NVCC="cuahead launch --report nvcc" python3 run.py
"""

from pathlib import Path

import torch
from torch.utils import cpp_extension


def main() -> None:
    source = Path(__file__).with_name("smooth.cu")
    extension = cpp_extension.load("smooth", [str(source)], verbose=True)
    matrix = torch.rand(1000, 512, device="cuda")
    expected = matrix.clone()
    for row in range(1, len(expected)):
        expected[row] += 0.9 * expected[row - 1]
    torch.testing.assert_close(extension.smooth(matrix, 0.9), expected)
    print("The extension agrees with PyTorch.")


if __name__ == "__main__":
    main()
