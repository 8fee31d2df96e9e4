"""The folders of published data sets, each known by its file of interactions.

Known folders
-------------

Name the folder rather than a file in it. Only the interactions are required. ``data.users`` and
``data.items`` add to a folder's attributes. Name a friend file, such as Last.fm's
``user_friends.dat``, in ``network.file``.

- Last.fm is known by ``user_artists.dat``. Items have a name and a genre, which is their most used
  tag. The default feature is ``tag``, weighted by uses.
- KKBox is known by ``train.csv``. Users have a city and a gender, and items a name, a language, a
  genre and an artist. The default features are ``genre``, ``artist`` and ``language``.
- MovieLens 100K is known by ``u.data``, 1M and 10M by ``ratings.dat``, and the latest by
  ``ratings.csv``. Items have a name and a genre, and the users of 100K and 1M an age, a gender and
  an occupation. The default features are ``genre``, and for 10M and the latest also ``tag``.
- CiaoDVD is known by ``movie-ratings.txt``. Items have a genre, as a number, which is the default
  feature. Its network is ``{file: trusts.txt, reverse: true}``, as content flows to who trusts.
- RecBole is known by ``*.inter``, with attributes from ``*.user`` and ``*.item``, and features as
  for a table.

Where KKBox and MovieLens list several genres, the attribute is the first and all are features.
KKBox's items are the songs that occur in ``train.csv``.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import pandas as pd

from recspread.common.errors import InputError, some
from recspread.inputs.readers.attributes import joined, read_attributes, rows_for
from recspread.inputs.readers.contents import DataFiles
from recspread.inputs.readers.features import Lists, split_values
from recspread.inputs.readers.folders import Folder, Layout
from recspread.inputs.readers.interactions import read_interactions
from recspread.inputs.readers.roles import SKIP
from recspread.inputs.readers.tables import InputTable
from recspread.scenarios.schema.table_format import TableFormat

_ML_100K_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
_CIAO = ["user", "item", "genre", SKIP, "rating", "time"]

Describe = Callable[[DataFiles, Folder, InputTable], Lists]
"""Adds what a folder's other files say of the users and items, and gives its default features."""


def folder_layout(folder: Folder, form: TableFormat) -> tuple[InputTable, Describe]:
    """Read a known folder's interactions, and give the way to read its other files."""
    for pattern, (title, describe) in _LAYOUTS.items():
        if len(found := folder.find(pattern)) > 1:
            raise InputError(
                f"{folder.path} holds several files of interactions "
                f"({some(path.name for path in found)}). Name one of them."
            )
        if found:
            folder.notes.add(f"The folder {folder.path.name} was read as {title}.")
            if describe is _ciao:
                return folder.table(pattern, _CIAO), describe
            return read_interactions(found[0], folder.notes, form=form), describe
    files = some(path.name for path in folder.find("*")) or "no files"
    raise InputError(
        f"{folder.path} holds {files}, and none of the files that mark a known layout "
        f"({', '.join(_LAYOUTS)}). Name the table of interactions itself."
    )


def _take_genres(data: DataFiles) -> Lists:
    """Every listed genre is a feature. The attribute, which must be one group, is the first."""
    genres = split_values(data.items["genre"])
    data.items["genre"] = rows_for(data.items.index, genres.to_frame())["genre"].array
    return {"genre": genres}


def _tags(data: DataFiles, folder: Folder, tags: pd.DataFrame) -> Lists:
    tags = folder.about(data.items.index, tags, "tags of items that are not listed")
    return {"tag": tags["tag"].dropna().str.lower()}


def _commonest(values: pd.Series) -> pd.Series:
    """Each item's most frequent value. Ties go to the first in alphabetical order."""
    pairs = values.rename_axis("item").rename("value").reset_index()
    counts = pairs.groupby(["item", "value"]).size().sort_values(ascending=False, kind="stable")
    return counts.reset_index(name="n").drop_duplicates("item").set_index("item")["value"]


