"""Spreadsheets as people keep them."""

import datetime as dt

import openpyxl
import pandas as pd
import pytest

import recspread
from recspread import InputError
from recspread.inputs.readers import read_data, read_edges

FRIENDS = [("User", "Friend"), ("José", "Zoë"), ("Zoë", "Ann"), ("Ann", "Bo"), ("Bo", "José")]
PLAYS = [
    ("José", "Déjà Vu", dt.datetime(2026, 3, 2, 9, 30)),
    ("Zoë", "Déjà Vu", dt.datetime(2026, 3, 4, 18)),
    ("Zoë", "Total", dt.datetime(2026, 3, 5, 7, 15)),
    ("Ann", 1999, dt.datetime(2026, 4, 1)),
]
HEADER = ("User", "Track", "Played at")
CLEAN = pd.DataFrame(PLAYS, columns=["user", "item", "time"])


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(path := tmp_path / "book.xlsx")
        return path

    return save


def log_of(source):
    return read_data(source).pairs.astype({"user": "str", "item": "str"}).reset_index(drop=True)


def ties(source):
    return [*map(tuple, read_edges(source).edges.to_numpy())]


@pytest.mark.parametrize(
    "rows",
    [
        [("Play log",), (), HEADER, *PLAYS],
        [HEADER, *PLAYS, ("Total", 4)],
        [HEADER, *PLAYS[:3], ("March total", 3), PLAYS[3], ("Grand Total", 4)],
        [("User name", "Song name", "Date played"), *PLAYS],
        [("User", "Artist", "Track", "Date"), *((u, "Abba", i, t) for u, i, t in PLAYS)],
        [("User", "Track", "Date", "Time"), *((u, i, t.date(), t.time()) for u, i, t in PLAYS)],
    ],
    ids=["title", "totals", "subtotals", "names", "artist", "date and time"],
)
def test_a_play_log_is_read_like_the_clean_one(book, rows):
    pd.testing.assert_frame_equal(log_of(book(Plays=rows)), log_of(CLEAN))


def test_a_count_below_a_friend_list_is_no_friendship(book):
    assert ties(book(Friends=[*FRIENDS, ("Total", 4)])) == FRIENDS[1:]


def test_each_key_finds_its_own_sheet(book):
    path = book(About=[("Made by", "Ann"), ("For", "Bo")], Plays=[HEADER, *PLAYS], Friends=FRIENDS)
    assert ties(path) == FRIENDS[1:]
    pd.testing.assert_frame_equal(log_of(path), log_of(CLEAN))


def test_of_two_like_sheets_one_must_be_named(book):
    path = book(March=[HEADER, *PLAYS[:3]], April=[HEADER, PLAYS[3]])
    with pytest.raises(InputError, match=r"'March', 'April'.*book\.xlsx#March"):
        read_data(path)
    april = read_data(path.with_name("book.xlsx#April"))
    assert (april.pairs["user"].tolist(), april.files) == (["Ann"], [path])
    with pytest.raises(InputError, match="Did you mean 'April'"):
        read_data(path.with_name("book.xlsx#Apri"))


def test_items_under_an_unknown_name_are_not_pooled(book):
    path = book(Friends=FRIENDS, Plays=[("User", "Tune", "Date"), *PLAYS])
    with pytest.raises(InputError, match=r"log\.columns: \{item: Tune\}"):
        recspread.cascades({"network": path}, log=path)
    named = {"network": path, "log": {"file": path, "columns": {"item": "Tune"}}}
    assert len(recspread.cascades(named).manifest["items"]) == 3


def test_the_hint_names_a_column_of_the_file(book):
    path = book(Friends=FRIENDS, Plays=[("User", "Track", "Heard"), *PLAYS])
    with pytest.raises(InputError, match=r"\{time: Heard\}"):
        recspread.cascades({"network": path}, log=f"{path}#Plays")


def test_a_sheets_title_tells_attributes_from_a_log(book):
    path = book(Plays=[HEADER, *PLAYS], Users=[("User", "City"), ("Ann", "Oslo")])
    assert read_data(path, users=path).users["city"].dropna().to_dict() == {"Ann": "Oslo"}


def test_titles_that_end_in_total_stay(write):
    log = write("song,user,rating\nAmor Total,u2,\nb,u1,4\nc,u1,5\nAmor Total,u3,4\n")
    items = write("song,genre,year\nb,pop,1990\nEclipse Total,,1995\nc,pop,1991\nSum,,2\n", "i.csv")
    data = read_data(log, items=items)
    assert set(data.items.index) == {"Amor Total", "Eclipse Total", "Sum", "b", "c"}
    assert (len(data.users), data.warnings) == (3, [])


def test_a_total_that_does_not_add_up_is_asked_about(book):
    with pytest.raises(InputError, match=r"'Total, 77'.*`footer: 1` or `footer: 0`"):
        read_data(book(Plays=[HEADER, *PLAYS, ("Total", 77)]))


@pytest.mark.parametrize("header", ["user_id,artist_id,product", "user,artist,tracks"])
def test_an_artist_gives_way_only_to_a_song(write, header):
    assert read_data(write(f"{header}\nann,abba,12\n")).items.index.tolist() == ["abba"]


def test_a_time_that_is_a_length_gives_way_to_the_date(book):
    rows = [("User", "Track", "Date", "Time"), *((*play, 3.5) for play in PLAYS)]
    pd.testing.assert_frame_equal(log_of(book(Plays=rows)), log_of(CLEAN))
