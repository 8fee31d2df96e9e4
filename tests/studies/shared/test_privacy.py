"""The page and its figures name no user unless asked to, and no folder at all."""

import html
import re
import shutil
from base64 import b64decode
from dataclasses import replace
from urllib.parse import unquote

import networkx as nx
import pandas as pd
import pytest

import recspread
from recspread.common.errors import InputError
from recspread.studies.shared.privacy.cleaning import fit_to_send

from support import ROOT, generated, run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

USERS = 12
KINDS = {
    "e-mail": ("zq{}@example.org".format, r"zq\d|example\.org"),
    "number": (lambda at: str(7700123400 + at), "77001234"),
}
PRIVATE = "Quillfeather|private folder|branch-"


def everything_in(folder):
    """The page with its scripts and its embedded figures, and the SVG files."""
    page = (folder / "report.html").read_text("utf-8")
    page = unquote(re.sub('<script class="library">.*?</script>', "", page, flags=re.DOTALL))
    embedded = [
        b64decode(data).decode()
        for data in re.findall('src="data:image/svg.xml;base64,([^"]*)', page)
    ]
    files = [path.read_text("utf-8") for path in folder.glob("figures/*.svg")]
    page = " ".join(html.unescape(re.sub('src="data:image/svg.xml;base64,[^"]*', "", page)).split())
    return "\n".join([page, *embedded, *files])


def sent(result, folder, **settings):
    folder.mkdir(exist_ok=True)
    result.presenter.write_page(replace(result, scenario=result.scenario | settings), folder)
    return everything_in(folder)


def all_of(result):
    """Everything that any section could read, now or later."""
    tables = [table.to_csv() for table in result.tables.values()]
    network = result.network
    parts = [] if network is None else [list(network.users), network.attributes.to_csv()]
    return repr([result.manifest, result.scenario, tables, parts])


class Project:
    """Files about 12 users, and about strangers who make the notes quote examples."""

    def __init__(self, folder, kind):
        self.folder, (self.id, pattern) = folder, KINDS[kind]
        self.secrets = re.compile(f"{pattern}|{PRIVATE}")
        self.users = users = [self.id(at) for at in range(USERS)]
        links = [(users[at], users[(at + step) % USERS]) for at in range(USERS) for step in (1, 3)]
        for branch in "branch-a", "branch-b":
            (folder / branch).mkdir()
            self.write(f"{branch}/friends.csv", "source,target", links)
        people = [
            (user, f"Quillfeather {at}", "Paris" if at % 2 else "Rome", users[at % 2])
            for at, user in enumerate(users[:-1])
        ]
        self.write("users.csv", "user,name,city,inviter", people)
        plays = [
            (u, f"song {(at + n * n) % 9}", "x") for at, u in enumerate(users) for n in range(4)
        ]
        self.write("plays.csv", "user,item,device", plays)
        log = [
            (f"song {item}", self.id((item + at) % (USERS + 3)), 0.3 * at + 0.01 * item)
            for item in range(8)
            for at in range(9)
        ]
        self.write("log.csv", "item,user,time", log)

    def write(self, name, header, rows):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (self.folder / name).write_text("\n".join(lines) + "\n")

    def scenario(self, **changes):
        users = self.users
        return {
            "replicates": 4,
            "time": {"horizon": 4},
            "network": {"file": self.folder / "branch-a" / "friends.csv"},
            "data": {"path": self.folder / "plays.csv", "users": self.folder / "users.csv"},
            "items": ["song 1"],
            "model": {
                "beta0": 0.8,
                "receptiveness": {"by": "user.name", "values": {"Quillfeather 2": 0.5}},
                "never": {"by": "user.inviter", "values": {users[0]: 0.1}},
            },
            "seeding": {"users": users[:5], "accept": "always", "affinity": "uniform"},
        } | changes

    def run(self):
        users = self.users
        return recspread.run(
            self.scenario(
                seeding={"strategies": [{"users": users[:5]}], "affinity": "uniform"},
                interventions=[
                    {"at": 1, "block": {"users": users[6:8], "edges": [users[:2]]}},
                    {"at": 2, "unblock": users[6:8], "seed": [users[9]]},
                ],
                group_by=["user", "user.name", "user.city", "user.inviter"],
            )
        )

    def sweep(self):
        users = self.users
        files = [self.folder / branch / "friends.csv" for branch in ("branch-a", "branch-b")]
        sweep = {"seeding.users": [users[:3], users[3:6]], "network.file": files}
        return recspread.run(self.scenario(sweep=sweep))

    def fidelity(self):
        return recspread.fidelity(self.scenario(fidelity={"steps": [0.5]}))

    def fit(self):
        fit = {"backtest": False, "compare": ["exponential"], "affinity": "uniform"}
        keys = self.scenario(log=self.folder / "log.csv", fit=fit, model={}, items=None)
        return recspread.fit(keys)

    def cascades(self):
        return recspread.cascades(self.scenario(log=self.folder / "log.csv"))

    def evaluate(self):
        seeding = {"strategies": ["popularity", {"users": self.users[:2]}], "budget": 2}
        seeding["affinity"] = "uniform"  # A random hold-out cannot judge listed users.
        return recspread.evaluate(self.scenario(seeding=seeding, evaluation={"k": 2}))


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    return {kind: Project(tmp_path_factory.mktemp("private folder"), kind) for kind in KINDS}