def _lastfm(data: DataFiles, folder: Folder, table: InputTable) -> Lists:
    artists = folder.attributes("artists.dat", {"item": "id", "name": "name"})
    data.items = joined(data.items, artists)
    names = folder.attributes("tags.dat", {"tag": "tag", "words": "tagvalue"})["words"]
    tags = folder.rows("user_taggedartists.dat", {"item": "artist", "tag": "tag"})
    tags["tag"] = tags["tag"].map(names).astype("str").fillna(tags["tag"])
    lists = _tags(data, folder, tags)
    data.items["genre"] = _commonest(lists["tag"]).reindex(data.items.index)
    return lists


def _kkbox(data: DataFiles, folder: Folder, table: InputTable) -> Lists:
    members = folder.attributes("members.csv", {"user": "msno", "city": "city", "gender": "gender"})
    data.users = joined(data.users, members)
    songs = {"item": "song", "language": "language", "genre": "genreids", "artist": "artistname"}
    titles = {"item": "song", "name": "name"}
    for name, roles in (("songs.csv", songs), ("song_extra_info.csv", titles)):
        rows = folder.about(data.items.index, folder.rows(name, roles), f"unplayed songs in {name}")
        data.items = joined(data.items, folder.one_row_each(rows))
    others = {name: split_values(data.items[name]) for name in ("artist", "language")}
    return _take_genres(data) | others


def _ciao(data: DataFiles, folder: Folder, table: InputTable) -> Lists:
    genres = table.text("genre").set_axis(pd.Index(table.ids("item")))
    data.items["genre"] = _commonest(genres).reindex(data.items.index)
    return _take_genres(data)


def _movielens(data: DataFiles, folder: Folder, table: InputTable) -> Lists:
    layout = {"item": "movie", "name": "title", "genre": "genres"}
    genres = _add_movies(data, folder, "movies.csv", layout)
    return genres | _tags(data, folder, folder.rows("tags.csv", {"item": "movie", "tag": "tag"}))


def _movielens_1m(data: DataFiles, folder: Folder, table: InputTable) -> Lists:
    users = folder.attributes("users.dat", ["user", "gender", "age", "occupation"])
    data.users = joined(data.users, users)
    lists = _add_movies(data, folder, "movies.dat", ["item", "name", "genre"])
    if folder.find("tags.dat"):  # Only the edition with ten million ratings has them.
        lists |= _tags(data, folder, folder.rows("tags.dat", [SKIP, "item", "tag"]))
    return lists


def _add_movies(data: DataFiles, folder: Folder, name: str, layout: Layout) -> Lists:
    movies = folder.attributes(name, layout)
    movies["genre"] = movies["genre"].mask(movies["genre"] == "(no genres listed)")
    data.items = joined(data.items, movies)
    return _take_genres(data)


def _movielens_100k(data: DataFiles, folder: Folder, table: InputTable) -> Lists:
    folder, genres = replace(folder, separator="|"), _ML_100K_GENRES.split()
    users = folder.attributes("u.user", ["user", "age", "gender", "occupation"])
    data.users = joined(data.users, users)
    movies = folder.attributes("u.item", ["item", "name", SKIP, SKIP, SKIP, *genres])
    flags = movies.drop(columns="name").eq("1").to_numpy()
    listed = pd.Series(["|".join(compress(genres, row)) for row in flags], movies.index, "str")
    data.items = joined(data.items, movies[["name"]].assign(genre=listed))
    return _take_genres(data)


def _recbole(data: DataFiles, folder: Folder, table: InputTable) -> Lists:
    for path in folder.find("*.user"):
        data.users = joined(data.users, read_attributes(path, "user", data))
    for path in folder.find("*.item"):
        data.items = joined(data.items, read_attributes(path, "item", data))
    return {}


_LAYOUTS: dict[str, tuple[str, Describe]] = {
    "user_artists.dat": ("Last.fm", _lastfm),
    "movie-ratings.txt": ("CiaoDVD", _ciao),
    "*.inter": ("RecBole", _recbole),
    "u.data": ("MovieLens 100K", _movielens_100k),
    "ratings.dat": ("MovieLens 1M or 10M", _movielens_1m),
    "ratings.csv": ("MovieLens", _movielens),
    "train.csv": ("KKBox", _kkbox),
}
