"""Every mistake is refused, with its place and its cause."""

import pytest

import recspread
from recspread import InputError
from recspread.engine import contagion, endless
from recspread.runs.scheduling import work
from recspread.scenarios.loading import load_scenario, parse_overrides

from support import edges, generated, platform, run

GOOD = """\
replicates: 2
time: {horizon: 3}
network:
  generator: barabasi_albert
  users: 50
model:
  kind: si
  beta0: 0.3/day
seeding:
  strategies:
    - random
    - degree
  budget: 10%
report: false
"""
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("beta0:", "betta0:", r"line 8: model\.betta0: Unknown key\. Did you mean 'beta0'\?"),
        ("seeding:", "seedings:", r"line 9: seedings: .*Did you mean 'seeding'"),
        ("kind: si", "kind: sirr", r"line 7: model\.kind: .*Did you mean 'sir'"),
        ("- degree", "- degre", r"line 12: seeding\.strategies\.1: .*Did you mean 'degree'"),
        ("0.3/day", "0.3/dya", r"line 8: model\.beta0: 'dya' is not a unit.*'day'"),
        ("0.3/day", "-1", r"line 8: model\.beta0: This must be greater than or equal to 0"),
        ("0.3/day", ".nan", "line 8: model.beta0: '.nan' is not a rate"),
        ("0.3/day", "1e999", "line 8: model.beta0: .*too large"),
        ("0.3/day", "yes", "line 8: model.beta0: 'yes' is not a rate"),
        ("0.3/day", "0,3", "line 8: model.beta0: '0,3' is not a rate"),
        ("0.3/day", "3 days", "line 8: model.beta0: '3 days' is not a rate"),
        ("beta0: 0.3/day", "delay: 5", r"line 8: model\.delay: 5 could be a time or a rate"),
        ("beta0: 0.3/day", "delay: 5 days", r"Write \{mean: 5 days\} for an exponential wait"),
        ("beta0: 0.3/day", "delay: {shape: 2, scale: 3}", r"delay\.scale: Give the mean instead"),
        ("10%", "1.0", "Write 1 for one user, or 100% for all"),
        ("kind: si", "recovery: 1", r"line 7: model\.recovery: Model kind si does not use"),
        ("kind: si", "kind: sir", "line 6: model: Model kind sir needs recovery"),
        ("kind: si", "beta0: 1", "line 8: The key 'beta0' is given twice"),
        ("users: 50", "users: 50\n  rewire: 0.1", r"line 6: network\.rewire: .*barabasi_albert"),
        ("10%", "150%", r"line 13: seeding\.budget: '150%' is neither"),
        ("10%", "1.0", r"line 13: seeding\.budget: '1\.0' is neither"),
        ("10%", "51", r"line 13: seeding\.budget: 51 is more than the 50 users"),
        ("  budget: 10%\n", "", "line 9: seeding: Give exactly one of budget, lists"),
        ("- degree", "- content", "line 12: .*content learns from interactions"),
        ("{horizon: 3}", "{bin: day}", r"line 2: time\.horizon: This key is needed"),
        ("{horizon: 3}", "{horizon: 3 dayz}", r"line 2: time\.horizon: 'dayz' is not a unit"),
        ("{horizon: 3}", "{horizon: 900 years, bin: hour}", "limit of 100,000 bins"),
        ("replicates: 2", "replicates: 2.5", "line 1: replicates: "),
        ("replicates: 2", "replicates: 9000000\ngroup_by: user", "limit of"),
        ("users: 50", "users: 99000000", "limit of 200,000,000 edges"),
        ("report: false", "group_by: city", "line 14: group_by: .*user.city or item.city"),
        ("report: false", "sweep: {model.beta: [1]}", "line 14: sweep.model.beta: .*'beta0'"),
        ("report: false", "sweep: {model.beta0: [1, -1]}", "line 14: sweep.model.beta0: "),
        ("report: false", "sweep: {seed: {low: 1, high: 9, points: 99999}}", "10,000 points"),
        ("report: false", "interventions: [{at: 1, scale: {recovery: 2}}]", "line 14: .*no rate"),
        ("report: false", "interventions: [{at: 1, block: [zed]}]", "line 14: .*'zed'"),
        ("report: false", "seed: !!python/object/apply:os.getpid []", "line 14: Tags are not"),
        ("report: false", "seed: &self [*self]", "20 levels deep"),
        ("report: false", BOMB, "300,000 values"),
        ("  kind: si", "\tkind: si", "line 7: .*Indent with spaces"),
        (
            "model:\n  kind: si\n  beta0: 0.3/day",
            "model:\n  beta0:0.3",
            "line 6: model: .*space after",
        ),
        (GOOD, "", "A scenario is a mapping"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_in_a_file(tmp_path, old, new, message):
    (path := tmp_path / "s.yaml").write_text(GOOD.replace(old, new))
    with pytest.raises(InputError, match=message):
        recspread.run(path)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n  ", "\n\N{NO-BREAK SPACE} ").encode(),
        lambda text: ("---\n" + text.replace("0.3/day", "'3e-1 per Day'  # café")).encode("cp1252"),
        lambda text: (
            text.replace("10%", "10 %").replace("10 %", '"10%"').replace("false", "No").encode()
        ),
    ],
)
def test_a_file_as_people_save_it_is_the_same_scenario(tmp_path, resave):
    (tmp_path / "clean.yaml").write_text(GOOD)
    (tmp_path / "other.yaml").write_bytes(resave(GOOD))
    assert (
        load_scenario(tmp_path / "other.yaml").scenario
        == load_scenario(tmp_path / "clean.yaml").scenario
    )


