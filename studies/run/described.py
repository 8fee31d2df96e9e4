"""Describes the tables and the manifest's keys that ``run`` writes, for the reference."""

from recspread.studies.shared.described import TableDescription

TABLES = {
    "runs": TableDescription(
        about="It has a row for each strategy, item and replicate.",
        columns={
            "strategy, item, replicate": "the cascade",
            "seeds": "adoptions on being shown the item, also through an intervention",
            "reach": "users who ever adopted, seeds included, each counted once",
            "half_time": (
                "the time from the launch until half of the new adopters had come, leaving out "
                "those who had the item before; empty if there were none"
            ),
            "peak_speed": (
                "the most new adopters in one of the narrowest bins, per time unit, without seeds"
            ),
            "peak_time": "the end of that bin, from time 0; empty if nothing spread",
            "S, I": "for each state, the users in it at the end",
            "shown": "how many times the item was shown",
            "eligible": "users who did not have the item before",
            "split": "the hold-out split, or 0",
        },
    ),
    "curves": TableDescription(
        about="It gives shares of users over time, with bands.",
        columns={
            "strategy": "the strategy",
            "by, group": (
                "an entry of `group_by` and one of its values; both are `all` for the whole"
            ),
            "measure": "`adopted` for users who ever adopted, or a state for the users now in it",
            "bin": "the entry of `time.bin`, such as `week`",
            "time": "0, or the end of a bin",
            "mean, se": (
                "the share of the group's users, averaged over its items and over replicates"
            ),
            "low, high": "the 5% and 95% points of that share over replicates",
        },
        notes=(
            "The band from `low` to `high` shows how much one replicate varies, and does not "
            "narrow with more of them. A value includes the events at exactly `time`, so the "
            "row at 0 has the seeds. The last row is at the horizon, even inside a bin. With "
            "`horizon: end` it closes the bin of the last event.\n\n"
            "`group_by` takes attributes such as `user.city` and `item.genre`, and `item` or "
            "`user` for one group each. Users or items that lack the attribute form the group "
            "`(unknown)`."
        ),
    ),
    "summary": TableDescription(
        about="It gives each strategy's means, with intervals.",
        columns={
            "strategy": "the strategy",
            "measure": (
                "`eligible`, `shown`, `seeds`, `reach`, `half_time`, `peak_speed` or a state, "
                "as in `runs`; or a part of the reach: `anyway`, `direct`, `word_of_mouth` or "
                "`extra`"
            ),
            "mean, se": "the mean per item",
            "low, high": "a 95% interval for the mean",
        },
    ),
    "comparison": TableDescription(
        about=(
            "It gives the paired differences between strategies, and has no rows if there is "
            "only one."
        ),
        columns={
            "strategy, versus": "each pair once, in the scenario's order",
            "measure": "`seeds`, `reach`, `half_time` or `peak_speed`",
            "difference, se": "the mean per item of `strategy` minus `versus`",
            "low, high, p_value": "a 95% interval and a t test, for this pair alone",
            "significant": "whether it stands at 5%, allowing for all pairs on this measure",
        },
    ),
    "groups": TableDescription(
        about="It gives the final shares in each group.",
        columns={
            "strategy, by, group": "as in `curves`",
            "users, items": "the size of the group",
            "exposure": "showings for each pair of a user and an item in the group",
            "adopted, se": "the share of those pairs that ended in an adoption",
        },
    ),
    "equity": TableDescription(
        about=(
            "It gives the gaps between groups, with a row for each strategy and entry of "
            "`group_by`. It leaves `(unknown)` out."
        ),
        columns={
            "strategy, by": "the strategy, and an entry of `group_by`",
            "best, worst": "the groups with the highest and lowest `adopted`",
            "gap, se": "the difference between them",
            "significant": (
                "whether the gap stands at 5%, allowing for all pairs of groups, against the "
                "noise of the runs and, for a user attribute, against users grouped at random; "
                "if not, `best` and `worst` may be chance, and the report does not name them"
            ),
            "gini_exposure, gini_adoption": (
                "the Gini coefficient between groups, weighted by size; 0 is even"
            ),
        },
    ),
    "outbreaks": TableDescription(
        about=(
            "It gives the chance and the size of a large spread, where runs either die out or "
            "take off."
        ),
        columns={
            "strategy, item": "the strategy and the item",
            "chance, chance_low, chance_high": (
                "the share of runs that take off, with Wilson's 95% interval"
            ),
            "reach, low, high": "their mean reach, with a 95% interval",
            "half_time": "their mean half time; that in `summary` includes the runs that die out",
            "reach_otherwise": "the mean reach of the other runs",
        },
        notes=(
            "It has a row for each strategy and item whose runs fall into two kinds, and is "
            "absent if none do. The runs are counted by how many users they won, in classes of "
            "doubling size. They are of two kinds if some classes hold clearly fewer runs than "
            "a class on either side, and are cut at the emptiest. That takes several runs of "
            "each kind."
        ),
    ),
    "persistence": TableDescription(
        about=(
            "It says what is left at the horizon in models such as `sis`, if the horizon is a time."
        ),
        columns={
            "strategy": "the strategy",
            "mean, low, high": (
                "users per item who are infectious at the horizon, with a 95% interval"
            ),
            "alive": "the share of runs in which any are",
            "change, change_low, change_high": (
                "how that count changed over the last quarter of the time, in whole bins"
            ),
        },
        notes=(
            "The verdict says that a spread has levelled off if it is alive in most runs and "
            "the interval of `change` lies within 10% of `mean`. A clear change of over 5% is "
            "called rising or falling."
        ),
    ),
    "seeds": TableDescription(
        about="It says who was shown what, in the first `keep_events` replicates.",
        columns={
            "strategy, item, replicate": "the cascade",
            "user, time": "who was shown the item, and when",
            "accepted": (
                "whether they took it up; one who is blocked or not susceptible still does not "
                "become a seed"
            ),
        },
    ),
    "events": TableDescription(
        about="It has every event of the first `keep_events` replicates.",
        columns={
            "strategy, item, replicate": "the cascade",
            "time, user, state": "when a user entered a state",
            "source": (
                "who passed the item on; missing for a seed, outside exposure or a transition"
            ),
        },
    ),
    "exposures": TableDescription(
        about="With `keep_exposures`, it has every time that an edge fired in those replicates.",
        columns={
            "strategy, item, replicate": "the cascade",
            "time, source, user": "when, who recommended the item, and to whom",
        },
        notes=(
            "Affinity scales the hazard, as if users ignored the other share of what they are "
            "sent. Those ignored recommendations are here too, as are repeats and those that "
            "came after the receiver had adopted. Recording them changes no event. It is "
            "refused with interventions, `lt`, `friends`, `fatigue`, `cross_effect`, a "
            "repeating `table`, and states more susceptible than the first."
        ),
    ),
    "cocoon": TableDescription(
        about="With rounds or `cocoon`, it says how consumption narrows over time.",
        columns={
            "strategy, measure": (
                "the strategy and the measure; one with no value, such as the exposure of "
                "`none`, has no row"
            ),
            "time": "0 and the ends of the narrowest bins, thinned to about 60",
            "mean, se, low, high": "as in `curves`",
            "difference, difference_se": "the strategy minus `none`, on shared draws",
        },
    ),
    "sensitivity": TableDescription(
        about="It gives each strategy's reach under weaker or stronger word of mouth.",
        columns={
            "strategy": "the strategy",
            "background": "`default`, a number, or `none` where nothing is held out",
            "beta0": (
                "the strength of word of mouth; for `ic` and contacts the column is called "
                "`probability`, and for `wc` and `lt` it is called `strength` and is 0 or 1"
            ),
            "versus": "the best of the other strategies there",
            "lead, lead_low, lead_high": (
                "the paired difference in reach from it, with a 95% interval"
            ),
            "mean, low, high": "the reach per item",
        },
    ),
    "budgets": TableDescription(
        about=(
            "In a sweep of `seeding.budget` or `seeding.lists`, it says what each adds and earns."
        ),
        columns={
            "strategy, shown": "a strategy, and the users shown each item at this point",
            "extra, extra_low, extra_high": (
                "adoptions per item over no campaign, with a 95% interval"
            ),
            "marginal, marginal_low, marginal_high": (
                "the extra for each showing beyond the next smaller budget"
            ),
            "profit, profit_low, profit_high": "`value` × extra − `cost` × shown",
        },
    ),
    "actual": TableDescription(
        about="Under a split in time, it sets what really followed beside the model.",
        columns={
            "item, before, held_out": "an item, and its adoptions before the split and ever after",
            "watched, actual": (
                "the horizon, or less if the data ends sooner, and the adoptions within it"
            ),
            "predicted, low, high": (
                "the model's adoptions within the horizon without a campaign, with a 90% band"
            ),
        },
    ),
    "picks": TableDescription(
        about="With `keep_picks`, it says whom to show each item to.",
        columns={
            "strategy, item, user": "whom to show what",
            "rank, score": "the user's place from 1, and their score if the strategy has one",
        },
        notes=(
            "`keep_picks: true` fits each strategy once more, on all the data, and writes "
            "`picks`. Nobody is picked for an item that they have met, at any rating. A table "
            "of scores is used as it is: its rows with the split `all`, or else the mean of "
            "its folds. Ties at the cut are drawn by `seed`."
        ),
    ),
    "points": TableDescription(
        about="It has a row for each point of a sweep.",
        columns={
            "verdict, winner": "the answer at this point; `winner` is empty if there is none",
            "clipped_share": (
                "with fixed steps, the share of edges whose probability exceeds 1 at the "
                "hazard's peak"
            ),
        },
        notes=(
            "For plain `sis` on up to a million edges, it also has `threshold_ratio`: `beta0` "
            "× λ₁ / `recovery`, below 1 of which a spread must die out. A sweep of either rate "
            "marks that threshold in its verdict and figure."
        ),
    ),
    "by_hazard": TableDescription(
        about="If the report has sliders, it gives the curves against the accumulated hazard.",
        columns={
            "strategy": "the strategy",
            "hazard": "the hazard that has accumulated since the launch, along an edge of weight 1",
            "mean, low, high": "the share of users who have adopted by then, with its band",
            "leads": "whether the strategy beats all others significantly there",
            "replicates": "how many were used",
        },
    ),
    "clocks": TableDescription(
        about="If the report has sliders, it turns times into those hazards.",
        columns={
            "beta0": "the scenario's rate; at another, the hazard is in proportion",
            "decay": "a position of its slider, or 0",
            "time, hazard": "a time, and the hazard that has accumulated by then",
        },
    ),
}

MANIFEST = {
    "winner": "the strategy that wins on reach, if any does and there is no sweep",
    "clipped_share, threshold_ratio": "as in `points`, if there is no sweep",
    "swept": "a sweep's keys",
    "threshold": "the `key` and `value` at which a sweep meets the epidemic threshold, if known",
    "sending": "the infectious state, if users can leave it",
    "shows_parts, shows_sensitivity, has_picks": (
        "which parts of a decision the report and the terminal show"
    ),
}
