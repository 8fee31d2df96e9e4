"""Logs and curves as people save them give the right times and counts, or say what is wrong."""

import pandas as pd
import pytest

import recspread
from recspread.common.progress import Progress
from recspread.inputs.assembly import load_inputs
from recspread.inputs.observed import load_observed
from recspread.inputs.readers import InputNotes
from recspread.scenarios.loading import load_scenario
from recspread.studies.fit.observed_curve import load_curve

from support import edges


@pytest.fixture
def scenario_with(tmp_path):
    def scenario(text, **log):
        (path := tmp_path / "log.csv").write_bytes(text.encode())
        return load_scenario({"network": edges("a-b b-c"), "log": {"file": path, **log}}).scenario

    return scenario


def times_of(scenario):
    return load_observed(scenario, load_inputs(scenario, Progress())).adoptions["time"].tolist()


@pytest.mark.parametrize(
    ("text", "log", "days"),
    [
        ("user,week\na,0\nb,2", {}, [0, 14]),
        ("User;Hours\r\na;0\r\nb;1,5\r\n", {}, [0, 1.5 / 24]),
        ("user,week\na,0\nb,2", {"time_unit": "day"}, [0, 2]),
        ("user,date,hour\na,31.01.2024,5\nb,02.02.2024,6", {}, [0, 2]),
        ("user,time\na,2024-01-31T12:00Z\nb,2024-02-01T02:00+02:00", {}, [0.5, 1]),
    ],
)
def test_times_are_put_on_the_scenarios_clock(scenario_with, text, log, days):
    assert times_of(scenario_with(text, **log)) == pytest.approx(days)


def test_durations_are_times_since_the_start(tmp_path):
    log = pd.DataFrame({"user": ["a", "b"], "time": pd.to_timedelta([0, 36], unit="h")})
    log.to_parquet(tmp_path / "log.parquet")
    for file in log, tmp_path / "log.parquet":
        scenario = load_scenario({"network": edges("a-b"), "log": {"file": file}}).scenario
        assert times_of(scenario) == [0, 1.5]


@pytest.mark.parametrize(
    ("text", "log", "message"),
    [
        ("user,year,month,day\na,2024,1,31\nb,2024,2,2", {}, "parts of one date"),
        ("user,date\na,2024-01-31", {"time_unit": "hour"}, "need no unit"),
        ("user,date\na,01/02/2024\nb,02/03/2024", {}, "dates: day_first"),
    ],
)
def test_unclear_times_are_refused(scenario_with, text, log, message):
    with pytest.raises(recspread.InputError, match=message):
        times_of(scenario_with(text, **log))


@pytest.mark.parametrize(
    ("text", "times", "counts", "warning"),
    [
        ("week,adopters\n1,30\n0,10", [0, 7], [10, 30], ""),
        ("time,share\n0,0\n1,1", [0, 1], [0, 200], ""),
        ("Date;Total\n30.01.2024;0,05\n02.02.2024;0,5", [0, 3], [10, 100], ""),
        ("time,adopted\n0,1.5\n1,12.5", [0, 1], [1.5, 12.5], "percentages"),
        ("day,adopted\n301,10\n302,30", [301, 302], [10, 30], "another clock"),
    ],
)
def test_curves_are_counts_of_adopters(scenario_with, text, times, counts, warning):
    curve = load_curve(scenario_with(text), 200, notes := InputNotes())
    assert (curve.times.tolist(), curve.counts.tolist()) == (times, counts)
    assert [warning in said for said in notes.warnings] == [True] * bool(warning)


def test_percentages_do_not_pass_for_counts(scenario_with):
    with pytest.raises(recspread.InputError, match=r"line 3.*not a percentage"):
        load_curve(scenario_with("time,share\n0,1\n1,12"), 200, InputNotes())
