"""What separates a text table's cells, and which of its lines are rows."""

import pytest

from recspread.common.errors import InputError
from recspread.inputs.readers import read_edges

NUMBERED = [["5", "6"], ["6", "7"]]
NAMED = [["a", "b"], ["b", "c"]]


def rows(path):
    return read_edges(path).edges.to_numpy().tolist()


@pytest.mark.parametrize("mark", [" ", ";", "\t"])
@pytest.mark.parametrize("top", ["", "Friends, at school\n", "source|target|weight\n"])
def test_decimal_commas(write, top, mark):
    content = (top + "5|6|0,5\n6|7|1,25\n").replace("|", mark)
    assert rows(write(content)) == [["5", "6", 0.5], ["6", "7", 1.25]]


@pytest.mark.parametrize("mark", [",", " ", ";", "\t"])
@pytest.mark.parametrize("title", ["Friends at school", "My friends, 2024 survey"])
def test_titles_with_spaces_or_commas(write, title, mark):
    assert rows(write(f"{title}\n5{mark}6\n6{mark}7\n")) == NUMBERED


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Friends, school\na b\nb c\n", NAMED),
        ("Lee, Ann;Ray, Bob\nRay, Bob;Cy\n", [["Lee, Ann", "Ray, Bob"], ["Ray, Bob", "Cy"]]),
        ("Ann B Lee,Bob\nCy D Do,Ed\n", [["Ann B Lee", "Bob"], ["Cy D Do", "Ed"]]),
        ("source target weight\na b 1,5\n", [["a", "b", 1.5]]),
        ("source,target\na b 1,5\n", [["a b 1", "5"]]),
    ],
)
def test_marks_within_cells(write, content, expected):
    assert rows(write(content)) == expected


@pytest.mark.parametrize("row", ["a b 1,5", "1,2 3"])
def test_commas_or_spaces(write, row):
    with pytest.raises(InputError, match=f"'{row}', which split in two ways.*separator: space"):
        rows(write(f"{row}\n{row}\n"))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0,1\na,b\nb,c\n", NAMED),
        (",0,1\n0,5,6\n1,6,7\n2,7,8\n", [*NUMBERED, ["7", "8"]]),
        ("V1,V2\n5,6\n6,7\n", NUMBERED),
        ('"","V1","V2"\n"1","a","b"\n"2","b","c"\n', NAMED),
        ('"V1" "V2"\n"1" 5 6\n"2" 6 7\n', NUMBERED),
        ('"from"\t"to"\n"1"\t"a"\t"b"\n"4"\t"b"\t"c"\n', NAMED),
        ("v1,v2\nv2,v3\n", [["v1", "v2"], ["v2", "v3"]]),
    ],
)
def test_headers_from_pandas_and_r(write, content, expected):
    assert rows(write(content)) == expected


def test_0_1_is_an_edge_only_among_such_ids(write):
    assert rows(write("0,1\n0,6\n")) == [["0", "1"], ["0", "6"]]
    with pytest.raises(InputError, match="`skip: 1` or `header: false`"):
        rows(write("0,1\n5,6\n"))


@pytest.mark.parametrize(
    ("content", "expected", "note"),
    [
        ("5 6\n#more edges\n6 7\n", NUMBERED, "Skipped 1 comment line"),
        ("#1,2\n5,6\n#2,3\n6,7\n", NUMBERED, "Skipped 2 comment lines"),
        ("5,6\n#old,new\n6,7\n", NUMBERED, "Skipped 1 comment line"),
        ("#FromNodeId\tToNodeId\n5\t6\n6\t7\n", NUMBERED, "Read 2 edges"),
        ("5,6\n#jazz,6\n", [["5", "6"], ["#jazz", "6"]], "Read 2 edges"),
        ("#jazz ann\n#bop bob\n", [["#jazz", "ann"], ["#bop", "bob"]], "Read 2 edges"),
        ("from,to\n#1,#2\n", [["#1", "#2"]], "Read 1 edge"),
        ('5,6\n"#2",3\n', [["5", "6"], ["#2", "3"]], "Read 2 edges"),
    ],
)
def test_comments_and_hashtags(write, content, expected, note):
    network = read_edges(write(content))
    assert network.edges.to_numpy().tolist() == expected
    assert note in " ".join(network.sentences)
