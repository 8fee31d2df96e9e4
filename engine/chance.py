"""Makes the kernel's counter-based draws for whole arrays at a time.

Draws and ties
--------------

A draw is a hash of ``seed``, the replicate, the purpose, and the ids of the item and of the edge or
user. It is not the next number of a sequence, so results do not depend on threads, workers,
dispatch or the order of rows. Renaming a user or an item changes their draws.

Within one instant, transmissions use the state just before it. Adoptions come next, then
transitions such as recovery, then seeds. If two senders arrive together, one is drawn as the
source.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recspread.common.jit import entry
from recspread.engine.kernel.draws import fold, uniform

Words = NDArray[np.uint64]


@entry
def _fold_each(keys: Words, words: Words) -> None:
    for at in range(len(keys)):
        keys[at] = fold(keys[at], words[at if len(words) > 1 else 0])


@entry
def _draw_each(key: np.uint64, subjects: Words, draws: NDArray[np.float64]) -> None:
    for at in range(len(draws)):
        draws[at] = uniform(key, subjects[at])


def keys(*parts: ArrayLike) -> Words:
    """Fold whole numbers or hashes, in order, into keys. Arrays give one key per element."""
    words = [np.require(np.atleast_1d(part), np.uint64, ["C", "W"]) for part in parts]
    folded = np.zeros(np.broadcast(*words).size, np.uint64)
    for word in words:
        _fold_each(folded, word)
    return folded


def draws(key: np.uint64, subjects: Words) -> NDArray[np.float64]:
    """Return one uniform draw for each hashed subject."""
    uniforms = np.empty(len(subjects))
    _draw_each(np.uint64(key), np.require(subjects, np.uint64, ["C", "W"]), uniforms)
    return uniforms
