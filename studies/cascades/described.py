"""Describes the tables and the manifest's keys that ``cascades`` writes, for the reference."""

from recspread.studies.shared.described import TableDescription

TABLES = {
    "cascades": TableDescription(
        about="It has a row for each cascade.",
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "item, replicate": "the run; a log has only replicate 0",
            "cascade": "its number within the strategy",
            "first_user, start, duration": (
                "the first adopter, their time, and the time from then to the last adoption"
            ),
            "size": "adopters",
            "depth, breadth": (
                "along credited links: the longest path from a root, and the most users at one "
                "depth"
            ),
            "virality": (
                "structural virality, the mean distance between two members; empty for one user"
            ),
            "roots, collisions": (
                "users with no sender, and with several; `collisions` is empty without exposures"
            ),
            "shape": "one of the names below",
        },
        notes=(
            "Where collisions close a cycle, `virality` is measured on a spanning tree that "
            "holds every credited link. That keeps the time linear, and is an upper bound on "
            "the mean distance over all links.\n\n"
            "The `shape` is the first of these that applies.\n\n"
            "- `single`, `pair`: one user, or two.\n"
            "- `star`: one sender.\n"
            "- `chain`: a single path.\n"
            "- `tree`: any other cascade without a collision.\n"
            "- `collision`: several senders and one receiver.\n"
            "- `common friends`: several roots, who each sent to the same receivers.\n"
            "- `merger`: any other cascade with collisions and no cycle, whatever the links' "
            "directions.\n"
            "- `mesh`: the rest."
        ),
    ),
    "links": TableDescription(
        about="It has a row for each link from a sender to an adopter.",
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "item, replicate, cascade": "as in `cascades`",
            "source, user, time": "the sender, the adopter, and the time of the adoption",
            "credited": "true for one link to each adopter who has any",
        },
    ),
    "sizes": TableDescription(
        about="It gives the distribution of sizes.",
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "size, cascades": "each size that occurs, and how often",
            "at_least, fitted": (
                "the share of cascades at least that large, as found and by the best power law"
            ),
        },
    ),
    "power_law": TableDescription(
        about="It fits a power law to the tail of the sizes, and tries three other laws.",
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "smallest, cascades": "where the tail starts, and how many cascades it has",
            "exponent, se": (
                "the chance of size n is proportional to n ^ −`exponent`; `se` takes the start "
                "as known"
            ),
            "distance": "the Kolmogorov–Smirnov distance",
            "alternative": "a row each for `exponential`, `lognormal` and `truncated_power_law`",
            "log_ratio, p_value": (
                "the log likelihood ratio on the tail, positive in favour of the power law, "
                "and its test"
            ),
        },
        notes=(
            "A discrete power law is fitted by maximum likelihood. Up to 40 starts for the "
            "tail are tried, and the one with the least Kolmogorov–Smirnov distance is kept. A "
            "tail needs 50 cascades in 5 different sizes, and an exponent below 12. If there "
            "is no such tail, the table has no rows and a caveat says so.\n\n"
            "All four laws are made discrete in the same way: the density at the whole numbers "
            "from `smallest`, divided by their sum. The truncated power law is n ^ −a × e ^ "
            "−bn, for any a.\n\n"
            "The exponential gets Vuong's test. The other two contain the power law, so their "
            "`log_ratio` is never positive, and is 0 where the best of them is the power law "
            "itself. They get the half chi-square test of a parameter on its boundary. Three "
            "laws are tried, so one wins only with a `p_value` below 0.05 / 3.\n\n"
            "- The verdict says that sizes follow no power law if an alternative wins. If "
            "several do, all are named but those that another clearly beats.\n"
            "- It says that they stray from a power law if none wins, but a chi-square test on "
            "bins of size rejects the power law at 1%.\n"
            "- It cannot tell a power law from an exponential if neither of those holds, and "
            "the power law does not beat the exponential.\n"
            "- Otherwise it says that they agree with a power law.\n\n"
            "Only in the last case do the verdict and the overview give the exponent. The "
            "table always has it.\n\n"
            "The far end of a lognormal or an exponential can pass for a power law. So the "
            "alternatives are also tried on all sizes, and if one wins there at 0.1% and "
            "passes the chi-square test, the verdict names it. The table still describes the "
            "tail. The tests take cascades as independent."
        ),
    ),
    "shapes": TableDescription(
        about=(
            "It groups cascades of 2 to 10 users by isomorphism of their directed links, with "
            "the commonest first."
        ),
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "size, shape": "as in `cascades`; different shapes can share a name",
            "links": "the canonical form, such as `0>1 0>2`",
            "cascades, share": "how many there are, and their share of all cascades with a link",
        },
    ),
    "adoption": TableDescription(
        about="It gives the chance of adopting after k friends, recommendations or repeats.",
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "by, count": "what is counted, and its value k, from 1 up",
            "at_risk, adopted": "the cases at k, and those of them that ended in an adoption",
            "probability, low, high": "their ratio, with a 95% Wilson interval",
        },
        notes=(
            "- By `friends`, the cases are pairs of a user and a run in which the user came to "
            "have exactly k adopting friends, and had not adopted. They count as adopted if "
            "they did so before they had more.\n"
            "- By `recommendations` it is the same, with k recommendations of the item.\n"
            "- By `repeats`, the cases are k-th recommendations from one user to another that "
            "were not late, counted over all items of a replicate. They count as adopted if "
            "they succeeded.\n\n"
            "A user who goes from 1 to 3 in one instant is never at risk at 2. A user who had "
            "not adopted by the end of the log counts as not adopting. So does one who could "
            "not, such as one who had the item before.\n\n"
            "A rising curve need not mean that friends persuade: users with many friends may "
            "differ from the rest. The intervals take cases as independent, and are too narrow "
            "where items differ a lot."
        ),
    ),
    "success": TableDescription(
        about="With exposures, it gives the share of recommendations that succeed.",
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "by, group": "`all`, a category and one of its values, or `item` and an id",
            "items": "the group's items that were recommended at all",
            "recommendations, late, successes": (
                "those that were not late, those that were, and those that succeeded"
            ),
            "rate, low, high": "`successes` / `recommendations`, with a 95% Wilson interval",
        },
        notes=(
            "Each adoption makes at most one recommendation a success: the latest one from the "
            "log's `source`, or else the latest of all. Its sender need not be an adopter.\n\n"
            "A simulated exposure is an edge that fired, and only affinity or a state makes a "
            "user ignore one. With no `data` or `receptiveness`, the rate is therefore close "
            "to 1."
        ),
    ),
    "regression": TableDescription(
        about="With exposures, it explains each item's success rate.",
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "term": "`constant`, `ln(senders)`, `ln(item.price)`, …",
            "coefficient, se, low, high, p_value": "with a 95% interval and a t test",
            "r_squared, items": "of the whole regression",
        },
        notes=(
            "The logarithm of each item's success rate is regressed on the logarithms of its "
            "recommendations, senders, recipients and predictors, by ordinary least squares. A "
            "predictor x that can be 0 enters as ln(1 + x), and one that can be negative "
            "enters as it is. In a simulation, the three counts are summed over replicates.\n\n"
            "Items with no success or a missing predictor are left out, and so is a term that "
            "the earlier ones determine. There must be 5 more items than terms. "
            "Recommendations are also the rate's denominator, so their coefficient is no "
            "measure of an effect."
        ),
    ),
    "giant": TableDescription(
        about=(
            "It follows the network of all items together, at 101 times. Any recommendation "
            "joins two users, also a late or ignored one. Without exposures, the links do."
        ),
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "time": "the time",
            "users, giant": (
                "those who have adopted, sent or received anything, and those in the largest "
                "component; means over replicates"
            ),
            "share": "their ratio",
        },
    ),
    "sensors": TableDescription(
        about=(
            "It says which users to watch so as to notice a cascade earliest. A sensor notices "
            "a cascade by joining it."
        ),
        columns={
            "strategy": "the strategy, which is `observed` for a log",
            "choice": "`chosen`, or `connected` for the baseline",
            "rank, user": (
                "the order of choice; a row's figures are for this user and all earlier ones "
                "together"
            ),
            "cascades": "how many are in the judging half",
            "noticed, low, high": (
                "the share of them that a sensor joins, with a 95% Wilson interval"
            ),
            "adopters": "the share of their users who are in the noticed ones",
            "delay": (
                "the mean time from a cascade's start to its first sensor, over the noticed ones"
            ),
        },
        notes=(
            "- Sensors are chosen on half of the cascades and judged on the rest. The halves "
            "are alternate replicates, or alternate items if there is one replicate. One item "
            "in one replicate gets no sensors, since no user is in two of its cascades.\n"
            "- Each sensor is the user who cuts the total time to notice the most. A missed "
            "cascade counts as noticed just after the longest one ends. On the choosing half, "
            "this saves at least 63% of what the best set would. The list ends early when "
            "nobody saves more.\n"
            "- Cascades of one user are left out, since nothing spread. All others weigh the "
            "same.\n"
            "- In a log, a cascade's first adopter counts, with no delay. In a simulation, "
            "only users who have a sender count, since whoever launches an item knows its "
            "seeds.\n"
            "- The baseline is as many adopters with the most neighbours, in either direction. "
            "Without a network, the links of the choosing half make the neighbours.\n\n"
            "A choice that notices more can have the longer `delay`, because it also finds the "
            "harder cascades."
        ),
    ),
}

MANIFEST = {
    "evidence": "what the links come from: `exposures`, `sources` or `friends`",
}
