"""Provides parts of networks. Every draw comes from the caller's generator, not PyTorch's."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional


def weights(rng: np.random.Generator, *shape: int, scale: float | None = None) -> nn.Parameter:
    """Draw normal weights, by default with He's scale for a layer of ``shape[0]`` inputs."""
    scale = (2.0 / max(1, shape[0])) ** 0.5 if scale is None else scale
    return nn.Parameter(torch.tensor(rng.normal(scale=scale, size=shape), dtype=torch.float32))


class Dense(nn.Module):
    def __init__(self, rng: np.random.Generator, inputs: int, outputs: int) -> None:
        super().__init__()
        self.matrix = weights(rng, inputs, outputs)
        self.offset = nn.Parameter(torch.full((outputs,), 0.01))

    def forward(self, *parts: Tensor) -> Tensor:
        return product(self.matrix, *parts, offset=self.offset)


def product(matrix: Tensor, *parts: Tensor, offset: Tensor | None = None) -> Tensor:
    """Multiply the parts, joined end to end, by the matrix.

    They are multiplied apart and then broadcast, so a user is not multiplied once for each item.
    """
    blocks = matrix.split([part.shape[-1] for part in parts])
    total = functional.linear(parts[0], blocks[0].T, offset)
    for part, block in zip(parts[1:], blocks[1:], strict=True):
        total = total + part @ block
    return total


class Tower(nn.Module):
    """Stacks dense layers of these widths, with ReLU after each but the last."""

    def __init__(self, rng: np.random.Generator, *widths: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Dense(rng, *sizes) for sizes in pairwise(widths))

    def forward(self, *parts: Tensor) -> Tensor:
        values = self.layers[0](*parts)
        for layer in self.layers[1:]:
            values = layer(values.relu_())
        return values


def start_as_comparison(first: Dense, second: Dense, *others: Dense) -> None:
    """Make a stack of ReLU layers begin near ``Σ |p + q| − |p − q|``, for a user p and an item q.

    That rises as the two agree. From a random start, a network learns each user and item by heart
    long before it finds any such comparison. Every weight is still trained.
    """
    size = len(second.matrix) // 4
    alike = torch.eye(size).repeat(len(first.matrix) // (2 * size), 1)
    signs = torch.tensor([[1.0, -1.0, 1.0, -1.0], [1.0, -1.0, -1.0, 1.0]])
    with torch.no_grad():
        first.matrix.copy_(torch.kron(signs, alike))
        mixes = second.matrix[:size].abs()
        second.matrix.copy_(torch.kron(signs.prod(dim=0)[:, None], mixes / mixes.mean(dim=0) / 2))
        for layer in others:
            layer.matrix.abs_().div_(layer.matrix.sum(dim=0))
        # Lifted clear of the ReLUs' floor, and brought down again to the odds of an adoption.
        second.offset.fill_(3.0)
        others[-1].offset.fill_(-4.4)


class Sparse:
    """Multiplies tensors by a fixed sparse matrix.

    PyTorch's own sparse tensors cannot be copied, and are transposed anew for each gradient.
    """

    def __init__(self, matrix: sparse.csr_array, device: str) -> None:
        self.rows, self.columns = (
            (
                torch.tensor(side.indices, dtype=torch.int64, device=device),
                torch.tensor(side.indptr[:-1], dtype=torch.int64, device=device),
                torch.tensor(side.data, dtype=torch.float32, device=device),
            )
            for side in (matrix.tocsr(), matrix.T.tocsr())
        )

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _SparseProduct.apply(dense, self)


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, dense: Tensor, matrix: Sparse) -> Tensor:
        context.matrix = matrix
        return _weighted_sums(dense, *matrix.rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _weighted_sums(gradient, *context.matrix.columns), None


def _weighted_sums(dense: Tensor, indices: Tensor, starts: Tensor, values: Tensor) -> Tensor:
    return functional.embedding_bag(
        indices, dense.detach().contiguous(), starts, mode="sum", per_sample_weights=values
    )


def rows_of(table: Tensor, positions: Tensor) -> Tensor:
    """Pick rows. Unlike plain indexing, this adds up its gradient in a fixed order on the CPU."""
    return table.index_select(0, positions.reshape(-1)).view(*positions.shape, table.shape[1])
