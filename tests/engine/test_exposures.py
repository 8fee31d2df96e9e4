"""Recorded exposures explain every adoption, and come at the rate of the edges."""

import numpy as np
import pytest

import recspread

from support import assert_same_tables, edges, generated, run


@pytest.mark.parametrize(
    "changes",
    [
        {"model": {"beta0": 0.3, "decay": 0.2, "receptiveness": 0.5}},
        {"model": {"kind": "sis", "beta0": 0.3, "recovery": 1}},
        {"model": {"kind": "seir", "beta0": 1, "incubation": 2, "recovery": 1, "outside": 0.01}},
        {"model": {"kind": "ic", "probability": 0.3}},
        {"model": {"kind": "sis", "beta0": 0.2, "recovery": 1}, "time": {"horizon": 6, "step": 1}},
    ],
)
def test_every_adoption_from_a_friend_is_an_exposure(changes):
    result = recspread.run(generated(keep_events=2, keep_exposures=True, **changes))
    passed = result.events.dropna(subset="source")
    assert len(result.exposures) > len(passed) > 50
    assert len(passed.merge(result.exposures)) == len(passed)
    assert_same_tables(recspread.run(generated(keep_events=2, **changes)), result)


def test_an_edge_fires_at_its_rate_whatever_the_receiver_does():
    model = {"beta0": 2, "decay": 0.5, "receptiveness": 0.25}
    seeding = {"users": ["a"], "accept": "always"}
    result = run(model=model, seeding=seeding, replicates=400, keep_events=400, keep_exposures=True)
    expected = 400 * 2 * (1 - np.exp(-0.5 * 2)) / 0.5
    sent = (result.exposures["source"] == "a").sum()
    assert sent == pytest.approx(expected, abs=4 * expected**0.5)


def test_endless_and_thinned_exposures_are_refused(monkeypatch):
    monkeypatch.setattr("recspread.engine.exposures.MOST_EVENTS", 1000)
    with pytest.raises(recspread.InputError, match="shorter horizon"):
        run(time={"horizon": "end"}, keep_exposures=True)
    with pytest.raises(recspread.InputError, match=r"model\.friends"):
        run(
            network=edges("a-b"),
            model={"beta0": 1, "friends": {"exponent": 0}},
            keep_exposures=True,
        )
