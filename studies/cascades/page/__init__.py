"""Lays out the page of a study of cascades."""

from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.cascades.page.rates import adoption_section, success_section
from recspread.studies.cascades.page.sensors import sensors_section
from recspread.studies.cascades.page.structure import (
    growth_section,
    notes_section,
    shapes_section,
    sizes_section,
)
from recspread.studies.shared.page.context import Layout, ReportContext

_TERMS = {
    "Cascade": "the users who took up (adopted) one item and are linked by who passed it to whom. "
    "Its size is their number.",
    "Power law": "a pattern of sizes in which huge cascades are rare, but do occur. Under a "
    "lognormal, a truncated power law or an exponential, the largest are rarer.",
    "Held out": "set aside while the users to watch were chosen, so as to judge them fairly.",
    "Noise": "what the luck of the sample can explain.",
}


def layout(context: ReportContext[CascadeFindings]) -> Layout:
    return Layout(
        {
            "Sizes": sizes_section(context),
            "Shapes": shapes_section(context),
            "Adoption": adoption_section(context),
            "Success": success_section(context),
            "Growth": growth_section(context),
            "Sensors": sensors_section(context),
            "Notes": notes_section(context),
        },
        study="Cascades",
        question="How far do items pass from user to user, and whom should one watch to notice?",
        terms=_TERMS,
    )
