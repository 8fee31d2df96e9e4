"""Holds the options, the sampling and the training loop that all the networks share."""

from collections.abc import Callable, Iterable
from math import ceil
from typing import Annotated, Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse
from torch import Tensor

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.options import (
    NO_UNKNOWN_OPTIONS,
    NonNegative,
)

NEGATIVES = 4
"""Unseen items drawn for each adoption."""
_LARGEST_BATCH = 8192

LearningRate = Annotated[float, Field(gt=0, le=1)]


def _usable_device(device: Any) -> str:
    try:
        torch.zeros(1, device=str(device)).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(
            f"PyTorch cannot use the device {device!r} here. Choose cpu, or another "
            "that this machine and its build of PyTorch have."
        ) from error
    return str(device)


@dataclass(kw_only=True, eq=False, config=NO_UNKNOWN_OPTIONS)
class Trained:
    """Runs AdamW for ``epochs`` passes of ``batches`` steps, at a rate that falls to 0.

    Large data takes more batches, which bounds the memory.
    """

    epochs: PositiveInt = 10
    batches: PositiveInt = 40
    learning_rate: LearningRate = 0.01
    weight_decay: NonNegative = 0.1
    device: Annotated[str, BeforeValidator(_usable_device)] = "cpu"

    def _tensor(self, values: ArrayLike, dtype: Any = torch.int64) -> Tensor:
        return torch.tensor(np.ascontiguousarray(values), dtype=dtype, device=self.device)

    def _schedule(self, samples: int) -> tuple[int, int]:
        """Return the number of steps, and the size of each step's batch."""
        size = min(_LARGEST_BATCH, ceil(samples / self.batches))
        if size == 0:
            return 0, 0
        return self.epochs * max(self.batches, ceil(samples / size)), size

    def _descend(
        self, loss: Callable[[], Tensor], steps: int, *groups: tuple[Iterable[Tensor], float]
    ) -> None:
        """Lower the loss. Each group is some parameters and their share of the learning rate."""
        settings: list[dict[str, Any]] = [
            {"params": list(tensors), "share": share} for tensors, share in groups
        ]
        parameters = [values for group in settings for values in group["params"]]
        adam = torch.optim.AdamW(settings, weight_decay=self.weight_decay, fused=True)
        with torch.enable_grad():
            for step in range(steps):
                for group in adam.param_groups:
                    group["lr"] = group["share"] * self.learning_rate * (1.0 - step / steps)
                loss().backward(inputs=parameters)
                adam.step()
                adam.zero_grad()
        if not all(values.isfinite().all() for values in parameters):
            raise ValueError("Training diverged. Lower the option learning_rate.")


def own_items(matrix: sparse.csr_array, users: Positions, lots: Numbers) -> Positions:
    """For each lot in [0, 1), pick one of that row's user's items, or any if they have none."""
    starts, counts = matrix.indptr[users, None], np.diff(matrix.indptr)[users, None]
    items = (lots * matrix.shape[1]).astype(np.int64)
    known = counts[:, 0] > 0
    items[known] = matrix.indices[(starts + lots * counts).astype(np.int64)[known]]
    return np.asarray(items)


def candidates(
    matrix: sparse.csr_array, users: Positions, rng: np.random.Generator
) -> tuple[Positions, Numbers]:
    """Draw one of each user's items among `NEGATIVES` random ones, and give their values too.

    Its place is random too: a network that pairs two domains' items would learn a fixed one.
    """
    items = rng.integers(matrix.shape[1], size=(len(users), 1 + NEGATIVES))
    places = rng.integers(1 + NEGATIVES, size=(len(users), 1))
    np.put_along_axis(items, places, own_items(matrix, users, rng.random(places.shape)), axis=1)
    values = matrix[np.repeat(users, 1 + NEGATIVES), items.ravel()]
    return items, values.reshape(items.shape)