@pytest.fixture(params=KINDS)
def project(request, projects):
    return projects[request.param]


SAID = {
    "run": [
        "data.users does not describe 1 user of data.path.",
        "These columns of plays.csv were not used: 'device'.",
        "Read 24 edges in friends.csv: source from 'source', target from 'target'.",
        "block 2 listed users and 1 edge",
        "users: (5 users, left out)",
        "Lists and names of users are left out here, so ask for scenario.yaml",
        ">person 12<",
        ">Paris<",
        'id="animation"',
    ],
    "sweep": [
        "seeding.users #1: 3 users",
        "#2: friends.csv",
        "Each item is shown to 3 listed users",
    ],
    "fidelity": ["users: (5 users, left out)"],
    "fit": ["not in the network, kept as isolated: 3 of 15.<"],
    "cascades": ["sensors.csv lists them all by id", ">person "],
    "evaluate": ["Not tested, as they do not rank items for a user: 'users'."],
}


@pytest.mark.parametrize("command", SAID)
def test_no_page_names_a_user_or_a_folder(project, command, tmp_path):
    result = getattr(project, command)()
    before = all_of(result)
    text = sent(result, tmp_path)
    assert project.secrets.findall(text) == []
    assert [words for words in [*SAID[command], "name_users: true"] if words not in text] == []
    assert project.secrets.findall(all_of(fit_to_send(result))) == []
    assert all_of(result) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run", ["such as '7700123411'", "block '7700123406', '7700123407'", ">7700123400<"]),
        ("sweep", ['seeding.users ["7700123400", ', "Quillfeather 2"]),
        ("cascades", [">77001234"]),
    ],
)
def test_users_are_named_on_request_but_folders_never(projects, command, words, tmp_path):
    text = sent(getattr(projects["number"], command)(), tmp_path, name_users=True)
    assert [word for word in words if word not in text] == []
    assert not re.search("private folder|branch-|left out here|names no user", text)


def test_the_tables_keep_the_ids_and_a_loaded_result_hides_them_too(project, tmp_path):
    result = project.run()
    replace(result, scenario=result.scenario | {"report": False}).save(tmp_path)
    for name in "groups.csv", "seeds.csv", "scenario.yaml":
        assert project.users[2] in (tmp_path / name).read_text()
    assert project.secrets.findall(all_of(fit_to_send(recspread.load(tmp_path)))) == []


def test_a_label_means_the_same_in_every_table(projects):
    real = projects["e-mail"].run()
    shown = fit_to_send(real)
    labels = dict(zip(real.network.users, shown.network.users, strict=True))
    assert set(labels.values()) == {f"person {at + 1}" for at in range(USERS)}
    for column in "user", "source":
        assert shown.events[column].equals(real.events[column].map(labels))
    groups = shown.groups["group"].set_axis(real.groups.set_index(["by", "group"]).index).to_dict()
    assert {user: groups["user", user] for user in labels} == labels
    assert groups["user.city", "Rome"] == "Rome"
    assert groups["user.name", "(unknown)"] == "(unknown)"
    assert len({groups["user.name", f"Quillfeather {at}"] for at in range(11)}) == 11
    for table, column in ("curves", "group"), ("equity", "best"), ("equity", "worst"):
        pairs = real.tables[table][["by", column]].itertuples(index=False, name=None)
        assert list(shown.tables[table][column]) == [groups[pair] for pair in pairs]
    assert shown.scenario["model"]["receptiveness"]["values"] == {
        groups["user.name", "Quillfeather 2"]: 0.5
    }


