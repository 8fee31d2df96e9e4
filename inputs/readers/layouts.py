"""The folders of published data sets, each known by its file of interactions."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import pandas as pd

from recspread.common.errors import InputError, some
from recspread.inputs.readers.attributes import read_attributes
from recspread.inputs.readers.dataset import Dataset, Folder, commonest, joined
from recspread.inputs.readers.features import split_values
from recspread.inputs.readers.interactions import read_interactions
from recspread.inputs.readers.roles import SKIP
from recspread.inputs.readers.tables import InputTable
from recspread.scenarios.schema.table_format import TableFormat

_ML_100K_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
_CIAO = ["user", "item", "genre", SKIP, "rating", "time"]
_ML_USERS = ["user", "age", "gender", "occupation"]


Describe = Callable[[Dataset, Folder, InputTable], None]
"""Adds what a folder's other files say of the users and items, given its table of interactions."""


def folder_layout(folder: Folder, form: TableFormat) -> tuple[InputTable, Describe]:
    """Read a known folder's interactions, and give the way to read its other files."""
    for pattern, (title, describe) in _LAYOUTS.items():
        if found := folder.find(pattern):
            if len(found) > 1:
                raise InputError(
                    f"{folder.path} holds several files of interactions "
                    f"({some(path.name for path in found)}). Name one of them."
                )
            folder.notes.add(f"The folder {folder.path.name} was read as {title}.")
            if describe is _ciao:
                return folder.table(pattern, _roles(_CIAO), _CIAO), describe
            return read_interactions(found[0], folder.notes, form=form), describe
    files = some(path.name for path in folder.find("*")) or "no files"
    raise InputError(
        f"{folder.path} holds {files}, and none of the files that mark a known layout "
        f"({', '.join(_LAYOUTS)}). Name the table of interactions itself."
    )


def _roles(names: list[str]) -> dict[str, str]:
    return {name: name for name in names if name != SKIP}


def _add_genres(data: Dataset) -> None:
    """Every listed genre is a feature. The attribute, which must be one group, is the first."""
    genres = data.lists["genre"] = split_values(data.items["genre"])
    data.items["genre"] = genres[~genres.index.duplicated()].reindex(data.items.index)
    data.features.append("genre")


def _add_tags(data: Dataset, folder: Folder, tags: pd.DataFrame) -> None:
    tags = folder.about(data.items.index, tags, "tags of items that are not listed")
    data.lists["tag"] = tags["tag"].dropna().str.lower()
    data.features.append("tag")


def _lastfm(data: Dataset, folder: Folder, table: InputTable) -> None:
    data.items = joined(
        data.items, folder.attributes("artists.dat", {"item": "id", "name": "name"})
    )
    names = folder.attributes("tags.dat", {"tag": "tag", "words": "tagvalue"})["words"]
    tags = folder.rows("user_taggedartists.dat", {"item": "artist", "tag": "tag"})
    tags["tag"] = tags["tag"].map(names).astype("str").fillna(tags["tag"])
    _add_tags(data, folder, tags)
    data.items["genre"] = commonest(data.lists["tag"]).reindex(data.items.index)


def _kkbox(data: Dataset, folder: Folder, table: InputTable) -> None:
    members = folder.attributes("members.csv", {"user": "msno", "city": "city", "gender": "gender"})
    data.users = joined(data.users, members)
    songs = {"item": "song", "language": "language", "genre": "genreids", "artist": "artistname"}
    titles = {"item": "song", "name": "name"}
    for name, roles in (("songs.csv", songs), ("song_extra_info.csv", titles)):
        rows = folder.about(data.items.index, folder.rows(name, roles), f"unplayed songs in {name}")
        data.items = joined(data.items, folder.one_row_each(rows))
    _add_genres(data)
    data.features += ["artist", "language"]


def _ciao(data: Dataset, folder: Folder, table: InputTable) -> None:
    genres = table.text("genre").set_axis(pd.Index(table.ids("item")))
    data.items["genre"] = commonest(genres).reindex(data.items.index)
    data.features.append("genre")


def _movielens(data: Dataset, folder: Folder, table: InputTable) -> None:
    _add_movies(data, folder, "movies.csv")
    _add_tags(data, folder, folder.rows("tags.csv", {"item": "movie", "tag": "tag"}))


def _movielens_1m(data: Dataset, folder: Folder, table: InputTable) -> None:
    order = ["user", "gender", "age", "occupation"]
    data.users = joined(data.users, folder.attributes("users.dat", _roles(order), order))
    _add_movies(data, folder, "movies.dat", ("item", "name", "genre"))
    if folder.find("tags.dat"):  # Only the edition with ten million ratings has them.
        order = [SKIP, "item", "tag", SKIP]
        _add_tags(data, folder, folder.rows("tags.dat", _roles(order), order))


def _add_movies(data: Dataset, folder: Folder, name: str, order: tuple[str, ...] = ()) -> None:
    movies = folder.attributes(name, {"item": "movie", "name": "title", "genre": "genres"}, order)
    movies["genre"] = movies["genre"].mask(movies["genre"] == "(no genres listed)")
    data.items = joined(data.items, movies)
    _add_genres(data)


def _movielens_100k(data: Dataset, folder: Folder, table: InputTable) -> None:
    folder = replace(folder, separator="|")
    data.users = joined(data.users, folder.attributes("u.user", _roles(_ML_USERS), _ML_USERS))
    genres = _ML_100K_GENRES.split()
    order = ["item", "name", SKIP, SKIP, SKIP, *(f"is{at}" for at in range(len(genres)))]
    movies = folder.attributes("u.item", _roles(order), order)
    flags = movies.drop(columns="name").eq("1").to_numpy()
    listed = pd.Series(["|".join(compress(genres, row)) for row in flags], movies.index, "str")
    data.items = joined(data.items, movies[["name"]].assign(genre=listed))
    _add_genres(data)


def _recbole(data: Dataset, folder: Folder, table: InputTable) -> None:
    for path in folder.find("*.user"):
        data.users = joined(data.users, read_attributes(path, "user", folder.notes))
    for path in folder.find("*.item"):
        data.items = joined(data.items, read_attributes(path, "item", folder.notes))


_LAYOUTS: dict[str, tuple[str, Describe]] = {
    "user_artists.dat": ("Last.fm", _lastfm),
    "movie-ratings.txt": ("CiaoDVD", _ciao),
    "*.inter": ("RecBole", _recbole),
    "u.data": ("MovieLens 100K", _movielens_100k),
    "ratings.dat": ("MovieLens 1M or 10M", _movielens_1m),
    "ratings.csv": ("MovieLens", _movielens),
    "train.csv": ("KKBox", _kkbox),
}