TIMED, INTERVALS = edges("a-b", time=1), edges("a-b", start=0, end=1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": {"kind": "lt", "decay": 1}}, "model.decay: Model kind lt does not use"),
        ({"model": {"kind": "ic", "beta0": 1}}, "model.beta0: Model kind ic does not use"),
        ({"model": {"kind": "ic"}}, "needs model.probability"),
        (
            {"model": {"beta0": 1, "probability": 1}},
            "without timed contacts does not use probability",
        ),
        (
            {"model": {"beta0": 1, "decay": 1, "power_law": {"exponent": 1}}},
            "decay and model.power_law",
        ),
        ({"model": {"beta0": 1, "clock": "adoption"}}, "model.clock would change nothing"),
        ({"model": {"beta0": 1, "fatigue": 0.5}}, "model.fatigue would change nothing"),
        ({"model": {"beta0": 1, "cross_effect": 0}}, "needs at least two items"),
        ({"model": {"beta0": True}}, "True is not a number"),
        ({"model": {"beta0": float("nan")}}, "finite"),
        ({"network": TIMED}, "timed contacts does not use beta0"),
        ({"network": TIMED, "model": {"kind": "wc"}}, "wc cannot be combined with timed edges"),
        (
            {"network": INTERVALS, "model": {"beta0": 1, "friends": {"exponent": 2}}},
            "model.friends cannot",
        ),
        (
            {"model": {"beta0": 1, "friends": {"critical_mass": 2}}, "time": {"horizon": "end"}},
            "in vain",
        ),
        ({"network": edges("a-b", weight=-1)}, "weight"),
        ({"items": [{"id": "x", "launch": 3}]}, "launch after the horizon"),
        ({"seeding": {"users": "a", "budget": 1}}, "seeding.budget: The users to show are already"),
        ({"seeding": {"users": "a", "splits": 2}}, "seeding.splits: This applies to real data"),
        ({"data": edges("x-1 y-2").set_axis(["user", "item"], axis=1)}, "share no user"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_what_is_not_supported_is_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        run(**changes)


def test_few_shared_ids_are_reported_before_the_run():
    data = edges("a-1 x-1 y-1 z-1").set_axis(["user", "item"], axis=1)
    with pytest.warns(UserWarning, match="share only 1 user"):
        run(network=edges("a-b b-c c-d"), data=data)


@pytest.mark.parametrize(
    "model",
    [
        {"kind": "sis", "beta0": 5, "recovery": 0.1},
        {"beta0": 1, "table": {0: 1e-300, 0.999999999999: 1}, "repeat": 1},
    ],
)
def test_an_endless_run_meets_the_event_limit(monkeypatch, model):
    monkeypatch.setattr(contagion, "MOST_EVENTS", 200_000)
    with pytest.raises(InputError, match=r"(limit of 200,000 events|no effect).*shorter horizon"):
        recspread.run(generated(model=model, time={"horizon": "end", "bin": "year"}))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"time": {"horizon": 6, "step": 1e-12}}, "more steps than can be followed"),
        ({"time": {"horizon": "end", "step": 1e-7}}, "at least 0.0002,"),
    ],
)
def test_what_cannot_finish_is_refused_before_it_starts(monkeypatch, changes, message):
    monkeypatch.setattr(work, "run_job", lambda *arguments: pytest.fail("It was started."))
    with pytest.raises(InputError, match=message):
        recspread.run(generated(**changes))


