"""A second domain for the synthetic platform: other songs, and users whose tastes carry over."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from recspread.common.arrays import Numbers
from recspread.inputs.synthetic import Listeners, Tastes, draw_listeners, platform_for, shares
from recspread.recommenders.interactions import Interactions
from recspread.scenarios.schema.sources import Synthetic


def second_domain(platform: Synthetic, tastes: Tastes, seed: int) -> tuple[Interactions, Tastes]:
    """``tastes`` and ``seed`` are the platform's. Who is active, and how much, is drawn afresh."""
    settings = platform.source
    assert settings is not None
    known = draw_listeners(np.random.default_rng(seed), platform.users)
    rng = np.random.default_rng([seed, 1])
    is_member = rng.permutation(platform.users) < round(settings.overlap * platform.users)
    genre_mix, language_mix, style = (
        _correlated(traits, settings.correlation, rng)
        for traits in (known.genre_mix, known.language_mix, tastes.user_style)
    )
    source, own_tastes, _ = platform_for(
        Listeners(known.city, shares(genre_mix), shares(language_mix), style),
        settings.items or platform.items,
        settings.views or platform.views,
        rng,
    )
    return source.keeping(lambda users, items: is_member[users]), own_tastes


def _correlated(traits: Numbers, correlation: float, rng: np.random.Generator) -> Numbers:
    """Each column's values, dealt out to the users again by a Gaussian copula."""
    normal_scores = ndtri((_ranks(traits) + 0.5) / len(traits))
    noise = np.sqrt(1.0 - correlation**2) * rng.normal(size=traits.shape)
    ranks = _ranks(correlation * normal_scores + noise)
    return np.take_along_axis(np.sort(traits, axis=0), ranks, axis=0)


def _ranks(columns: Numbers) -> NDArray[np.intp]:
    return columns.argsort(axis=0, kind="stable").argsort(axis=0)
