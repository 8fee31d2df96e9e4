"""A table gives the same result however it was saved, or a message that says why not."""

import bz2
import csv
import gzip
import lzma
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recspread.common.errors import InputError
from recspread.inputs.readers import read_edges
from recspread.scenarios.schema.table_format import TableFormat

CLEAN = "source,target,weight\nJosé,007,0.5\n007,7,1234.5\nNA,null,2\nno,José,1\n"
ROWS = [["José", "007", 0.5], ["007", "7", 1234.5], ["NA", "null", 2], ["no", "José", 1]]
FRAME = pd.DataFrame(ROWS, columns=["source", "target", "weight"])
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

FORMS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "aligned": CLEAN.replace(",", "   ").replace("\n", " \n "),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",007", ', "007"'),
    "null padding": CLEAN.replace("no", "no\0"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "title": "Who knows whom,,\nExported,2024-01-01\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "comments": "% made by hand\n" + CLEAN.replace("NA", '# a "remark, or two\nNA'),
    "header as a comment": "# " + CLEAN,
    "empty rows": CLEAN.replace("NA", "\n  \n,,\nNA") + ",,\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "totals": CLEAN + "Total,,1238\n",
    "joined files": CLEAN.replace("NA", "source,target,weight\nNA"),
    "other names": CLEAN.replace("source,target,weight", "From ID,TO,Strength"),
    "unknown names": CLEAN.replace("source,target", "who,whom"),
    "pandas index": FRAME.to_csv(),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "reordered": FRAME[["weight", "target", "source"]].to_csv(index=False),
}


def rows(source, **options):
    return read_edges(source, **options).edges.to_numpy().tolist()


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_agree(write, form):
    assert rows(write(FORMS[form])) == ROWS


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compressed(write, suffix, module):
    assert rows(write(module.compress(CLEAN.encode()), f"edges.csv.{suffix}")) == ROWS


def test_zip_holds_one_file(tmp_path):
    path = tmp_path / "edges.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("edges.csv", CLEAN)
        archive.writestr("__MACOSX/._edges.csv", "")
    assert rows(path) == ROWS
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.csv", CLEAN)
    with pytest.raises(InputError, match="holds 2 files"):
        rows(path)


def test_spreadsheet_with_a_cover_sheet_and_a_margin(tmp_path):
    with pd.ExcelWriter(tmp_path / "edges.xlsx") as book:
        pd.DataFrame({"About": ["Made by hand"]}).to_excel(book, sheet_name="Cover", index=False)
        frame = FRAME.assign(target=["007", 7, "null", "José"])
        frame.to_excel(book, sheet_name="Ties", index=False, startrow=2, startcol=1)
    assert rows(tmp_path / "edges.xlsx") == ROWS


def test_typed_ids_become_decimal_text(tmp_path):
    frame = pd.DataFrame({"source": [2**62 + 1, 2**62], "target": [1.0, 20.0]})
    frame.to_parquet(tmp_path / "edges.parquet")
    expected = [[str(2**62 + 1), "1"], [str(2**62), "20"]]
    assert rows(frame) == rows(frame.astype("category")) == expected
    assert rows(tmp_path / "edges.parquet") == expected
    with pytest.raises(InputError, match="long ids merge"):
        rows(frame.astype(float))


def test_stray_quotes_lose_no_row(write):
    network = read_edges(write('source,target\na,"b\nc,d\ne,f"\n"Al" Y,g\n'))
    assert network.edges.to_numpy().tolist() == [
        ["a", '"b'],
        ["c", "d"],
        ["e", 'f"'],
        ['"Al" Y', "g"],
    ]


