"""Writes the section on whom to watch."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.figures.cascade_sensors import plot_sensors
from recspread.output.page.blocks import Block, Cell, Folded, Table
from recspread.output.page.numbers import estimate, plain, share
from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.cascades.page.parts import rows_to_draw, strategy_table
from recspread.studies.shared.page.context import ReportContext
from recspread.studies.shared.page.gallery import blank_axes

MOST_LISTED = 20
_CHOICES = {"chosen": "chosen", "connected": "best connected"}


def sensors_section(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    table = context.result.tables.get("sensors")
    if table is None or table.empty:
        return
    yield (
        "A sensor is a user who is watched, and notices a cascade by joining it. Sensors are "
        "chosen on half of the cascades that have a link, to notice them soonest, and judged on "
        "the other half."
    )
    sensors, left_out = rows_to_draw(context, "sensors")
    if len(sensors):
        caption = (
            "The share of cascades that the chosen users notice, beside that for as many of the "
            f"adopters with the most neighbours.{left_out}"
        )
        yield context.gallery.add("sensors", plot_sensors(sensors, blank_axes()), caption)
    yield _totals_table(context, table.drop_duplicates(["strategy", "choice"], keep="last"))
    for name, rows in table[table["choice"] == "chosen"].groupby("strategy", sort=False):
        yield Folded(f"Whom to watch ({name})", [_chosen_users_table(context, rows)])


def _totals_table(context: ReportContext[CascadeFindings], totals: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{row['rank']:,} {_CHOICES[row['choice']]}",
            plain(row["cascades"]),
            estimate(row["noticed"], row["low"], row["high"], share),
            share(row["adopters"]),
            plain(row["delay"]),
        ]
        for row in totals.to_dict("records")
    ]
    caption = (
        "The 95% intervals take cascades as independent. Adopters is the share of all their users "
        "who are in the noticed ones, and the delay is the mean age at which those were noticed."
    )
    headers = ["Watching", "Cascades", "Noticed", "Adopters", f"Delay ({context.unit}s)"]
    return strategy_table(context, totals, headers, rows, caption, text_columns=1)


def _chosen_users_table(context: ReportContext[CascadeFindings], chosen: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = [
        [str(row["user"]), share(row["noticed"])]
        for row in chosen.head(MOST_LISTED).to_dict("records")
    ]
    caption = "In the order of choice, with the share of cascades noticed by all up to there."
    if not context.result.scenario["name_users"]:
        caption += " sensors.csv lists them all by id, in the same order."
    elif len(chosen) > MOST_LISTED:
        caption += " The others are in sensors.csv."
    return Table(["User", "Noticed so far"], rows, caption)
