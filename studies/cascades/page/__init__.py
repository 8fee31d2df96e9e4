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
        }
    )