def test_cells_may_run_over_several_lines(write):
    content = "source,target\n" + "a,b\n" * 20 + '"two\nlines",é\n' * 20 + "\n" * 200
    assert rows(write(content)) == [["a", "b"]] * 20 + [["two\nlines", "é"]] * 20
    with pytest.raises(InputError, match="row 242: 'target' is empty"):
        rows(write(content + "c\n"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "no rows of data"),
        ("a.csv", "source,target\n", "no rows of data"),
        ("a.csv", "source,target\na,b\n\nc,d,e\n", "line 4 has 3 cells"),
        ("a.csv", "source,target,source\na,b,c\n", "two columns called 'source'"),
        ("a.csv", 'source,target,weight\na,b,"1,234"\n', "line 2.*thousands or decimals"),
        ("a.csv", "source;target;weight\na;b;0.5\nb;c;0,5\n", "line 3.*one decimal mark"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not plain text"),
        ("a.gz", gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
        ("a.zip", CLEAN, "cannot be read"),
        ("a.xlsx", CLEAN, "not a spreadsheet"),
        ("a.parquet", CLEAN, "not a Parquet file"),
    ],
)
def test_refusals_name_the_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_edges(write(content, name))


def test_missing_file_names_the_key(tmp_path):
    with pytest.raises(InputError, match=r"does not exist. Check network\.file"):
        read_edges(tmp_path / "absent.csv")


IDS = st.sampled_from(["007", "7", "7.0", "NA", "null", "no", "+a/b=", "1e3", "#tag"]) | st.text(
    "ab01é歌,;|'\" .-", min_size=1, max_size=6
).filter(lambda name: name == name.strip() and name.strip(',;|" '))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    edges=st.lists(st.tuples(IDS, IDS, st.integers(0, 10**6).map(lambda n: n / 16)), min_size=1),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_round_trip(tmp_path_factory, edges, separator, quoting, encoding):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.writer(file, delimiter=separator, quoting=quoting)
        writer.writerow(["source", "target", "weight"])
        writer.writerows((source, target, f"{weight:.4f}") for source, target, weight in edges)
    as_written = TableFormat(ids="text", missing=[])
    assert rows(path, form=as_written) == [list(edge) for edge in edges]


@pytest.mark.parametrize("name", ["---1lKK3aKOu", "+--x", "---"])
def test_an_id_that_starts_with_dashes_is_no_drawn_line(write, name):
    file = read_edges(write(f"source,target\nann,bo\n{name},bo\nbo,cy\n"))
    assert file.edges["source"].tolist() == ["ann", name, "bo"]


def test_a_no_break_space_makes_no_second_id(write):
    file = read_edges(write("source,target\nann,Bo Li\nBo\xa0Li,cy\n"))
    assert file.edges.to_numpy().tolist() == [["ann", "Bo Li"], ["Bo Li", "cy"]]
    assert any("No-break spaces" in note for note in file.sentences)


def test_times_that_may_be_a_spreadsheets_day_numbers_are_asked_about(write):
    path = write("source,target,time\na,b,45304.5\n")
    with pytest.raises(InputError, match="`dates: spreadsheet` or `dates: numbers`"):
        rows(path)
    assert rows(path, form=TableFormat(dates="numbers"))[0][2] == 45304.5
    assert rows(path, form=TableFormat(dates="spreadsheet"))[0][2] == pd.Timestamp(
        "2024-01-13 12:00"
    )


@pytest.mark.parametrize("spelt", ["1305.0", "1305,0", "1,305", "1 305", "1.305E+03"])
def test_among_whole_numbers_a_respelt_id_is_its_number(write, spelt):
    path = write(f"source;target\n007;{spelt}\n{spelt};22\n")
    assert rows(path) == [["007", "1305"], ["1305", "22"]]
    assert any("`ids: text` keeps them" in note for note in read_edges(path).sentences)
    assert rows(path, form=TableFormat(ids="text")) == [["007", spelt], [spelt, "22"]]


@pytest.mark.parametrize("other", ["1.1", "bob", "1.5e+00"])
def test_among_other_ids_it_is_kept_as_written(write, other):
    assert rows(write(f"source,target\n1.0,{other}\n")) == [["1.0", other]]


def test_declared_users_are_spelt_as_their_edges(write):
    network = read_edges(write("1.0 2.0\n2.0\n3.0\n", "friends.adjlist"))
    assert network.edges.to_numpy().tolist() == [["1", "2"]]
    assert network.users.index.tolist() == ["1", "2", "3"]
