"""Says who was open to whom, and for how long, under one clock."""

from functools import cached_property

import numpy as np

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.bins import Bins, Spells
from recspread.studies.fit.statistics.contacts import AdoptionHistory, Contacts
from recspread.studies.fit.statistics.fading import Clock

_FEWEST_WITHIN_A_FADE = 10


class Timeline:
    """Word of mouth is as old as the item under the clock ``launch``, and otherwise as old as the
    sender's adoption. Outside exposure is always as old as the item.
    """

    def __init__(
        self, history: AdoptionHistory, contacts: Contacts, clock: Clock, has_outside: bool
    ) -> None:
        self.history, self.contacts, self.clock = history, contacts, clock
        self.has_outside = has_outside
        self.bins = bins = Bins(float(history.end.max()))
        age, end = history.age, history.end[history.item]
        origin = age if clock == "adoption" else np.zeros(len(age))
        start = np.full(len(history.end), history.start)

        self.watching = Spells(bins, bins.places(start), bins.places(history.end))
        """For each item, the time that it was watched."""
        self.holding = Spells(bins, bins.places(age), bins.places(end))
        """For each adoption, the time after it."""
        self.sending = Spells(bins, bins.places(age - origin), bins.places((end - origin).clip(0)))
        """The same on word of mouth's clock."""

        sender, receiver = contacts.link_sender, contacts.links.indices
        self.link = np.flatnonzero(age[sender] < age[receiver])
        """The links that lead to a later adopter."""
        self.sender, self.receiver = sender[self.link], receiver[self.link]
        arrival = bins.places(age[self.receiver] - origin[self.sender])
        self.reaching = Spells(bins, self.sending.start[self.sender], arrival)
        """For each of those, the time until the receiver adopted."""
        self.link_bin = arrival.astype(np.int32)
        self.age_bin = self.holding.start.astype(np.int32)

        self.affinity = contacts.affinity[contacts.group[history.item], history.user]
        self.friends = np.bincount(self.receiver, contacts.links.data[self.link], len(age))
        self.is_event = ~history.is_seed & (self.affinity > 0) & (has_outside | (self.friends > 0))
        """The adoptions that the model can produce. The others are taken as given."""

    @cached_property
    def shortest_spans(self) -> tuple[float, float]:
        """Give the shortest times in which the log could show either cause to fade.

        Within them lie only a few adoptions, and any rate at all would fit those by chance.
        """
        least = max(self.history.resolution, 4 * self.bins.widths[0])
        link_bins = self.link_bin[self.is_event[self.receiver]]
        return (
            max(least, self._age_of_the_first_few(link_bins)),
            max(least, self._age_of_the_first_few(self.age_bin[self.is_event])),
        )

    def _age_of_the_first_few(self, bins: np.ndarray) -> float:
        counts = np.bincount(bins, minlength=1).cumsum()
        last = counts.searchsorted(min(_FEWEST_WITHIN_A_FADE, counts[-1]))
        return float(self.bins.edges[last + 1 if counts[-1] else -1])

    @cached_property
    def latest_link_bin(self) -> np.ndarray:
        """Give for each adoption the bin of the freshest word of mouth that it met."""
        latest = np.full(len(self.age_bin), self.bins.count, np.int32)
        np.minimum.at(latest, self.receiver, self.link_bin)
        return latest

    def per_row(self, values: Numbers) -> Numbers:
        """Add up a value for each link to a later adopter, by its receiver."""
        return np.bincount(self.receiver, values, len(self.age_bin)).astype(float, copy=False)

    def per_item(self, values: Numbers) -> Numbers:
        """Add up a value for each adoption, by its item."""
        return np.add.reduceat(values, self.history.first[:-1])