ENDEMIC = {"kind": "sis", "beta0": 0.4, "recovery": 1}


@pytest.mark.parametrize("keep_events", [0, 1])
@pytest.mark.parametrize(
    "changes",
    [
        {"model": ENDEMIC | {"beta0": 1e9}},
        {"model": ENDEMIC | {"outside": "1000/s"}},
        {"model": ENDEMIC | {"table": {0: 1e300}}},
        {"model": ENDEMIC, "interventions": [{"at": 1, "scale": {"beta0": 1e12}}]},
        {"model": {"beta0": 1e9, "friends": {"critical_mass": 3}}},
        {"model": {"beta0": 0.1, "friends": {"exponent": 20}}},
        {"model": {"beta0": 0.1, "cross_effect": 1e12}, "items": ["a", "b"]},
    ],
)
def test_edges_that_fire_without_end_are_refused(monkeypatch, changes, keep_events):
    monkeypatch.setattr(endless, "LEAST_IN_VAIN", 1)
    monkeypatch.setattr(endless, "IN_VAIN_PER_EDGE", 1)
    with pytest.raises(InputError, match="fire so often to no effect"):
        recspread.run(generated(replicates=1, keep_events=keep_events, **changes))


@pytest.mark.parametrize(("horizon", "keep_events"), [("end", 0), ("end", 1), (1e7, 1)])
def test_a_spread_that_never_ends_is_refused_long_before_the_limit(horizon, keep_events):
    time, seeding = {"horizon": horizon, "bin": 1000}, {"strategies": "degree", "budget": 50}
    changes = {"replicates": 1, "model": ENDEMIC, "keep_events": keep_events, "seeding": seeding}
    with pytest.raises(InputError, match=r"steady pace after [2-4],\d+,\d+ events.*shorter horiz"):
        recspread.run(generated(time=time, **changes))


def test_a_steady_spread_that_something_will_end_is_not_refused(monkeypatch):
    monkeypatch.setattr(endless, "EVENTS_BEFORE_JUDGING", 100_000)
    changes = {"replicates": 1, "time": {"horizon": "end", "bin": 100}}
    changes["seeding"] = {"strategies": "degree", "budget": 50}
    lockdown = {"at": 3000, "scale": {"beta0": 0}}
    for ending in {"interventions": [lockdown]}, {"model": ENDEMIC | {"decay": 3e-4}}:
        events = recspread.run(generated(**{"model": ENDEMIC} | changes | ending)).events
        assert len(events) > 500_000


def test_set_reaches_any_key_and_is_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = [
        "model.beta0=7/week",
        "seeding.strategies=[random]",
        "seeding.lists=2",
        "data.path=a#b",
        "group_by=",
    ]
    scenario = load_scenario("demo", parse_overrides(words)).scenario
    assert (scenario.model.beta0, scenario.model.decay) == (1, 0.1)
    assert (scenario.seeding.lists, scenario.seeding.budget, list(scenario.seeding.named)) == (
        2,
        None,
        ["random"],
    )
    assert (scenario.data.path, scenario.data.synthetic, scenario.group_by) == (
        tmp_path / "a#b",
        None,
        [],
    )
    with pytest.raises(InputError, match=r"--set: model\.beta0: .*greater than or equal to 0"):
        load_scenario("demo", parse_overrides(["model.beta0=-1"]))
    with pytest.raises(InputError, match="key=value"):
        parse_overrides(["model.beta0"])


def test_overrides_leave_the_callers_scenario_alone():
    given = platform()
    checked = recspread.Scenario(**given)
    for source in (given, checked):
        assert load_scenario(source, {"model.beta0": 2}).scenario.model.beta0 == 2
    assert given == platform()
    assert checked.model.beta0 == 0.15


def test_edges_that_all_come_after_the_horizon_are_pointed_out():
    with pytest.warns(UserWarning, match="500, after the horizon"):
        run(network=edges("a-b", time=500), model={"probability": 1})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"interventions": [{"at": 3, "seed": ["b"]}]}, "never happens"),
        ({"interventions": [{"at": 1, "revive": True}]}, "does not change with age"),
        ({"network": edges("a-b a-b", time=[-1, 1]), "model": {"probability": 1}}, "before time 0"),
    ],
)
def test_input_that_can_have_no_effect_is_pointed_out(changes, message):
    with pytest.warns(UserWarning, match=message):
        run(**changes)