def test_only_labels_that_point_to_people_are_hidden():
    graph = nx.path_graph(12)
    for user, attributes in graph.nodes.items():
        attributes["city"] = "Rome" if user < 10 else "Hamlet"
        attributes["name"] = "Smith" if user < 3 else f"Jones {user}"
        attributes["floor"] = str(user % 2)
    model = {"beta0": 1, "never": {"by": "city", "values": {"Rome": 0.1, "Hamlet": 0.2}}}
    keys = {"network": graph, "seeding": {"users": [0]}, "model": model}
    shown = fit_to_send(run(**keys, group_by=["user.city", "user.name", "user.floor"]))
    groups = shown.groups.groupby("by")["group"].agg(set)
    assert groups["user.city"] == {"Rome", "unnamed 1"}
    assert groups["user.name"] == {f"unnamed {at}" for at in range(1, 11)}
    assert groups["user.floor"] == {"0", "1"}
    for result in shown, fit_to_send(run(**keys)):
        assert result.scenario["model"]["never"]["values"] == {"Rome": 0.1, "unnamed 1": 0.2}


def test_every_way_to_sweep_over_users_is_hidden(projects):
    project = projects["number"]
    first, second, third = project.users[:3]
    blocking = {"interventions": [{"at": 1, "block": {"edges": [[first, second]]}}]}
    for sweep in [
        {"seeding.users.0": [project.users[7], project.users[8]]},
        {"seeding": [{"users": [first]}, {"strategies": [{"users": [second]}]}]},
        {"interventions.0.block.edges": [[[first, second]], [[second, third]]]},
        {"interventions": [[{"at": 1, "seed": [first]}], [{"at": 1, "block": [second]}]]},
        {"model.never.values": [{first: 0.5}, {second: 0.5}]},
        {f"model.never.values.{first}": [0.1, 0.9]},
        {"network": [{"file": path} for path in sorted(project.folder.glob("*/friends.csv"))]},
    ]:
        shown = fit_to_send(recspread.run(project.scenario(sweep=sweep, **blocking)))
        assert project.secrets.findall(all_of(shown)) == [], sweep
        (key,) = shown.manifest["swept"]
        assert shown.points[key].nunique() == 2


