"""The folders of published data sets, each known by its file of interactions."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import pandas as pd

from recspread.common.errors import InputError, some
from recspread.inputs.readers.attributes import read_attributes
from recspread.inputs.readers.dataset import Dataset, Folder, commonest, joined
from recspread.inputs.readers.features import split_values
from recspread.inputs.readers.interactions import Rules, read_interactions
from recspread.inputs.readers.roles import SKIP

_ML_100K_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
_ML_USERS = ["user", "age", "gender", "occupation"]


def read_folder(folder: Folder, rules: Rules) -> Dataset:
    for pattern, (title, read) in _LAYOUTS.items():
        if found := folder.find(pattern):
            if len(found) > 1:
                raise InputError(
                    f"{folder.path} holds several files of interactions "
                    f"({some(path.name for path in found)}). Set data.path to one of them."
                )
            folder.notes.add(f"The folder {folder.path.name} was read as {title}.")
            return read(folder, pattern, rules)
    files = some(path.name for path in folder.find("*")) or "no files"
    raise InputError(
        f"{folder.path} holds {files}, and none of the files that mark a known layout "
        f"({', '.join(_LAYOUTS)}). Set data.path to the table of interactions itself."
    )


def _from_file(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    return Dataset.from_table(read_interactions(folder.find(pattern)[0], folder.notes), rules)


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


def _lastfm(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    data = _from_file(folder, pattern, rules)
    data.items = joined(
        data.items, folder.attributes("artists.dat", {"item": "id", "name": "name"})
    )
    names = folder.attributes("tags.dat", {"tag": "tag", "words": "tagvalue"})["words"]
    tags = folder.rows("user_taggedartists.dat", {"item": "artist", "tag": "tag"})
    tags["tag"] = tags["tag"].map(names).astype("str").fillna(tags["tag"])
    _add_tags(data, folder, tags)
    data.items["genre"] = commonest(data.lists["tag"]).reindex(data.items.index)
    return data


def _kkbox(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    data = _from_file(folder, pattern, rules)
    members = folder.attributes("members.csv", {"user": "msno", "city": "city", "gender": "gender"})
    data.users = joined(data.users, members)
    songs = {"item": "song", "language": "language", "genre": "genreids", "artist": "artistname"}
    titles = {"item": "song", "name": "name"}
    for name, roles in (("songs.csv", songs), ("song_extra_info.csv", titles)):
        rows = folder.about(data.items.index, folder.rows(name, roles), f"unplayed songs in {name}")
        data.items = joined(data.items, folder.one_row_each(rows))
    _add_genres(data)
    data.features += ["artist", "language"]
    return data


def _ciao(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    order = ["user", "item", "genre", SKIP, "rating", "time"]
    table = folder.table(pattern, _roles(order), order)
    genres = table.text("genre").set_axis(pd.Index(table.ids("item")))
    data = Dataset.from_table(table, rules)
    data.items["genre"] = commonest(genres).reindex(data.items.index)
    data.features.append("genre")
    return data


def _movielens(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    data = _from_file(folder, pattern, rules)
    _add_movies(data, folder, "movies.csv")
    _add_tags(data, folder, folder.rows("tags.csv", {"item": "movie", "tag": "tag"}))
    return data


def _movielens_1m(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    data = _from_file(folder, pattern, rules)
    order = ["user", "gender", "age", "occupation"]
    data.users = joined(data.users, folder.attributes("users.dat", _roles(order), order))
    _add_movies(data, folder, "movies.dat", ("item", "name", "genre"))
    return data


def _add_movies(data: Dataset, folder: Folder, name: str, order: tuple[str, ...] = ()) -> None:
    movies = folder.attributes(name, {"item": "movie", "name": "title", "genre": "genres"}, order)
    movies["genre"] = movies["genre"].mask(movies["genre"] == "(no genres listed)")
    data.items = joined(data.items, movies)
    _add_genres(data)


def _movielens_100k(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    data = _from_file(folder, pattern, rules)
    folder = replace(folder, separator="|")
    data.users = joined(data.users, folder.attributes("u.user", _roles(_ML_USERS), _ML_USERS))
    genres = _ML_100K_GENRES.split()
    order = ["item", "name", SKIP, SKIP, SKIP, *(f"is{at}" for at in range(len(genres)))]
    movies = folder.attributes("u.item", _roles(order), order)
    flags = movies.drop(columns="name").eq("1").to_numpy()
    listed = pd.Series(["|".join(compress(genres, row)) for row in flags], movies.index, "str")
    data.items = joined(data.items, movies[["name"]].assign(genre=listed))
    _add_genres(data)
    return data


def _recbole(folder: Folder, pattern: str, rules: Rules) -> Dataset:
    data = _from_file(folder, pattern, rules)
    for path in folder.find("*.user"):
        data.users = joined(data.users, read_attributes(path, "user", folder.notes))
    for path in folder.find("*.item"):
        data.items = joined(data.items, read_attributes(path, "item", folder.notes))
    return data


_LAYOUTS: dict[str, tuple[str, Callable[[Folder, str, Rules], Dataset]]] = {
    "user_artists.dat": ("Last.fm", _lastfm),
    "movie-ratings.txt": ("CiaoDVD", _ciao),
    "*.inter": ("RecBole", _recbole),
    "u.data": ("MovieLens 100K", _movielens_100k),
    "ratings.dat": ("MovieLens 1M", _movielens_1m),
    "ratings.csv": ("MovieLens", _movielens),
    "train.csv": ("KKBox", _kkbox),
}
