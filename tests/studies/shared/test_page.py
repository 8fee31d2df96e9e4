"""What the page says, and which files come with it."""

import html
import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import networkx as nx
import pytest

import recspread
from recspread.common.wording import amount
from recspread.output.page.numbers import signed
from recspread.studies.shared.page import network

from support import edges, generated

pytestmark = pytest.mark.filterwarnings("error")


def write_report(result, folder):
    result.presenter.write_page(result, folder)


def page_in(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def words_in(folder):
    page = re.sub(r"<(script|style).*?</\1>", "", page_in(folder), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def sections_in(folder):
    return " ".join(re.findall(r'<section id="(\w+)"', page_in(folder)))


def figures_in(folder, suffix="png"):
    return {path.stem for path in folder.glob(f"figures/*.{suffix}")}


def test_the_page_holds_every_figure(grouped_folder):
    names = {"curves", "curves-2", "states", "comparison", "groups", "equity", "spread"}
    assert figures_in(grouped_folder) == figures_in(grouped_folder, "svg") == names
    embedded = [
        *map(
            b64decode, re.findall('src="data:image/svg.xml;base64,([^"]*)', page_in(grouped_folder))
        )
    ]
    assert set(embedded) == {path.read_bytes() for path in grouped_folder.glob("figures/*.svg")}
    assert not any(ElementTree.fromstring(svg).findall(".//{*}script") for svg in embedded)
    assert (
        sections_in(grouped_folder) == "curves strategies groups network spread assumptions replay"
    )


def test_the_page_gives_the_tables_values(grouped, grouped_folder):
    words = words_in(grouped_folder)
    assert words.index(grouped.verdict) < words.index("Curves")
    for row in grouped.summary.query("measure == 'reach'").itertuples():
        assert f"{amount(row.mean)} {amount(row.low)} to {amount(row.high)}" in words
    for row in grouped.equity.itertuples():
        assert f" {amount(100 * row.gap)} ± " in words
    assert "Users 60 Edges 116" in words
    assert "Users move from infectious (I) to recovered (R) at a rate of 0.3 per day." in words
    assert "seeding.accept affinity" in words
    assert "Some inputs were objects passed from Python" in words


def test_a_difference_is_turned_to_put_the_leader_first(grouped, grouped_folder):
    (pair,) = grouped.comparison.query("measure == 'reach'").itertuples()
    assert pair.difference < 0
    row = f"{pair.versus} − {pair.strategy} +{amount(-pair.difference)} "
    assert row in words_in(grouped_folder)


def test_synthetic_data_is_labelled_and_own_worlds_are_not_ranked(run, tmp_path):
    seeding = {"strategies": ["content", "popularity"], "budget": 10, "affinity": "own"}
    data = {"synthetic": {"users": 300, "items": 40}}
    result = run(
        network={"generator": "barabasi_albert"}, data=data, items={"top": 2}, seeding=seeding
    )
    write_report(result, tmp_path)
    words = words_in(tmp_path)
    assert all(">Synthetic data<" in svg.read_text("utf-8") for svg in tmp_path.glob("*/*.svg"))
    assert all(sentence in words for sentence in result.notes + result.manifest["caveats"])
    assert "it does not rank the strategies" in words
    reach = result.runs.query("strategy == 'content'").groupby("item")["reach"].mean()
    assert f"Under content, mean reach runs from {amount(reach.min())} " in words
    assert "Grey includes users who already had the item." in words
    assert re.search(r"a sample of \d+ of the 300 users", words)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_loaded_result_has_its_hashes_but_no_network(run, tmp_path):
    (edges := tmp_path / "edges.csv").write_text("source,target\nann,bob\nbob,cy\n")
    result = run(network=str(edges), seeding={"users": ["ann"]}, replicates=1, report=False)
    result.save(tmp_path / "result")
    write_report(recspread.load(tmp_path / "result"), tmp_path)
    assert sections_in(tmp_path) == "curves strategies assumptions replay"
    assert result.manifest["inputs"][str(edges)] in words_in(tmp_path)
    assert "one replicate gives no intervals" in words_in(tmp_path)
    assert not re.search(r"\bnan\b", words_in(tmp_path))


@pytest.mark.parametrize(
    "changes", [{"keep_events": 0}, {"seeding": {"strategies": ["random"], "budget": 0}}]
)
def test_without_events_there_is_no_spread(run, tmp_path, changes):
    write_report(run(**changes), tmp_path)
    assert sections_in(tmp_path) == "curves strategies network assumptions replay"


def test_custom_states_keep_their_names(run, tmp_path):
    move = {"from": "$fan$", "to": "_bored", "wait": {"distribution": "fixed", "mean": 2}}
    states = {
        "states": ["<new>", "$fan$", "_bored"],
        "infectious": "$fan$",
        "transitions": {"tiring": move},
    }
    model = {"kind": "custom", "beta0": 1, "compartments": states}
    write_report(run(model=model, seeding={"users": [0]}, time={"horizon": "end"}), tmp_path)
    assert "from $fan$ to _bored after a mean wait of 2 days (fixed)" in words_in(tmp_path)
    assert ">_bored<" in (tmp_path / "figures" / "states.svg").read_text("utf-8")


def test_what_is_left_out_of_a_large_study_is_said(run, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "MOST_EDGES", 100)
    seeding = {"strategies": ["random"] * 9, "budget": 1}
    write_report(
        run(seeding=seeding, model={"kind": "ic", "probability": 0.2}, keep_events=0), tmp_path
    )
    words = words_in(tmp_path)
    assert "Of 9 strategies, these are the 8 with the largest reach." in words
    assert "Users 40 Edges 114 Users with no edge 0 Clustering, components and" in words


def test_the_users_matplotlib_settings_neither_matter_nor_change(run, tmp_path):
    result = run(seeding={"users": [0]})
    write_report(result, tmp_path / "plain")
    with matplotlib.rc_context({"axes.facecolor": "black", "savefig.dpi": 10}):
        before = matplotlib.rcParams.copy()
        write_report(result, tmp_path / "styled")
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert page_in(tmp_path / "plain") == page_in(tmp_path / "styled")


def test_the_fidelity_report(fidelity, fidelity_folder):
    assert figures_in(fidelity_folder) == {"fidelity", "convergence", "cost"}
    words = words_in(fidelity_folder)
    assert fidelity.verdict in words
    assert f"step 0.5 {amount(fidelity.fidelity['reach'][2])} " in words
    assert "recspread fidelity scenario.yaml" in words


def test_each_half_time_bias_is_its_row_minus_the_exact_one(fidelity, fidelity_folder):
    table, words = fidelity.fidelity, words_in(fidelity_folder)
    gaps = table["half_time"] - table["half_time"][0]
    assert (gaps - table["half_time_bias"]).abs().max() > 0.01  # An equation's is between curves.
    for half_time, gap in zip(table["half_time"], gaps, strict=True):
        assert f" {amount(half_time)} {signed(gap)} " in words


def test_the_title_names_the_study(grouped_folder, fidelity_folder, swept, tmp_path):
    write_report(swept, tmp_path)
    folders = grouped_folder, fidelity_folder, tmp_path
    titles = [re.search("<h1>(.*?):", page_in(folder))[1] for folder in folders]
    assert titles == ["Simulated spread", "Fidelity of approximations", "Sweep of settings"]
    assert "model.beta0 The hazard along an edge" in words_in(tmp_path)


def test_only_a_page_with_a_chart_carries_the_library(grouped_folder, grid, tmp_path):
    assert 'class="library"' in page_in(grouped_folder)
    write_report(grid, tmp_path)
    assert 'class="library"' not in page_in(tmp_path)


@pytest.mark.slow
def test_the_page_of_a_long_run_with_many_groups_stays_under_3_mb(run, tmp_path):
    graph = nx.barabasi_albert_graph(300, 2, seed=1)
    for user, attributes in graph.nodes.items():
        attributes.update(city=f"city {user % 60}", age=f"age {user % 13}")
    result = run(
        network=graph,
        model={"kind": "sirs", "beta0": 0.01, "recovery": 0.01, "waning": 0.01},
        time={"horizon": 1100},
        seeding={"strategies": ["random", "degree", "pagerank", "kcore"], "budget": 5},
        group_by=["user.city", "user.age"],
        replicates=4,
    )
    write_report(result, tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 3_000_000


def test_a_legend_of_many_long_names_makes_its_figure_taller(run, tmp_path):
    heights = []
    for count in 1, 8:
        names = [{"kind": "random", "name": f"a rather long name, no. {at}"} for at in range(count)]
        result = run(seeding={"strategies": names, "budget": 1}, keep_events=0)
        write_report(result, tmp_path)
        heights.append(int(re.search(r'<img[^>]* height="(\d+)"', page_in(tmp_path))[1]))
    assert heights[1] > heights[0] + 75  # Hundredths of an inch.


def test_a_scenario_that_hides_users_is_not_offered_to_run(run, tmp_path):
    write_report(run(seeding={"users": [0]}, keep_events=0), tmp_path)
    assert "Save scenario.yaml" not in words_in(tmp_path)
    assert "ask for scenario.yaml from the result's folder" in words_in(tmp_path)


def test_a_sweep_of_one_key_has_lines_curves_and_a_row_for_each_point(swept, tmp_path):
    write_report(swept, tmp_path)
    assert figures_in(tmp_path) == {"sweep", "curves"}
    words = words_in(tmp_path)
    for row in swept.summary.query("measure == 'reach' and strategy == 'degree'").to_dict(
        "records"
    ):
        assert f"{row['model.beta0']} {amount(row['mean'])}" in words
    assert all(verdict in words for verdict in swept.points["verdict"])


def test_a_grid_of_two_keys_has_heat_maps(grid, tmp_path):
    write_report(grid, tmp_path)
    svg = (tmp_path / "figures" / "sweep.svg").read_text("utf-8")
    for mean in grid.summary.query("measure == 'reach'")["mean"]:
        assert f">{amount(mean)}<" in svg


def test_rivals_and_interventions_are_put_in_words(run, tmp_path):
    result = run(
        model={"beta0": 0.3, "cross_effect": 0},
        items=["old", {"id": "new", "launch": 4}],
        seeding={"strategies": ["random"], "budget": 2},
        group_by=["item"],
        interventions=[
            {"at": 2, "item": "old", "scale": {"beta0": 0.5}, "block": ["0", "1"]},
            {"when": {"reach": "50%"}, "seed": {"random": 3}},
        ],
    )
    write_report(result, tmp_path)
    words, reach = words_in(tmp_path), result.runs.groupby("item")["reach"].mean()
    ends = f"from {amount(reach['new'])} for item “new” to {amount(reach['old'])} for “old”"
    assert words.index(ends) < words.index("Curves")
    assert f"adoption is {amount(2.5 * reach['old'])}% for “old”" in words
    assert "affinity × the effect of cross_effect" in words
    assert "new launch: 4" in words
    assert "At day 2, for “old”: multiply beta0 by 0.5; block 2 listed users." in words
    assert "has reached 50% of users: show the item to a random 3 users." in words
    assert "A dotted line marks an intervention" in words


def test_a_gap_that_is_only_chance_is_not_announced(grouped_folder):
    assert "widest clear gap is by user.side" not in words_in(grouped_folder)


def test_a_cascade_that_goes_nowhere_has_one_picture(run, tmp_path):
    write_report(run(model={"beta0": 0}, seeding={"users": [0]}), tmp_path)
    assert "Nothing changed after this moment." in words_in(tmp_path)
    assert 'id="animation"' not in page_in(tmp_path)


def test_the_page_names_neither_folders_nor_users(tmp_path):
    home = tmp_path / "Ann & Bo's private folder #2"
    home.mkdir()
    for name in "one.csv", "two.csv":
        edges(" ".join(f"secret{at}-secret{at + 1}" for at in range(20))).to_csv(
            home / name, index=False
        )
    keys = generated(network={"file": home / "one.csv"}, items=["/r/a", "/b/a"], report=True)
    keys["seeding"]["budget"] = 1
    swept = {"sweep": {"network.file": [home / "one.csv", home / "two.csv"]}}
    for at, more in enumerate([{}, swept]):
        recspread.run(keys | more, folder := tmp_path / str(at))
        for file in folder / "report.html", *folder.glob("figures/*.svg"):
            assert not re.search(f"private folder|secret|{tmp_path.name}", file.read_text())
        assert re.search(r"(?s)one\.csv.*/r/a", (folder / "report.html").read_text())


def test_simulated_cascades_have_a_badge(run, tmp_path, grouped_folder):
    result = run(keep_events=0, seeding={"users": [0]})
    write_report(replace(result, manifest=result.manifest | {"simulated": True}), tmp_path)
    assert "Simulated cascades" in words_in(tmp_path)
    assert "Simulated cascades" not in words_in(grouped_folder)
