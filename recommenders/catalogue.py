"""Finds recommenders by name. Each is imported when asked for, since some need heavy libraries."""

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
