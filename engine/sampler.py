"""Checks that a model allows reverse sampling, and provides the memory for the kernel's search."""

import math

import numpy as np
from numpy.typing import NDArray

from recspread.common.errors import InputError
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity, new_kernel
from recspread.engine.kernel.queue import grown, reserve
from recspread.engine.kernel.reverse import NEVER, Search, sample
from recspread.engine.kernel.reverse_rounds import DRAWN_AHEAD, sample_in_rounds
from recspread.engine.layout import incoming
from recspread.engine.model import Item
from recspread.engine.rates import RateClocks
from recspread.engine.variants import specialised


def check_reversible(contagion: Contagion) -> None:
    """Refuse the models in which adopting earlier, or one more seed, can do harm."""
    model, is_timed = contagion.model, contagion.edges.timed
    stops = bool(contagion.transitions) or model.in_rounds
    incubates = contagion.scheme.on_adoption not in contagion.scheme.infectious
    obstacles = {
        "reinfection": contagion.scheme.has_second_chances,
        "custom compartments": model.kind == "custom",
        "complex contagion (model.friends)": model.friends is not None,
        "competing items (model.cross_effect)": model.cross_effect is not None,
        "model.fatigue": model.fatigue is not None,
        "a repeating table": model.repeat is not None,
        "senders who stop while the hazard can still rise": stops and model.rises_after_launch,
        "recovery on timed edges": stops and is_timed,
        "fixed steps on timed edges": bool(contagion.step) and is_timed,
        "`clock: adoption` on timed edges": model.clock == "adoption" and is_timed,
        "`clock: adoption` after incubation": model.clock == "adoption" and incubates,
    }
    found = [*model.extensions, *(name for name, applies in obstacles.items() if applies)]
    if found:
        raise InputError(
            f"Strategy optimal has no guarantee with {found[0]}. Try degree or pagerank."
        )


class Sampler:
    """Draws reverse samples. ``accepts`` is each user's chance of becoming a seed if shown."""

    def __init__(
        self,
        contagion: Contagion,
        item: Item,
        affinity: Affinity,
        accepts: NDArray[np.float64],
        prior_adopters: NDArray[np.int32],
        heeds_never: bool,
        key: np.uint64,
    ) -> None:
        model, edges, step = contagion.model, contagion.edges, contagion.step or 0.0
        if model.kind == "lt" and affinity is not None and affinity.max() > 1.0:
            raise InputError("With kind lt, strategy optimal needs receptiveness of at most 1.")
        self._kernel = kernel = new_kernel(contagion, RateClocks(contagion, [item]), [affinity])
        kernel.state[: edges.users] = kernel.states.on_seed
        decay, is_shaped = contagion.decay(item), bool(model.power_law or model.table)
        self._search = Search(
            incoming=incoming(edges),
            key=key,
            start=math.ceil(item.launch / step - 1e-9) * step if step else item.launch,
            is_steady=not edges.timed and (model.clock == "adoption" or not contagion.ages(item)),
            only_decays=not (is_shaped or step or edges.timed or contagion.transitions),
            peak=contagion.rate(item) * model.peak_level,
            window=min(kernel.span, 1.0 / decay + step if decay else math.inf),
            accepts=accepts,
            all_accept=bool((accepts >= 1.0).all()),
            heeds_never=heeds_never,
            is_given=np.bincount(prior_adopters, minlength=edges.users),
            latest=np.full(edges.users, NEVER),
        )
        self._search.allocate("found", edges.users + 1)
        if model.kind in ("ic", "wc") and not (contagion.ages(item) or contagion.has_outside):
            self._prepare_rounds(contagion, item, affinity)
            self._sample = specialised(sample_in_rounds, kernel, Search)
        else:
            reserve(kernel.queue, edges.count + 1)
            self._sample = specialised(sample, kernel, Search)

    def _prepare_rounds(self, contagion: Contagion, item: Item, affinity: Affinity) -> None:
        search, step, rows = self._search, contagion.step or 1.0, self._search.incoming
        degrees = np.diff(rows.first)
        chances = np.full(len(degrees), contagion.rate(item) * step)
        chances = (chances if affinity is None else chances * affinity).repeat(degrees)
        chances = (chances * rows.weight if contagion.edges.weighted else chances).clip(max=1.0)
        highest = np.zeros(len(degrees))
        highest[degrees > 0] = np.maximum.reduceat(chances, rows.first[:-1][degrees > 0])
        with np.errstate(divide="ignore", invalid="ignore"):
            search.edges_per_hazard = np.abs(1.0 / np.log1p(-highest))
            search.handicap = np.log(highest.repeat(degrees) / chances)
        search.chances_differ = bool((search.handicap > 0.0).any())
        search.allocate("drawn", DRAWN_AHEAD)
        search.rounds = np.floor((contagion.horizon - search.start) / step + 1e-9)

    @property
    def visits(self) -> int:
        return self._search.visits

    def draw(self, samples: int) -> NDArray[np.int32]:
        """Return the users of this many new samples. The last of each is stored as ``~user``."""
        search, users = self._search, self._kernel.edges.users
        search.size, search.capacity, search.members = 0, 0, np.empty(0, np.int32)
        wanted = search.samples + samples
        while search.samples < wanted:
            if search.size + users > search.capacity:
                search.capacity = 2 * (search.size + users)
                search.members = grown(search.members[: search.size], search.capacity + 1)
            self._sample(self._kernel, search, float(wanted))
        return search.members[: search.size]
