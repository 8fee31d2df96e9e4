"""Which cascades and users count for sensors, and what they are compared with."""

import pytest

import recspread

from support import edges, scenario


def sensors(result, choice="chosen", columns=("user", "cascades", "noticed")):
    table = result.tables["sensors"]
    return table[table["choice"] == choice][list(columns)].to_numpy().tolist()


def test_sensors_are_judged_on_items_that_they_were_not_chosen_on(study):
    network = edges("a-b c-d c-e f-g idle-p idle-q idle-r")
    result = study("w a 0, w b 1, x d 0, x c 2, x e 3, x f 0, x g 1", network=network)
    assert sensors(result) == [["a", 2, 0]]
    assert sensors(result, "connected", ["user", "noticed", "adopters", "delay"]) == [
        ["c", 0.5, 3 / 5, 2]
    ]
    assert "one chosen user notices 0.0% of the held-out" in result.verdict
    assert "against 50.0% for the best connected" in result.verdict


def test_a_logs_first_adopter_counts_and_a_lone_one_does_not(study):
    lone = ", ".join(f"{item} loner 0 -" for item in "uvwxyz")
    result = study(f"x a 5 -, x b 6 a, y a 7 -, y c 8 a, {lone}")
    assert sensors(result, columns=["user", "cascades", "noticed", "delay"]) == [["a", 1, 1, 0]]


def test_a_simulations_seeds_do_not_count():
    keys = {"network": edges("a-b b-c"), "seeding": {"users": ["a"]}, "replicates": 6}
    result = recspread.cascades(scenario(**keys, model={"kind": "ic", "probability": 1}))
    assert sensors(result, columns=["user", "cascades", "noticed", "delay"]) == [["b", 3, 1, 1]]


def test_without_a_network_hubs_come_from_the_choosing_half(study):
    result = study(
        "x a 0 -, x b 1 a, x c 2 b, y h 0 -, y i 1 h, y j 1 h, y k 1 h", cascades={"sensors": 1}
    )
    assert sensors(result, "connected") == [["b", 1, 0]]


def test_one_run_is_not_split_since_its_halves_share_no_user(study):
    result = study("x a 0 -, x b 1 a, x c 2 -, x d 3 c")
    assert sensors(result) == []
    assert "Watching" not in result.verdict
    assert "needs links in two items or two replicates" in " ".join(result.manifest["caveats"])


@pytest.mark.parametrize(("items", "word"), [(10, "within"), (12, "beyond")])
def test_a_lead_over_the_best_connected_must_be_beyond_noise(study, items, word):
    # The chosen user wins on every judged item, and a sign test needs six wins.
    log = ", ".join(f"{item} a 0 -, {item} b 1 a" for item in range(items)) + ", 0 hub 0 -"
    result = study(log, network=edges("a-b hub-p hub-q hub-r"))
    assert result.verdict.endswith(f"against 0.0% for the best connected, which is {word} noise.")


def test_one_cascade_is_too_few_and_zero_sensors_turns_them_off(study):
    result = study(log := "x a 0 -, x b 1 a")
    assert result.tables["sensors"].empty
    assert "No sensors were placed." in " ".join(result.manifest["caveats"])
    result = study(log, cascades={"sensors": 0})
    assert "sensors" not in result.tables
    assert "sensors" not in " ".join(result.manifest["caveats"])
