"""A made-up music platform, in the published shape of KKBox's, whose true tastes are known.

A user's affinity for a song is logistic in their liking for its genre and language, the match of
hidden styles, and its popularity. Users come across songs mostly in the genres and languages they
like, and click with their affinity as the probability. The clicks are the adoptions.

Synthetic data
--------------

``data: {synthetic: {}}`` generates a music platform whose true tastes are known. Users have a
``city``, and songs a ``language``, a ``genre`` and an ``artist``. The shares of languages and
cities and the click rates follow KKBox's, but no user or song is real, and results say so. Use it
with a generated network.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from recspread.common.arrays import Numbers
from recspread.common.errors import InputError
from recspread.engine.ids import as_ids, blocks
from recspread.recommenders.interactions import Interactions, by_pair, indicator
from recspread.recommenders.threads import in_parts

# KKBox's language codes, with their rows in its data and their click rates.
LANGUAGES = {
    "3": (4_044_643, 0.53),
    "52": (1_864_789, 0.48),
    "31": (656_623, 0.52),
    "-1": (308_752, 0.42),
    "17": (245_136, 0.40),
    "10": (171_904, 0.45),
    "24": (78_621, 0.45),
    "59": (4_193, 0.45),
    "45": (2_397, 0.45),
    "38": (210, 0.45),
}
# Its eight largest cities' members; thirteen more share the other 2,584.
CITIES = {"1": 19_445, "13": 3_395, "5": 2_634, "4": 1_732, "15": 1_525, "22": 1_467, "6": 913}
CITIES |= {"14": 708} | {str(city): 199 for city in (3, *range(7, 13), *range(16, 22))}
GENRES = [
    "pop",
    "rock",
    "hip hop",
    "electronic",
    "soul",
    "folk",
    "jazz",
    "soundtrack",
    "metal",
    "classical",
]
STYLES = 8
MOST_VIEWS = 200_000_000
_PAIRS_AT_ONCE = 8192


def shares(weights: NDArray[np.number]) -> Numbers:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


_ROWS, _CLICK_RATES = (np.array(column) for column in zip(*LANGUAGES.values(), strict=True))
_LANGUAGE_SHARES, _GENRE_SHARES = shares(_ROWS), shares(1.0 / np.arange(2, len(GENRES) + 2))


@dataclass(frozen=True)
class Tastes:
    genre_liking: Numbers  # users × genres, as log-odds
    language_liking: Numbers
    user_style: Numbers
    genre: NDArray[np.intp]
    language: NDArray[np.intp]
    item_style: Numbers
    appeal: Numbers

    def log_odds(self, users: NDArray[np.intp], items: NDArray[np.intp]) -> Numbers:
        """Give each pair's log-odds, a block at a time, so that their styles stay in the cache."""
        found = np.empty(len(users))
        for rows in blocks(len(users), _PAIRS_AT_ONCE):
            user, item = users[rows], items[rows]
            liking = self.genre_liking.take(user * len(GENRES) + self.genre[item])
            liking += self.language_liking.take(user * len(LANGUAGES) + self.language[item])
            styles = self.user_style.take(user, axis=0), self.item_style.take(item, axis=0)
            found[rows] = liking + np.einsum("...k,...k", *styles) + self.appeal[item]
        return found

    def affinity(self, item: int) -> Numbers:
        users = np.arange(len(self.user_style))
        return np.asarray(expit(self.log_odds(users, np.full(len(users), item))))


@dataclass(frozen=True)
class Listeners:
    """Each user's city, their shares of views by genre and language, and their hidden style."""

    city: NDArray[np.intp]
    genre_mix: Numbers
    language_mix: Numbers
    style: Numbers | None = None
    """If None, it is drawn with the songs' styles."""


def music_platform(users: int, items: int, views: float, seed: int) -> tuple[Interactions, Tastes]:
    return platform_with_views(users, items, views, seed)[:2]


def platform_with_views(
    users: int, items: int, views: float, seed: int
) -> tuple[Interactions, Tastes, pd.DataFrame]:
    """Also each view's ``language`` and whether it was ``clicked``. A song can be seen twice."""
    rng = np.random.default_rng(seed)
    return platform_for(draw_listeners(rng, users), items, views, rng)


def draw_listeners(rng: np.random.Generator, users: int) -> Listeners:
    city = rng.choice(len(CITIES), users, p=shares(np.array(list(CITIES.values()))))
    genre_mix = _mixes(rng, _mixes(rng, np.tile(_GENRE_SHARES, (len(CITIES), 1)), 60.0)[city], 3.0)
    return Listeners(city, genre_mix, _mixes(rng, np.tile(_LANGUAGE_SHARES, (users, 1)), 3.0))


