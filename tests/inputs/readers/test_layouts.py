"""Small folders in the published layouts."""

import pytest

from recspread.common.errors import InputError
from recspread.inputs.readers import read_data

from support import adoptions

TRAIN = (
    "msno,song_id,source_system_tab,source_screen_name,source_type,target\n"
    "+u/1=,s1,explore,,radio,1\n+u/1=,s2,,,,0\nu2,s3,,,,1\nu2,s4,,,,1\nu2,s5,,,,0\n"
)
SONGS = "song_id,song_length,genre_ids,artist_name,composer,lyricist,language\n"
RAW = 's1,1,465|9,"Al,,,3.0\ns2,1,,Bo 12",,,-1.0\ns3,1,9,Cy,"Di,Ed",\ns9,1,9,Fi,,,52\n'
QUOTED = 's1,1,465|9,"""Al",,,3\ns2,1,,"Bo 12""",,,-1\ns3,1,9,Cy,"""Di","Ed""",\ns9,1,9,Fi,,,52\n'


@pytest.fixture
def read(write, tmp_path):
    def read(files, **options):
        for name, content in files.items():
            write(content, name)
        return read_data(tmp_path, **options)

    return read


def described(table):
    return dict(zip(table.index, table.fillna("-").to_numpy().tolist(), strict=True))


def features(data, item):
    return data.features.set_index("feature").query("item == @item")["weight"].to_dict()


@pytest.mark.parametrize("songs", [RAW, QUOTED])
def test_kkbox(read, songs):
    data = read(
        {
            "train.csv": TRAIN,
            "songs.csv": SONGS + songs,
            "members.csv": "msno,city,bd,gender\n+u/1=,13,0,\nu3,1,-43,male\n",
            "song_extra_info.csv": 'song_id,name,isrc\ns1,"我們,\ns2,Two,TW1\n',
        }
    )
    assert adoptions(data)["item"].tolist() == ["s1", "s3", "s4"]
    assert described(data.users) == {"+u/1=": ["13", "-"], "u2": ["-", "-"], "u3": ["1", "male"]}
    assert described(data.items[["language", "genre", "artist", "name"]]) == {
        "s1": ["3", "465", '"Al', '"我們'],
        "s2": ["-1", "-", 'Bo 12"', "Two"],
        "s3": ["-", "9", "Cy", "-"],
        "s4": ["-"] * 4,
        "s5": ["-"] * 4,
    }
    assert set(features(data, "s1")) == {"genre=465", "genre=9", 'artist="Al', "language=3"}
    assert "Left out 1 row about unplayed songs in songs.csv." in data.sentences
    assert len(data.files) == 4


@pytest.mark.parametrize("extra", [{}, {"songs.csv": SONGS + "s9,1,9,Fi,,,52\n"}])
def test_partial_kkbox(read, extra):
    data = read({"train.csv": TRAIN} | extra)
    assert (len(adoptions(data)), len(data.items), len(data.features)) == (3, 5, 0)


@pytest.mark.parametrize("step", [1, -1])
def test_lastfm_genre_ties_ignore_row_order(read, step):
    tagged = ["1\t5\t1\n", "2\t5\t1\n", "1\t5\t2\n", "2\t5\t2\n", "1\t5\t3\n", "1\t99\t1\n"]
    data = read(
        {
            "user_artists.dat": "userID\tartistID\tweight\n1\t5\t900\n",
            "artists.dat": "id\tname\turl\n5\tThe Five\tx\n",
            "tags.dat": "tagID\ttagValue\n1\trock\n2\tpop\n3\tblues\n",
            "user_taggedartists.dat": "userID\tartistID\ttagID\n" + "".join(tagged[::step]),
        }
    )
    assert described(data.items) == {"5": ["The Five", "pop"]}
    assert features(data, "5") == {"tag=rock": 2, "tag=pop": 2, "tag=blues": 1}


MOVIELENS = {
    "100K": {
        "u.data": "1\t7\t5\t881250949\n2\t7\t3\t881250950\n",
        "u.user": "1|24|M|technician|85711\n2|53|F|other|94043\n",
        "u.item": "7|Toys, The (1995)|01-Jan-1995||http://x/y?Toys|0|0|0|1|0|1" + "|0" * 13 + "\n",
    },
    "1M": {
        "ratings.dat": "1::7::5::978300760\n2::7::3::978300761\n",
        "users.dat": "1::M::25::10::48067\n2::F::56::16::70072\n",
        "movies.dat": "7::Toys, The (1995)::Animation|Comedy\n",
    },
    "latest": {
        "ratings.csv": "userId,movieId,rating,timestamp\n1,7,4.5,964982703\n2,7,3.0,964982704\n",
        "movies.csv": 'movieId,title,genres\n7,"Toys, The (1995)",Animation|Comedy\n',
    },
}


@pytest.mark.parametrize("edition", MOVIELENS)
def test_movielens(read, edition):
    data = read(MOVIELENS[edition])
    assert adoptions(data).to_numpy().tolist() == [["1", "7"]]
    assert described(data.items) == {"7": ["Toys, The (1995)", "Animation"]}
    assert features(data, "7") == {"genre=Animation": 1, "genre=Comedy": 1}
    if edition != "latest":
        assert data.users["gender"].to_dict() == {"1": "M", "2": "F"}


def test_recbole(read):
    data = read(
        {
            "ml.inter": "user_id:token\titem_id:token\trating:float\n1\t7\t5\n",
            "ml.user": "user_id:token\tage:token\n1\t24\n",
            "ml.item": "item_id:token\tmovie_title:token_seq\tclass:token_seq\n7\tToy Box\tA B\n",
        }
    )
    assert data.users["age"].to_dict() == {"1": "24"}
    assert data.items["name"].to_dict() == {"7": "Toy Box"}
    assert features(data, "7") == {"class=A": 1, "class=B": 1}


def test_unknown_folder_lists_its_files(read):
    with pytest.raises(InputError, match=r"'book\.dat'.*Name the table"):
        read({"book.dat": "1 2 3\n"})
