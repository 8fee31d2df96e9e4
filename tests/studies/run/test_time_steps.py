"""The steps that a chart offers are read at recorded times, and say which."""

import numpy as np

from recspread.studies.run.page.time_steps import time_steps


def steps_of(recorded, unit="day", most=1200):
    return {step.name: step for step in time_steps(recorded, unit, most)}


def test_a_last_week_that_is_cut_short_says_so():
    steps = steps_of({"1": np.arange(11.0)})
    assert list(steps) == ["day", "week"]
    assert steps["week"].labels == ["Week 0 (day 0)", "Week 1 (day 7)", "Week 1.43 (day 10)"]


def test_a_step_that_the_bins_fit_badly_is_not_offered():
    steps = steps_of({"week": np.arange(105.0)}, unit="week")
    assert list(steps) == ["week", "year"]
    assert steps["year"].labels[1] == "Year 1 (week 52)"


def test_a_step_is_offered_once_under_the_scenarios_name():
    days = np.arange(15.0)
    assert list(steps_of({"7 days": days[::7], "day": days})) == ["day", "7 days"]


def test_too_many_bins_give_way_to_an_even_wider_step():
    days = {"day": np.arange(302.0)}
    assert list(steps_of(days, most=100)) == ["week", "month"]
    steps = steps_of(days, most=200)
    assert list(steps) == ["2 days", "week", "month"]
    assert steps["2 days"].times.tolist() == [*range(0, 301, 2), 301]
