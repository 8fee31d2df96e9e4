"""The verdict claims no more than the trials bear."""

import numpy as np
import pandas as pd
import pytest

from recspread import Network
from recspread.studies.experiment.designs import Design
from recspread.studies.experiment.summary import closer_design, experiment_table
from recspread.studies.experiment.verdict import experiment_verdict

from support import edges

REPLICATES = 100
NETWORK = Network.of(edges("a-b c-d"))
SWINGS = np.resize([1.0, -1.0], REPLICATES)


def trials_of(measured=0.1, power=100, alarms=5, spread=0.01):
    """Make trials of which ``power`` are significant, and ``alarms`` are so under a placebo."""
    replicate = np.arange(REPLICATES)
    return {
        "replicate": replicate,
        "measured_effect": measured + spread * SWINGS,
        "p_value": np.where(replicate < power, 0.01, 0.5),
        "placebo_p_value": np.where(replicate < alarms, 0.01, 0.5),
    }


def judged(true=0.1, is_fitted=False, evidence=REPLICATES, **designs):
    parts = [
        pd.DataFrame(own).assign(assign=name, true_effect=true) for name, own in designs.items()
    ]
    trials = pd.concat(parts, ignore_index=True)
    trials["spillover"] = trials["measured_effect"] - trials["true_effect"]
    units = [Design(name, np.arange(4), NETWORK.user_hashes, 0.5) for name in designs]
    table = experiment_table(trials, units, NETWORK, evidence)
    return experiment_verdict(table, "new", "old", closer_design(trials, evidence), is_fitted)


@pytest.mark.parametrize(
    ("user", "cluster", "choice", "words"),
    [
        (trials_of(0.02), trials_of(), "cluster", "misses about 80%"),
        (trials_of(), trials_of(spread=0.05), "user", "no clear bias"),
        (trials_of(), trials_of(), None, "cannot tell which"),
        (trials_of(0.02), trials_of(power=30), "user", "and not by how much"),
        (trials_of(0.15), trials_of(power=30), "user", "overstates that by about 50%"),
        (
            trials_of(0.02),
            trials_of(power=82),
            None,
            "more replicates to tell if it has that power",
        ),
        (
            trials_of(power=10),
            trials_of(power=82),
            None,
            "more replicates to tell if a test by cluster",
        ),
        (trials_of(power=10), trials_of(power=60), None, "Neither design"),
        (trials_of(-0.05), trials_of(), "cluster", "wrong sign, and has a power of 0%"),
        (trials_of(0.02), trials_of(alarms=25), "user", "Do not trust the test by cluster"),
    ],
)
def test_a_design_is_named_only_if_it_is_clearly_the_one_to_use(user, cluster, choice, words):
    verdict, design = judged(user=user, cluster=cluster)
    assert design == choice
    assert words in verdict


def test_an_effect_within_the_noise_favours_no_design():
    verdict, design = judged(
        0.001 + 0.02 * SWINGS, user=trials_of(0.05), cluster=trials_of(0, power=5)
    )
    assert design is None
    assert verdict.startswith("These replicates show no effect")
    assert "by user would mislead" in verdict
    assert "by cluster would mislead" not in verdict


def test_replicates_that_share_a_hold_out_are_one_piece_of_evidence():
    trials = trials_of(0.105)
    assert "no clear bias" not in judged(user=trials)[0]
    assert "no clear bias" in judged(user=trials, evidence=10)[0]


def test_fitted_rates_are_not_called_assumed():
    assert "assumed" not in judged(user=trials_of(), is_fitted=True)[0]
