"""A random network, saved in a random ordinary form, comes back as it was or is refused."""

import csv
import io
import random

import pandas as pd
import pytest

from recspread.common.errors import InputError
from recspread.inputs.readers import read_edges

NAMES = ["ann", "Bo Li", "José", "Lee, Cy", "007", "O'Neil", "歌手", "x_1", "no", "dee@example.org"]
HEADERS = [
    ("source", "target", "weight", "time"),
    ("From", "To", "Strength", "Date"),
    ("SOURCE ID", "TARGET ID", "Weight (kg)", "Timestamp (UTC)"),
    ("user_1", "user_2", "edge weight", "created_at"),
    None,
]
DATES = [
    "%Y-%m-%d",
    "%Y-%m-%dT%H:%M:%SZ",
    "%d %b %Y",
    "%d.%m.%Y",
    "%m/%d/%Y",
    "%Y%m%d",
    "%B %d, %Y",
]


def random_edges(chance):
    ids = chance.choice([NAMES, [*map(str, range(30))], [*map(str, range(9_000, 9_900, 7))]])
    days = pd.date_range("2024-01-01", periods=300)
    return [
        [*chance.sample(ids, 2), chance.randint(1, 400) / 4, chance.choice(days)]
        for _ in range(chance.randint(3, 40))
    ]


def saved(edges, chance):
    """Give the bytes of a file, and how many of the four columns it has."""
    width, separator = chance.randint(2, 4), chance.choice(",,;\t| ")
    decimal = chance.choice(".,") if separator in ";\t" else "."
    dates, header = chance.choice(DATES), chance.choice(HEADERS)
    rows = [[a, b, f"{w:g}".replace(".", decimal), day.strftime(dates)] for a, b, w, day in edges]
    rows = [row[:width] for row in ([header, *rows] if header else rows)]
    if header and chance.random() < 0.3:
        order = chance.sample(range(width), width)
        rows = [[row[at] for at in order] for row in rows]
    elif header and chance.random() < 0.3:
        rows = [[at - 1 if at else "", *row] for at, row in enumerate(rows)]
    elif header and width == 3 and chance.random() < 0.5:
        rows.append(["Total", "", f"{sum(edge[2] for edge in edges):g}".replace(".", decimal)])
    if chance.random() < 0.3:
        rows.insert(chance.randrange(len(rows)), chance.choice([[], [""] * width]))
    if header and chance.random() < 0.3:
        rows = [[chance.choice(["Friends", "Wave 2", "Ties, spring 2024"])], [], *rows]

    text = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    quoting = csv.QUOTE_ALL if separator == " " and any("" in row for row in rows) else quoting
    ending = chance.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])), width


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_the_same_network_or_a_refusal(write, seed):
    chance, refusals = random.Random(seed), []
    for _ in range(150):
        edges = random_edges(chance)
        content, width = saved(edges, chance)
        try:
            read = read_edges(write(content)).edges.to_numpy().tolist()
        except InputError as refusal:
            refusals.append(str(refusal))
        else:
            assert read == [edge[:width] for edge in edges], content
    assert len(refusals) <= 8, refusals
