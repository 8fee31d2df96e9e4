"""Time and memory of `paper-comparison` on generated files of KKBox's layout and size.

    python benchmarks/kkbox.py [--head ROWS] [--keep FOLDER] [-- OPTIONS OF recspread run]

The real files may not be passed on. These have their row counts, languages and quirks, and no
tastes, so the run's results mean nothing. They take 1.4 GB of disk. Linux and macOS only.
"""

import argparse
import base64
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recspread.inputs.synthetic import CITIES, LANGUAGES

MOST_SECONDS, MOST_BYTES = 180, 4e9
ROWS_AT_ONCE = 500_000
GENRES, SONGS_PER_ARTIST = 190, 10

Positions = NDArray[np.intp]
Texts = Any  # a PyArrow array of strings


@dataclass(frozen=True)
class Size:
    """The published counts. ``listeners`` and ``played`` are the users and songs in the log."""

    rows: int = 7_377_418
    listeners: int = 30_755
    played: int = 359_966
    members: int = 34_403
    songs: int = 2_296_833
    titles: int = 2_296_869


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int


def generate(folder: Path, size: Size, head: int | None = None) -> dict[str, int]:
    """Write the four files, or their first ``head`` rows. Returns how many rows each has."""
    rng = np.random.default_rng(0)
    users, songs = _ids(rng, size.members), _ids(rng, size.titles)
    language, song = _plays(rng, size)
    language = np.append(language, rng.choice(language, size.songs - size.played))
    makers = {
        "train.csv": lambda: _train(rng, size, users, songs, song, language),
        "members.csv": lambda: _members(rng, users),
        "songs.csv": lambda: _songs(rng, songs[: size.songs], language),
        "song_extra_info.csv": lambda: _titles(rng, songs),
    }
    folder.mkdir(parents=True, exist_ok=True)
    return {name: _write(rng, folder / name, make(), head) for name, make in makers.items()}


def _ids(rng: np.random.Generator, count: int) -> Texts:
    """44 characters of base64, with `+`, `/` and a final `=`."""
    letters = np.frombuffer(base64.b64encode(rng.bytes(33 * count)), "S1").reshape(-1, 44).copy()
    letters[:, -1] = b"="
    return pa.array(letters.view("S44").ravel(), size=count).cast(pa.string())


