"""Solves a spread as differential equations: two mean fields, and the master equation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.polynomial import polynomial
from scipy import sparse
from scipy.integrate import RK45

from recspread.analysis.tally import FIRST_STATE
from recspread.common.arrays import Numbers
from recspread.engine.contagion import Contagion
from recspread.engine.model import Item
from recspread.engine.rates import hazards_over_time
from recspread.engine.structure import adjacency

MOST_JOINT_STATES = 20_000


def why_no_equations(contagion: Contagion) -> str | None:
    """Name something in the model that these equations cannot express, or return None."""
    model = contagion.model
    waits = {move.wait.distribution for move in contagion.scheme.transitions.values()}
    obstacles = [
        f"model.{key}" for key in ("friends", "fatigue", "cross_effect") if key in model.given()
    ]
    obstacles += model.extensions
    if model.clock == "adoption":
        obstacles.append("a clock that runs from adoption")
    if contagion.edges.timed:
        obstacles.append("timed edges")
    obstacles += [f"a {wait} wait" for wait in sorted(waits - {"exponential"})]
    return obstacles[0] if obstacles else None


@dataclass(frozen=True)
class Start:
    """Says how one item starts: each user's affinity, and their chance of being a seed."""

    item: Item
    affinity: Numbers
    seeded: Numbers


class Equations:
    """Each method gives measures × times: the shares who have adopted and who are in each state.

    A user's phase is their state together with whether they have ever adopted.
    """

    def __init__(self, contagion: Contagion, times: Numbers) -> None:
        self.contagion, self.times = contagion, times
        self.inflow = adjacency(contagion.network).T.tocsr()
        scheme = contagion.scheme
        seed = scheme.states[contagion.states.on_seed]
        after = scheme.reachable(scheme.on_adoption) | scheme.reachable(seed)
        phases = [
            (state, False) for state in scheme.states if state in scheme.reachable(scheme.states[0])
        ]
        phases += [(state, True) for state in scheme.states if state in after]
        self.seed_phase = phases.index((seed, True))
        self.adopted = np.array([has_adopted for _, has_adopted in phases], float)
        in_state = [[state == name for state, _ in phases] for name in scheme.states]
        self.measures = np.vstack([self.adopted, in_state])
        self.infectious = np.array([scheme.infectious.get(state, 0.0) for state, _ in phases])
        # Rates from the column's phase to the row's: by themselves, and for each unit of hazard.
        self.timers, self.adoptions = np.zeros((2, len(phases), len(phases)))
        for at, (state, has_adopted) in enumerate(phases):
            for move in scheme.transitions.values():
                if move.source == state:
                    self.timers[phases.index((move.to, has_adopted)), at] += 1.0 / move.wait.scale
            to = phases.index((scheme.on_adoption, True))
            self.adoptions[to, at] = scheme.susceptibility.get(state, 0.0)
        for rates in (self.timers, self.adoptions):
            rates -= np.diag(rates.sum(axis=0))

    @property
    def has_master_equation(self) -> bool:
        users = self.inflow.shape[0]
        is_small = users < 20 and len(self.adopted) ** users <= MOST_JOINT_STATES
        return is_small and self.contagion.never is None

    def mean_field(self, start: Start) -> Numbers:
        """Solve as if everyone mixed, at the rate beta0 × mean weighted degree × mean affinity."""
        degree = np.array([[self.inflow.sum() / self.inflow.shape[0]]])
        affinity = start.affinity.mean(keepdims=True)
        return self._independent(start.item, degree, affinity, self._phases(start).mean(1)[:, None])

    def network_mean_field(self, start: Start) -> Numbers:
        """Solve an equation for each user, as if their friends' states were independent."""
        return self._independent(start.item, self.inflow, start.affinity, self._phases(start))

    def master_equation(self, starts: Iterable[Start]) -> Numbers:
        """Solve exactly, over all joint states. ``starts`` are equally likely sets of seeds."""
        starts, users, count = list(starts), self.inflow.shape[0], len(self.adopted)
        joint = np.indices((count,) * users).reshape(users, -1)
        pushes, affinity = self.inflow @ self.infectious[joint], starts[0].affinity

        def for_user(rates: Numbers, user: int) -> Any:
            before = sparse.eye_array(count**user)
            after = sparse.eye_array(count ** (users - 1 - user))
            return sparse.kron(sparse.kron(before, sparse.csr_array(rates)), after, format="csr")

        steady: Any = 0
        pushed: Any = 0
        spread: Any = 0
        for user in range(users):
            adoptions = for_user(self.adoptions * affinity[user], user)
            steady += for_user(self.timers, user)
            pushed += adoptions
            spread += adoptions @ sparse.diags_array(pushes[user])
        first = sum(reduce(np.kron, self._phases(start).T) for start in starts) / len(starts)
        shares = self.measures[:, joint].mean(axis=1)
        return self._solve(
            starts[0].item,
            np.asarray(first),
            lambda hazard, outside, now: (
                steady @ now + hazard * (spread @ now) + outside * (pushed @ now)
            ),
            lambda now: shares @ now,
        )

    def _phases(self, start: Start) -> Numbers:
        """Return the launch's chances, as phases × users. Those who never adopt are in none."""
        phases = np.zeros((len(self.adopted), len(start.seeded)))
        never = 0.0 if self.contagion.never is None else self.contagion.never
        phases[0] = (1.0 - never - start.seeded).clip(min=0.0)
        phases[self.seed_phase] = start.seeded
        return phases

    def _independent(self, item: Item, inflow: Any, affinity: Numbers, first: Numbers) -> Numbers:
        def slope(hazard: float, outside: float, now: Numbers) -> Numbers:
            now = now.reshape(first.shape)
            pressure = affinity * (hazard * (inflow @ (self.infectious @ now)) + outside)
            return np.asarray(self.timers @ now + self.adoptions @ now * pressure).ravel()

        return self._solve(
            item,
            first.ravel(),
            slope,
            lambda now: self.measures @ now.reshape(first.shape).mean(axis=1),
        )

    def _solve(
        self,
        item: Item,
        first: Numbers,
        slope: Callable[[float, float, Numbers], Numbers],
        share: Callable[[Numbers], Numbers],
    ) -> Numbers:
        hazards, model = hazards_over_time(self.contagion, item), self.contagion.model
        row_lengths = np.diff([*sorted(model.table or ()), model.repeat or np.inf])
        tolerance = 1e-8 if len(first) <= MOST_JOINT_STATES // 10 else 1e-5
        solver = RK45(
            lambda time, now: slope(*hazards(time), now),
            item.launch,
            first,
            self.times[-1],
            max_step=row_lengths.min(initial=np.inf) / 2,  # A longer step could skip a table's row.
            rtol=tolerance,
            atol=tolerance * 1e-2,
        )
        shares = np.where(self.times < item.launch, 0.0, share(first)[:, None])
        while solver.t < self.times[-1]:
            began = solver.t
            solver.step()
            is_within = (began < self.times) & (self.times <= solver.t)
            if not is_within.any():
                continue
            # A step's interpolant is a quartic and ``share`` is linear, so five points give all.
            knots, width = np.linspace(0.0, 1.0, 5), solver.t - began
            values = [share(now) for now in map(solver.dense_output(), began + knots * width)]
            quartic = polynomial.polyfit(knots, values, 4)
            shares[:, is_within] = polynomial.polyval(
                (self.times[is_within] - began) / width, quartic
            )
        # The first state also holds those who never adopt, and everyone before the launch.
        shares[FIRST_STATE] = 1.0 - shares[FIRST_STATE + 1 :].sum(axis=0)
        return shares
