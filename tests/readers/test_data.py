"""Interaction tables, attribute tables and seed files."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recspread.engine.errors import InputError
from recspread.scenarios.readers import read_data, read_seeds

from support import adoptions

ITEMS = 'Item ID,Title,Genre,Year,Price\na,Blue,jazz|bop,1958.0,9.5\nb,"Hi, you",jazz,,7\n'


def log(column, values):
    return f"user,item,{column}\n" + "".join(f"u{value},a,{value}\n" for value in values.split())


@pytest.mark.parametrize(
    ("column", "values", "min_rating", "adopted"),
    [
        ("rating", "1 2 3 4 5", None, "4 5"),
        ("rating", "0.5 3 3.5", None, "3.5"),
        ("rating", "4 5", None, "4 5"),
        ("rating", "1 5 6 10", None, "6 10"),
        ("rating", "-2 0 1", None, "1"),
        ("rating", "NA 5", None, "5"),
        ("clicked", "0 1", None, "1"),
        ("liked", "TRUE false", None, "TRUE"),
        ("Plays", "0 1 900", None, "1 900"),
        ("rating", "20 70 90", 70, "70 90"),
        ("remark", "x y", None, "x y"),
    ],
)
def test_what_counts_as_an_adoption(write, column, values, min_rating, adopted):
    data = read_data(write(log(column, values)), min_rating=min_rating)
    assert adoptions(data)["user"].tolist() == [f"u{value}" for value in adopted.split()]
    assert data.users.index.tolist() == [f"u{value}" for value in values.split()]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (log("rating", "20 70"), {}, "a rating or a count. Set data.min_rating"),
        (log("rating", "1 2"), {}, "nobody has adopted"),
        (log("rating", "5 good"), {}, "line 3: 'rating' holds 'good'"),
        (log("remark", "x"), {"min_rating": 3}, "no ratings were found"),
        (log("rating", "5"), {"features": ["genre"]}, "data.features"),
        ("user,thing,other\n1,2,3\n", {}, "find the item. Set data.columns"),
        ("1,2,3,4\n", {}, "four columns"),
    ],
)
def test_refusals(write, content, options, message):
    with pytest.raises(InputError, match=message):
        read_data(write(content), **options)


@pytest.mark.parametrize(
    "content", ["1 a\n", "1 a 5\n2 b 1\n", "1 a 881250949\n", "1 a 4 881250949\n"]
)
def test_logs_with_no_header(write, content):
    assert adoptions(read_data(write(content))).to_numpy().tolist() == [["1", "a"]]


def test_attributes_and_features(write):
    users = pd.DataFrame({"City": ["NA", None]}, index=["ann", "bob"])
    files = [write("user,item\nann,a\nann,c\n"), write(ITEMS, "items.csv")]
    data = read_data(files[0], users=users, items=files[1])
    assert data.files == files
    assert data.users["city"].fillna("-").to_dict() == {"ann": "NA", "bob": "-"}
    assert data.items["name"].fillna("-").to_dict() == {"a": "Blue", "b": "Hi, you", "c": "-"}
    assert data.features.to_numpy().tolist() == [
        ["a", "genre=bop", 1],
        ["a", "genre=jazz", 1],
        ["a", "year=1958", 1],
        ["b", "genre=jazz", 1],
    ]


def test_items_alone_with_chosen_features(write):
    data = read_data(None, items=write(ITEMS), features=["Price"])
    assert adoptions(data).empty
    assert data.features["feature"].tolist() == ["price=9.5", "price=7"]


def test_one_row_for_each_user(write):
    assert len(read_data(None, users=write("id,role\n1,user\n1,user\n")).users) == 1
    with pytest.raises(InputError, match=r"line 3.*one row for each user"):
        read_data(None, users=write("id,city\n1,Oslo\n1,Rome\n"))


def test_attributes_that_match_nobody(write):
    with pytest.raises(InputError, match="describes none of the log's users"):
        read_data(write("user,item\n007,a\n"), users=write("user,city\n7,Oslo\n", "users.csv"))


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    st.lists(
        st.tuples(*[st.sampled_from(["007", "7", "NA", "null", "no"])] * 2, st.integers(1, 5))
    ).flatmap(lambda rows: st.permutations([*rows, ("7", "no", 5)]))
)
def test_round_trip_in_any_order(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip-log.csv"
    pd.DataFrame(rows, columns=["userId", "itemId", "rating"]).to_csv(path, index=False)
    data = read_data(path)
    expected = {(user, item) for user, item, rating in rows if rating > 3}
    assert sorted(map(tuple, adoptions(data).to_numpy())) == sorted(expected)
    assert sorted(data.items.index) == sorted({item for _, item, _ in rows})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("007\n7\n", {"user": ["007", "7"]}),
        ("User\nAnn Lee\nBob Ray\n", {"user": ["Ann Lee", "Bob Ray"]}),
        ("a,ann\n", {"item": ["a"], "user": ["ann"]}),
        ("user,item\nann,a\n", {"item": ["a"], "user": ["ann"]}),
        (
            "user;time\nann;1,5\nbob;36 hours\ncy;\n",
            {"user": ["ann", "bob", "cy"], "time": ["1.5", "36 hours", "0"]},
        ),
    ],
)
def test_seeds(write, content, expected):
    assert read_seeds(write(content)).seeds.to_dict("list") == expected


@pytest.mark.parametrize("time", ["-1", "soon", "2024-01-31"])
def test_seed_times_count_from_the_start(write, time):
    with pytest.raises(InputError, match=r"line 2.*time since the start"):
        read_seeds(write(f"item,user,time\na,ann,{time}\n"))