def platform_for(
    listeners: Listeners, items: int, views: float, rng: np.random.Generator
) -> tuple[Interactions, Tastes, pd.DataFrame]:
    """New songs, and what these users make of them."""
    users = len(listeners.city)
    if users * views > MOST_VIEWS:
        raise InputError(f"Users times views is over the limit of {MOST_VIEWS:,}.")
    genre_mix, language_mix = listeners.genre_mix, listeners.language_mix

    # An artist sings in one language and one genre, and every language has an artist.
    artists = max(items // 8, len(LANGUAGES))
    artist = np.arange(items) % artists
    artist_language = rng.choice(len(LANGUAGES), artists, p=shares(_LANGUAGE_SHARES**0.7))
    artist_language[: len(LANGUAGES)] = np.arange(len(LANGUAGES))
    language, genre = (
        artist_language[artist],
        rng.choice(len(GENRES), artists, p=_GENRE_SHARES)[artist],
    )
    style = 0.8 * rng.normal(size=(artists, STYLES))[artist] + 0.6 * rng.normal(
        size=(items, STYLES)
    )
    fame = rng.normal(size=items)
    if (user_style := listeners.style) is None:
        user_style = rng.normal(scale=1.5 / STYLES**0.5, size=(users, STYLES))
    tastes = Tastes(
        genre_liking=np.log(0.1 + genre_mix / _GENRE_SHARES),
        language_liking=0.5 * np.log(0.1 + (language_mix + 0.01) / (_LANGUAGE_SHARES + 0.01)),
        user_style=user_style,
        genre=genre,
        language=language,
        item_style=style,
        appeal=0.3 * fame,
    )

    activity = rng.poisson(views * rng.lognormal(-0.5, 1.0, users))
    viewer = np.repeat(np.arange(users), activity)
    seen = _encounters(rng, viewer, language_mix, genre_mix, tastes, np.exp(1.3 * fame))
    log_odds = _in_threads(lambda part: tastes.log_odds(viewer[part], seen[part]), len(seen))
    shift = _shift_to_rates(log_odds, language[seen], _CLICK_RATES)
    tastes.appeal[:] += shift[language]
    clicked = rng.random(len(seen)) < expit(log_odds + shift[language[seen]])

    songs = {"language": np.array(list(LANGUAGES))[language], "genre": np.array(GENRES)[genre]}
    songs["artist"] = np.char.add("artist ", artist.astype(str))
    features = [
        indicator(np.arange(items), codes, (items, codes.max() + 1))
        for codes in (language, genre, artist)
    ]
    rows = {"user": viewer.astype(np.int32), "item": seen.astype(np.int32), "adopted": clicked}
    pairs = by_pair(pd.DataFrame(rows, copy=False))
    data = Interactions(
        matrix=indicator(viewer[clicked], seen[clicked], (users, items)),
        features=sparse.hstack(features, format="csr"),
        user_attributes=_table(
            {"city": np.array(list(CITIES))[listeners.city]}, as_ids(np.arange(users))
        ),
        item_attributes=_table(songs, "song " + as_ids(np.arange(items))),
        pairs=pairs.assign(rating=pairs["adopted"].astype(float)),
    )
    spoken = pd.Categorical.from_codes(language[seen], pd.Index(list(LANGUAGES)))
    return data, tastes, pd.DataFrame({"language": spoken, "clicked": clicked})


def _table(columns: dict[str, NDArray[np.str_]], ids: "pd.Index[str]") -> pd.DataFrame:
    return pd.DataFrame(columns, index=ids, dtype="str")


def _mixes(rng: np.random.Generator, means: Numbers, concentration: float) -> Numbers:
    """A Dirichlet draw around each row."""
    return shares(rng.gamma(concentration * means) + 1e-12)


def _pick(rng: np.random.Generator, weights: Numbers, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each of ``rows``, a column in proportion to that row's weights."""
    ladder = shares(weights).cumsum(axis=1) + np.arange(len(weights))[:, None]
    heights = rows + rng.random(len(rows))
    picked = _in_threads(lambda part: ladder.ravel().searchsorted(heights[part]), len(rows))
    return np.asarray((picked - rows * weights.shape[1]).clip(0, weights.shape[1] - 1))


def _in_threads(work: Callable[[slice], NDArray[Any]], rows: int) -> NDArray[Any]:
    return np.concatenate(in_parts(work, rows))


def _encounters(
    rng: np.random.Generator,
    viewer: NDArray[np.intp],
    language_mix: Numbers,
    genre_mix: Numbers,
    tastes: Tastes,
    weight: Numbers,
) -> NDArray[np.intp]:
    """A song for each view: a language, then a genre that has songs in it, then by fame."""
    seen, language = np.zeros_like(viewer), _pick(rng, language_mix, viewer)
    for spoken in range(len(LANGUAGES)):
        views, songs = np.flatnonzero(language == spoken), np.flatnonzero(tastes.language == spoken)
        genres = np.unique(tastes.genre[songs])
        genre = _pick(rng, genre_mix[:, genres], viewer[views])
        in_genre = tastes.genre[songs] == genres[:, None]
        seen[views] = songs[_pick(rng, in_genre * weight[songs], genre)]
    return seen


def _shift_to_rates(log_odds: Numbers, group: NDArray[np.intp], rates: Numbers) -> Numbers:
    """What to add to each group's log-odds for its mean probability to be its rate."""
    shift = np.zeros(len(rates))
    for at, rate in enumerate(rates):
        odds_against = np.exp(-log_odds[group == at])
        for _ in range(8 if len(odds_against) else 0):
            chance = np.mean(1.0 / (1.0 + odds_against * np.exp(-shift[at])))
            shift[at] -= 5.0 * (chance - rate)  # The mean rises by about 1/5 for each unit.
    return shift