def _shares(weights: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(weights / weights.sum())


def _long_tail(count: int, flat_top: float, exponent: float = 1.25) -> NDArray[np.float64]:
    return _shares((np.arange(count) + flat_top) ** -exponent)


def _plays(rng: np.random.Generator, size: Size) -> tuple[Positions, Positions]:
    """The language of each played song, and the song of each row. Every song has a row."""
    shares = _shares(np.array([rows for rows, _ in LANGUAGES.values()]))
    songs = 2 + rng.multinomial(size.played - 2 * len(shares), _shares(shares**0.8))
    repeats = rng.multinomial(size.rows - size.played, shares)
    plays = [
        1 + rng.multinomial(extra, _long_tail(count, 1 + count / 2000))
        for count, extra in zip(songs, repeats, strict=True)
    ]
    return np.arange(len(songs)).repeat(songs), np.arange(size.played).repeat(np.concatenate(plays))


def _listeners(rng: np.random.Generator, song: Positions, count: int) -> Positions:
    """The user of each row. Activity is skewed, and nearly every pair is distinct."""
    user = rng.choice(count, len(song), p=_shares(rng.lognormal(0.0, 1.0, count)))
    for _ in range(2):
        repeated = pd.Index(song * count + user).duplicated()
        user[repeated] = rng.integers(count, size=repeated.sum())
    user[-count:] = np.arange(count)
    return user


def _some(rng: np.random.Generator, values: list[str], count: int) -> Texts:
    return pa.array(values).take(rng.integers(len(values), size=count))


def _text(numbers: NDArray[Any]) -> Texts:
    return pa.array(numbers).cast(pa.string())


def _names(word: str, number: Positions) -> Texts:
    """One name in 500 starts with an unmatched quote, and one ends with one."""
    before = pa.array(['"', *[""] * 499]).take(number % 500)
    after = pa.array(["", '"', *[""] * 498]).take(number % 500)
    return pc.binary_join_element_wise(before, word, _text(number), after, "")


def _train(
    rng: np.random.Generator,
    size: Size,
    users: Texts,
    songs: Texts,
    song: Positions,
    language: Positions,
) -> dict[str, Texts]:
    click_rate = np.array([rate for _, rate in LANGUAGES.values()])[language[song]]
    screens = ["Local playlist more", "Online playlist more", "Radio", "Album more", ""]
    return {
        "msno": users.take(_listeners(rng, song, size.listeners)),
        "song_id": songs.take(song),
        "source_system_tab": _some(rng, ["my library", "my library", "discover", ""], size.rows),
        "source_screen_name": _some(rng, screens, size.rows),
        "source_type": _some(rng, ["local-library", "online-playlist", "radio", ""], size.rows),
        "target": _text((rng.random(size.rows) < click_rate).astype(np.int8)),
    }


def _members(rng: np.random.Generator, users: Texts) -> dict[str, Texts]:
    count = len(users)
    age = rng.integers(15, 60, count) * (rng.random(count) > 0.58)
    age[:2] = -43, 1051
    return {
        "msno": users,
        "city": pa.array(rng.choice([*CITIES], count, p=_shares(np.array([*CITIES.values()])))),
        "bd": _text(age),
        "gender": _some(rng, ["", "", "", "female", "male"], count),
        "registered_via": _some(rng, ["3", "4", "7", "9"], count),
        "registration_init_time": _some(rng, ["20110820", "20150628", "20161227"], count),
        "expiration_date": _some(rng, ["20170622", "20170920", "20171005"], count),
    }


def _songs(rng: np.random.Generator, songs: Texts, language: Positions) -> dict[str, Texts]:
    count = len(songs)
    genres = [str(400 + genre) for genre in range(GENRES)]
    genres[5:5] = ["", *(f"{genre}|{genres[-1]}" for genre in genres[:20])]
    codes = [*LANGUAGES, *(f"{code}.0" for code in LANGUAGES), ""]
    spelling = language + len(LANGUAGES) * (rng.random(count) < 0.5)
    spelling[rng.random(count) < 1e-4] = len(codes) - 1
    people = rng.integers(count // SONGS_PER_ARTIST, size=(3, count))
    genre = rng.choice(len(genres), count, p=_long_tail(len(genres), 1.0, 1.6))
    return {
        "song_id": songs,
        "song_length": _text(rng.integers(60_000, 400_000, count)),
        "genre_ids": pa.array(genres).take(genre),
        "artist_name": _names("歌手 (Artist) ", people[0]),
        "composer": pc.if_else(rng.random(count) < 0.5, _names("One| Composer ", people[1]), ""),
        "lyricist": pc.if_else(rng.random(count) < 0.15, _names("作詞 ", people[2]), ""),
        "language": pa.array(codes).take(spelling),
    }


def _titles(rng: np.random.Generator, songs: Texts) -> dict[str, Texts]:
    return {
        "song_id": songs,
        "name": _names("我們的歌 Song ", np.arange(len(songs))),
        "isrc": _some(rng, ["TWUM71200043", "USSM11301446", "JPPO01511405", ""], len(songs)),
    }


def _write(
    rng: np.random.Generator, path: Path, columns: dict[str, Texts], head: int | None
) -> int:
    """In random order, and with no quoting, as the published files have none."""
    table = pa.table(columns)
    order = rng.permutation(len(table))[:head]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(",".join(columns) + "\n")
        for start in range(0, len(order), ROWS_AT_ONCE):
            cells = table.take(order[start : start + ROWS_AT_ONCE]).columns
            file.write("\n".join(pc.binary_join_element_wise(*cells, ",").to_pylist()) + "\n")
    return len(order)


def clicks_in(folder: Path) -> int:
    """Counted from the lines themselves, with no CSV parser."""
    with (folder / "train.csv").open("rb") as file:
        return sum(line.endswith(b",1\n") for line in islice(file, 1, None))


def unconfirmed(notes: list[str], rows: dict[str, int], clicks: int) -> list[str]:
    """The counts that a run's notes should give and do not."""
    wanted = [(f"Read {count:,} rows", name) for name, count in rows.items()]
    wanted.append((f" {clicks:,} of {rows['train.csv']:,} rows", "adoptions"))
    return [
        f"{subject}: {count.strip()}"
        for count, subject in wanted
        if not any(count in note and subject in note for note in notes)
    ]


def measure(command: list[str]) -> Cost:
    start, process = time.perf_counter(), subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"The run failed with status {process.returncode}.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


def benchmark(folder: Path, head: int | None, options: list[str]) -> bool:
    data, out = folder / "kkbox", folder / "result"
    # A child's peak memory starts at its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as pool:
        rows = pool.submit(generate, data, Size(), head).result()
    command = [sys.executable, "-m", "recspread", "run", "paper-comparison", "--force"]
    cost = measure([*command, "--set", f"data.path={data}", "--out", str(out), *options])
    notes = json.loads((out / "manifest.json").read_bytes())["notes"]
    lost = unconfirmed(notes, rows, clicks_in(data))
    print(f"\nRows: {sum(rows.values()):,}, {'not confirmed: ' if lost else 'none lost'}", *lost)
    print(f"Wall time: {cost.wall:.0f} s")
    print(f"CPU time: {cost.cpu:.0f} s (target {MOST_SECONDS} s)")
    print(f"Peak memory: {cost.peak_bytes / 1e9:.2f} GB (target {MOST_BYTES / 1e9:.0f} GB)")
    return not lost and min(cost.wall, cost.cpu) <= MOST_SECONDS and cost.peak_bytes <= MOST_BYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--head", type=int, help="keep only the first rows of each file")
    parser.add_argument("--keep", type=Path, help="leave the files and the result in this folder")
    parser.add_argument("options", nargs="*", help="after --, passed to recspread run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        passed = benchmark(arguments.keep or Path(folder), arguments.head, arguments.options)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
