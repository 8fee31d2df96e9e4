"""Interaction tables, attribute tables and seed files."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recspread.common.errors import InputError
from recspread.inputs.readers import read_data, read_seeds
from recspread.inputs.readers.numbers import numbers_in
from recspread.scenarios.schema.table_format import TableFormat
from recspread.scenarios.schema.values import TableFile

from support import adoptions, edges, run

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


def test_rs_row_names_are_no_attribute(write):
    users = read_data(None, users=write('"who" "age"\n"1" 7 30\n"2" 5 40\n')).users
    assert users.to_dict() == {"age": {"7": "30", "5": "40"}}


def test_attributes_that_match_nobody(write):
    with pytest.raises(InputError, match="describes no user of data"):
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
    data = read_data(path, form=TableFormat(ids="text", missing=[]))
    expected = {(user, item) for user, item, rating in rows if rating > 3}
    assert sorted(map(tuple, adoptions(data).to_numpy())) == sorted(expected)
    assert sorted(data.items.index) == sorted({item for _, item, _ in rows})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("007\n7\n", {"user": ["007", "7"]}),
        ("User\nAnn Lee\nBob Ray\n", {"user": ["Ann Lee", "Bob Ray"]}),
        ("user\n#REF!\n7\n", {"user": ["#REF!", "7"]}),
        ("Ann Lee\nbob\ncy\n", {"user": ["Ann Lee", "bob", "cy"]}),
        ("Ann Lee\nBob\nCy Do\n", {"user": ["Ann Lee", "Bob", "Cy Do"]}),
        ("song1 ann\nsong2 bob\n", {"item": ["song1", "song2"], "user": ["ann", "bob"]}),
        ("a,ann\n", {"item": ["a"], "user": ["ann"]}),
        ("user,item\nann,a\n", {"item": ["a"], "user": ["ann"]}),
        (
            "user;time\nann;1,5\nbob;36 hours\ncy;\n",
            {"user": ["ann", "bob", "cy"], "time": ["1.5", "36 hours", "-"]},
        ),
        ("User ID\n1\n2\n", {"user": ["1", "2"]}),
        ("User ID\nAnn Lee\nBob Ray\n", {"user": ["Ann Lee", "Bob Ray"]}),
        ("Seeds for May\n\nUser ID\nAnn Lee\nBob Ray\n", {"user": ["Ann Lee", "Bob Ray"]}),
        ("Song\nitem;user\na;ann\n", {"item": ["a"], "user": ["ann"]}),
        ("Toy Story,17\nUp,18\n", {"item": ["Toy Story", "Up"], "user": ["17", "18"]}),
        ('user\n"#jazz"\n#remark\nann\n', {"user": ["#jazz", "ann"]}),
    ],
)
def test_seeds(write, content, expected):
    assert read_seeds(write(content)).seeds.fillna("-").to_dict("list") == expected


@pytest.mark.parametrize("names", [["Ann Lee"], ["Ann Lee", "Bob Ray"], ["Cy", "Ann Lee"]])
def test_full_names_may_be_items_and_users(write, names):
    path = write("\n".join(names))
    with pytest.raises(InputError, match=r'two ways.*separator: ","'):
        read_seeds(path)
    assert read_seeds(TableFile(file=path, separator=",")).seeds["user"].tolist() == names


@pytest.mark.parametrize("time", ["-1", "soon", "2024-01-31"])
def test_seed_times_count_from_the_start(write, time):
    with pytest.raises(InputError, match=r"line 2.*time since the start"):
        read_seeds(write(f"item,user,time\na,ann,{time}\n"))


@pytest.mark.parametrize(
    ("times", "expected"),
    [([""], 2), (["NA"], 2), (["5", "72 hours", "4"], 3), (["4", ""], 2)],
)
def test_a_seed_is_shown_once_at_its_earliest_time_or_the_launch(write, times, expected):
    path = write("item,user,time\n" + "".join(f"x,a,{time}\n" for time in times))
    result = run(time={"horizon": 6}, items=[{"id": "x", "launch": 2}], seeding={"file": path})
    assert result.seeds[["user", "time"]].to_numpy().tolist() == [["a", expected]]
    assert any("repeated a seed" in note for note in read_seeds(path).sentences) == (len(times) > 1)


@pytest.mark.parametrize(
    ("first", "second", "order", "days"),
    [
        ("1970-01-02 12:00", "1970-02-01", None, [1.5, 31]),
        ("02/01/1970", "01/02/1970", "day_first", [1, 31]),
        ("02/01/1970", "01/02/1970", "month_first", [31, 1]),
        ("864000000", "864043200", None, [10_000, 10_000.5]),
        ("45304,5", "45306", None, [19_735.5, 19_737]),
        ("45304,5", "45306", "numbers", [45_304.5, 45_306]),
        ("1,5", "", None, [1.5, float("nan")]),
    ],
)
def test_a_log_keeps_its_ratings_and_its_times_in_days(write, first, second, order, days):
    path = write(f"user;item;rating;date\na;x;4,5;{first}\nb;x;2;{second}\nc;x;;{first}\n")
    data = read_data(path, form=TableFormat(dates=order))
    assert data.pairs[["rating", "adopted"]].to_numpy().tolist() == [[4.5, True], [2, False]]
    assert data.pairs["time"].tolist() == pytest.approx(days, nan_ok=True)
    assert data.users.index.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("order", [None, "day_first"])
def test_unclear_dates_are_left_out_until_the_scenario_settles_them(write, order):
    data = {"path": write("user,item,date\nb,x,01/02/2024\nb,y,02/03/2024\n"), "dates": order}
    notes = " ".join(run(data=data).manifest["notes"])
    assert ("`dates: day_first` or `dates: month_first`" in notes) == (order is None)


@pytest.mark.parametrize(
    ("last", "footer", "users"),
    [
        ("Total;;9,5", None, "a b"),
        ("Total;203;9,5", None, "a b"),
        ("Total;101;4", 0, "a b Total"),
        ("Total;101;4", 1, "a b"),
    ],
)
def test_a_row_of_totals_lacks_an_id_or_adds_up(write, last, footer, users):
    path = write(f"user;item;rating\na;101;4,5\nb;102;5\n{last}\n")
    data = read_data(path, form=TableFormat(footer=footer))
    assert data.users.index.tolist() == users.split()


@pytest.mark.parametrize(("separator", "quote"), [(";", ""), ("\t", ""), (" ", ""), (",", '"')])
def test_decimal_commas_in_user_attributes(write, separator, quote):
    def seen(text):
        model = {"beta0": 0.5, "receptiveness": {"by": "user.keen"}}
        data = {"users": write(text)}
        return run(replicates=50, seed=1, network=edges("a-b a-c"), data=data, model=model).curves

    saved = "user|keen\na|'1,0'\nb|'0,25'\nc|'1,5'\n".replace("|", separator).replace("'", quote)
    pd.testing.assert_frame_equal(seen(saved), seen("user,keen\na,1\nb,0.25\nc,1.5\n"))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [("9,5 7", [9.5, 7]), ("1.200,5 950", [1200.5, 950]), ("0.125 NA", [0.125, float("nan")])],
)
def test_decimal_commas_in_item_attributes(write, cells, numbers):
    data = read_data(None, items=write("item;price\na;{}\nb;{}\n".format(*cells.split())))
    prices = numbers_in(data.items["price"], "item.price")
    assert prices.tolist() == pytest.approx(numbers, nan_ok=True)
    assert not data.warnings


@pytest.mark.parametrize(
    ("cell", "message"), [("1,250", "thousands or decimals"), ("very", "'very': give `values`")]
)
def test_attributes_that_are_not_clearly_numbers(write, cell, message):
    model = {"beta0": 0.5, "receptiveness": {"by": "user.keen"}}
    with pytest.raises(InputError, match=message):
        run(data={"users": write(f"user;keen\na;1\nb;{cell}\n")}, model=model)


def test_attributes_between_semicolons(write):
    data = read_data(None, users=write("user;class;income\na;3,0;1.200\nb;4;950\n"))
    assert data.users["class"].tolist() == ["3", "4"]
    (warning,) = data.warnings
    assert "'1.200' under 'income'" in warning
