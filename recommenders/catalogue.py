"""Finds recommenders by name. Each is imported when asked for, since some need heavy libraries.

What they learn from
--------------------

``popularity``, ``ease`` and ``als`` learn from adoptions alone. ``content`` also uses the items'
features, ``collaborative`` the attributes, and ``cluster`` the times. ``user_knn``, ``mf``,
``hybrid`` and ``bias`` learn from ratings, and predict them. Clicks are ratings of 0 and 1. Where
the data has no ratings, each adoption is a rating of 1.

The best predictor of ratings ranks badly, since it ignores which items a user is likely to meet. So
``user_knn``, ``mf`` and ``hybrid`` rank by *liking*: the rating as a share of the highest, and 0
for an unrated pair. ``bias`` does rank by its predictions, and is a floor for rating errors only.

Updates
-------

In rounds and serving, the built-in ones take in new pairs without a full fit. That is exact for
``popularity`` and ``content``, and for ``collaborative`` while the items asked for × all items is
at most 16.7 million. The others update the users and items that changed most, and catch up in later
updates. ``ease`` is fitted anew when the adoptions have grown by a fifth, and ``als``, ``mf`` and
``cluster`` when they have doubled.

Plug-ins
--------

A scenario file cannot run code, so install the recommender as a plug-in. In its package's
``pyproject.toml``:

```toml
[project.entry-points."recspread.recommenders"]
busiest = "my_package:Busiest"
```

The strategy is then ``busiest``, or ``{kind: busiest, options: {power: 2}}``. Options are passed to
the constructor, converted to its annotated types. Without an annotation, an option from a file is
text.
"""

from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

PLUG_INS = "recspread.recommenders"

BUILT_IN = {
    "popularity": "popularity:Popularity",
    "collaborative": "collaborative:Collaborative",
    "content": "content:Content",
    "user_knn": "user_knn:UserKnn",
    "mf": "mf:Factorisation",
    "hybrid": "hybrid:Hybrid",
    "als": "als:Als",
    "ease": "ease:Ease",
    "cluster": "clusters:Cluster",
    "bias": "bias:Bias",
    "source_bias": "cross_domain.baseline:SourceBias",
    "emcdr": "cross_domain.emcdr:Emcdr",
    "sscdr": "cross_domain.sscdr:Sscdr",
    "tmcdr": "cross_domain.tmcdr:Tmcdr",
    "cmf": "cross_domain.cmf:Cmf",
    "cst": "cross_domain.cst:Cst",
    "kerkt": "cross_domain.kerkt:Kerkt",
    "conet": "deep.conet:Conet",
    "ppgn": "deep.ppgn:Ppgn",
    "shared_dnn": "deep.shared_dnn:SharedDnn",
    "cdl": "deep.cdl:Cdl",
    "dmf_cdr": "deep.dmf_cdr:DmfCdr",
}


def names() -> list[str]:
    return [*BUILT_IN, *entry_points(group=PLUG_INS).names]


def class_named(name: str) -> Any:
    """Return the class of a built-in recommender or a plug-in, or None if there is none."""
    if name in BUILT_IN:
        return resolve_name(f"recspread.recommenders.{BUILT_IN[name]}")
    for plug_in in entry_points(group=PLUG_INS, name=name):
        return plug_in.load()
    return None


def is_built_in(recommender: object) -> bool:
    return type(recommender).__module__.startswith("recspread.")