def test_a_verdict_loses_swept_ids_and_keeps_the_numbers_that_look_like_them():
    keys = {"network": nx.path_graph(5), "seeding": {"users": [0]}}
    result = run(**keys, sweep={"seeding.users.0": [2, 3]})
    verdict = "Of 2, reach is 3 (seeding.users.0 {1}). It lasts at seeding.users.0 {0}, {1}."
    result = replace(result, manifest=result.manifest | {"verdict": verdict.format(2, 3)})
    assert fit_to_send(result).verdict == verdict.format("#1: 1 user", "#2: 1 user")


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (
            {"users": "zq1@example.org,Rome\nzq2@example.org,Rome\n"},
            "Read 1 row in users.csv: user from a column.",
        ),
        (
            {"users": "Quillfeather,Rome\nzq2@example.org,Rome\n"},
            "Read 1 row in users.csv: user from a column.",
        ),
        (
            {"users": "Made by zq1@example.org\nuser,city\nzq2@example.org,Rome\n"},
            "Skipped 1 line above the table in users.csv.",
        ),
        (
            {"users": "user,city\n7700123400.0,Rome\nzq2@example.org,Rome\n"},
            "Ids in users.csv look like reformatted numbers. They were kept as written;",
        ),
        (
            {"path": "user,item,time\nzq1@example.org,item,zq2@example.org\n"},
            "path.csv, line 2: 'time' holds something else.",
        ),
        (
            {"path": "user,item\nzq1@example.org,item\n" + "zq5's,item\nzq6,item\nzq7,item\n"},
            "The network and the data share only 1 users.",
        ),
    ],
)
def test_notes_about_odd_files_lose_their_examples(tmp_path_factory, files, note):
    folder = tmp_path_factory.mktemp("private folder")
    for key, text in files.items():
        (folder / f"{key}.csv").write_text(text)
    graph = nx.path_graph([f"zq{at}@example.org" for at in range(1, 5)])
    data = {key: folder / f"{key}.csv" for key in files}
    shown = fit_to_send(run(network=graph, data=data, seeding={"users": ["zq2@example.org"]}))
    assert not re.search(f"zq\\d|77001234|{PRIVATE}", "\n".join(shown.notes))
    assert any(note in sentence for sentence in shown.notes), shown.notes


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (
            "'ann, Total, 5' in e.csv was read as data. If it is a total, remove it.",
            "A row in e.csv was read as data. If it is a total, remove it.",
        ),
        (
            "Layer work: In f.gml: Duplicate node id 7700123400 at src/io/gml.c:12",
            "Layer work: Reading f.gml gave a warning, which is in manifest.json.",
        ),
        (
            "The domains share few users (2), so little can transfer. Users are matched by id: "
            "the target has 'a', \"o'hara\", 'c', ...; the source, 'd'.",
            "The domains share few users (2), so little can transfer. Users are matched by id.",
        ),
        (
            "The log's source column was not used, since it names no adopter: 'x', 'y'.",
            "The log's source column was not used, since it names no adopter.",
        ),
        (
            "Read 3 edges in Bo's list.csv: source from 'a', target from 'stranger'.",
            "Read 3 edges in Bo's list.csv: source from a column, target from a column.",
        ),
        (
            "These columns of e.csv were not used: 'plays_2024', '7700123400'.",
            "These columns of e.csv were not used: 'plays_2024', (left out).",
        ),
        ("A note of the future names 'ann', 'bo'.", "A note of the future names (left out)."),
        ("Seeds for items that are not spread were left out: 'a', '3'.", None),
        ("data.items does not describe 2 items of data.path, such as 'a', 'b'.", None),
        ("Sheet 'Plays' of b.xlsx was read for data.path, not 'Cover'.", None),
        ("Values above 3 in 'stars' count as adoptions (data.min_rating): 3 of 4 rows.", None),
        ("Rows after a user's first for an item, and b's too, left out: 3.", None),
    ],
)
def test_a_quotation_stays_only_if_it_is_known_to_hold_no_user(written, shown):
    result = run()  # Its users are a and b.
    result = replace(result, manifest=result.manifest | {"notes": [written], "caveats": [written]})
    manifest = fit_to_send(result).manifest
    assert manifest["notes"] == manifest["caveats"] == [shown or written]


def test_a_plug_ins_options_and_a_columns_name_can_hold_users_too():
    result = run()
    options = {"exclude": ["a"], "vip_users": [7], "boost": {"b": 2}, "sizes": [8], "at": "/x/y.pt"}
    scenario = result.scenario | {
        "seeding": {"strategies": [{"kind": "own", "options": options}]},
        "network": {"file": "../up/e.csv", "columns": {"source": "a", "target": "2"}},
    }
    shown = fit_to_send(replace(result, scenario=scenario)).scenario
    assert shown["seeding"]["strategies"][0]["options"] == {
        "exclude": [0],
        "vip_users": [0],
        "boost": {"unnamed 1": 2},
        "sizes": [8],
        "at": "y.pt",
    }
    assert shown["network"] == {"file": "e.csv", "columns": {"source": "(left out)", "target": "2"}}


@pytest.mark.parametrize("name", ["run", "cascades"])
def test_a_result_of_the_last_release_names_nobody(name, tmp_path):
    released = ROOT / "tests" / "output" / "released" / "cd340e2"
    result = recspread.load(shutil.copytree(released / "saved" / name, tmp_path / "old"))
    assert "name_users" not in result.scenario
    text = sent(result, tmp_path)
    users = pd.read_csv(released / "data" / "users.csv", dtype=str, na_filter=False)["user"]
    assert [user for user in users if re.search(rf"\b{re.escape(user)}\b", text)] == []
    assert "/srv/project" not in text
    assert "This page names no user" in text


def test_naming_users_is_a_key_that_cannot_be_swept():
    assert run(name_users=True).scenario["name_users"] is True
    with pytest.raises(InputError, match="cannot be swept"):
        recspread.run(generated(sweep={"name_users": [True, False]}))
