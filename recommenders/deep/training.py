"""The options, samples and loop that all the networks share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy import sparse
from torch import Tensor

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.options import at_least, whole

NEGATIVES = 4
"""Unseen items drawn for each adoption."""
_LARGEST_BATCH = 8192


@dataclass(kw_only=True, eq=False)
class Trained:
    """AdamW for ``epochs`` passes of ``batches`` steps, at a rate that falls to 0.

    Large data takes more batches, which bounds the memory.
    """

    epochs: int = 10
    batches: int = 40
    learning_rate: float = 0.01
    weight_decay: float = 0.1
    device: str = "cpu"

    def _check_training(self) -> None:
        whole(1, epochs=self.epochs, batches=self.batches)
        if not 0 < self.learning_rate <= 1:
            raise ValueError(
                f"learning_rate must be above 0 and at most 1, not {self.learning_rate}."
            )
        at_least(0, weight_decay=self.weight_decay)
        try:
            torch.zeros(1, device=self.device).item()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise ValueError(
                f"PyTorch cannot use the device {self.device!r} here. Choose cpu, or another "
                "that this machine and its build of PyTorch have."
            ) from error

    def _tensor(self, values: ArrayLike, dtype: Any = torch.int64) -> Tensor:
        return torch.tensor(np.ascontiguousarray(values), dtype=dtype, device=self.device)

    def _schedule(self, samples: int) -> tuple[int, int]:
        """How many steps, and of what size."""
        size = min(_LARGEST_BATCH, ceil(samples / self.batches))
        return (self.epochs * max(self.batches, ceil(samples / size)) if size else 0), size

    def _descend(
        self, loss: Callable[[], Tensor], steps: int, *groups: tuple[Iterable[Tensor], float]
    ) -> None:
        """Each group is some parameters and their share of the learning rate."""
        settings: list[dict[str, Any]] = [{"params": [*p], "share": share} for p, share in groups]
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
    """For each lot in [0, 1), one of that row's user's items, or any item if they have none."""
    starts, counts = matrix.indptr[users, None], np.diff(matrix.indptr)[users, None]
    items = (lots * matrix.shape[1]).astype(np.int64)
    known = counts[:, 0] > 0
    items[known] = matrix.indices[(starts + lots * counts).astype(np.int64)[known]]
    return np.asarray(items)


def candidates(
    matrix: sparse.csr_array, users: Positions, rng: np.random.Generator
) -> tuple[Positions, Numbers]:
    """For each user, one of their items among `NEGATIVES` random ones, and the matrix's values.

    Its place is random too: a network that pairs two domains' items would learn a fixed one.
    """
    items = rng.integers(matrix.shape[1], size=(len(users), 1 + NEGATIVES))
    places = rng.integers(1 + NEGATIVES, size=(len(users), 1))
    np.put_along_axis(items, places, own_items(matrix, users, rng.random(places.shape)), axis=1)
    values = matrix[np.repeat(users, 1 + NEGATIVES), items.ravel()]
    return items, values.reshape(items.shape)
