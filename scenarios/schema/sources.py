"""Where the network and the data come from."""

import inspect
from os import PathLike
from typing import Annotated, Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from recspread.common.errors import InputError, KeyedError
from recspread.common.units import Unit
from recspread.engine.generators import GENERATORS
from recspread.engine.settings import Duration, Factor, Positive, Settings, Share
from recspread.scenarios.schema.table_format import FORMAT_KEYS, TableFormat
from recspread.scenarios.schema.values import Count, Names, Source, TableSource, Whole, live

Columns = dict[str, str] | list[str]

FILE_KEYS = {"columns", "layout", "time_unit", "directed", "reverse", "weighted", *FORMAT_KEYS}
GENERATOR_KEYS = {
    name: dict(inspect.signature(generate).parameters) for name, generate in GENERATORS.items()
}


class Graph(TableFormat):
    """One source of edges."""

    file: Source | None = None
    """A table of edges, an adjacency matrix or list, or a GraphML, GML, Pajek or Matrix Market
    file."""
    layout: Literal["edges", "matrix", "lists"] | None = None
    """What a text file holds: a row for each edge, an adjacency matrix, or on each line a user and
    then their friends."""
    directed: bool | None = None
    """Content flows only from source to target. Edge lists are undirected by default."""
    reverse: bool = False
    """A row `a b` means that a follows b, so content flows from b to a."""
    weighted: bool | None = None
    """`false` ignores the edges' weights. By default they are used if there are any."""
    columns: Columns | None = None
    """The columns' roles in order, or each role's name or position."""
    time_unit: Unit | None = None
    """The unit of edge times that are plain numbers; by default `time.unit`."""
    graph: SkipJsonSchema[Annotated[Any, AfterValidator(live)]] = None
    """From Python: an igraph or NetworkX graph, a SciPy matrix or a `Network`."""

    generator: (
        Literal[
            "barabasi_albert",
            "erdos_renyi",
            "watts_strogatz",
            "communities",
            "configuration",
            "complete",
            "taste",
        ]
        | None
    ) = None
    """A random network, or `taste`, which links users with similar histories."""
    users: Annotated[Count, Field(ge=2)] | None = None
    """How many users to generate. With data there are as many as it has."""
    m: Count | None = None
    """`barabasi_albert`: the links of each newcomer (3)."""
    mean_degree: Positive | None = None
    """`erdos_renyi`, `watts_strogatz` and `communities`: the mean number of friends."""
    rewire: Share | None = None
    """`watts_strogatz`: the chance that an edge moves one of its ends (0.1)."""
    groups: Count | None = None
    """`communities`: how many. Each user gets the attribute `community`."""
    mixing: Share | None = None
    """`communities`: the share of edges between groups (0.1)."""
    degrees: list[Whole] | None = None
    """`configuration`: each user's degree."""
    exponent: Positive | None = None
    """`configuration`: instead of `degrees`, draw them from a power law with this exponent."""
    min_degree: Count | None = None
    """`configuration`: the least of the power-law degrees (2)."""
    neighbours: Count | None = None
    """`taste`: each user links to this many of the most similar (5)."""
    placement: Literal["random", "activity"] | None = None
    """How the data's users are put on a generated network: at random (the default), or the most
    active on the best connected."""
    seed: Whole | None = None
    """Keeps a generated network fixed while the scenario's seed changes."""

    short_forms: ClassVar[tuple[str, ...]] = ("string",)

    @classmethod
    def _expand(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return value
        return {"file" if isinstance(value, str | PathLike | pd.DataFrame) else "graph": value}

    @property
    def has_source(self) -> bool:
        return any(source is not None for source in (self.file, self.graph, self.generator))

    @model_validator(mode="after")
    def _uses_what_it_is_given(self) -> Self:
        used, what = set[str](), "a network with no file or generator"
        if self.has_source:
            self.require_one("file", "generator", *["graph"] * (self.graph is not None))
        if self.file is not None:
            used, what = {"file", *FILE_KEYS}, "a network file"
        elif self.graph is not None:
            used, what = {"graph", "directed", "weighted"}, "a graph object"
        elif self.generator == "taste":
            used, what = {"generator", "neighbours"}, "the taste graph"
        elif self.generator:
            parameters = GENERATOR_KEYS[self.generator]
            used, what = {"generator", "placement", *parameters}, f"the {self.generator} generator"
            for key, parameter in list(parameters.items())[2:]:
                if parameter.default is parameter.empty and getattr(self, key) is None:
                    raise InputError(f"The {self.generator} generator needs {key}.")
            used -= {"min_degree"} if self.degrees else set()
        self.refuse(set(Graph.model_fields) - used, f"This key does not apply to {what}.")
        if self.directed is False:
            self.refuse(["reverse"], "An undirected network cannot be reversed.")
        return self


class Layer(Graph):
    """A layer has the keys of a network, or none if its rows are in the network's own file."""

    rate: Factor = 1.0
    """A factor on the hazard of this layer's edges. A bare number in place of a layer sets it."""

    short_forms = ("string", "number")

    @classmethod
    def _expand(cls, value: Any) -> Any:
        is_number = isinstance(value, int | float) or (
            isinstance(value, str) and value.strip("0123456789.eE+-% ") == ""
        )
        return {"rate": value} if is_number else super()._expand(value)


class NetworkSource(Graph):
    """A file, a generator, or layers of them. A bare path is `file`."""

    layers: Annotated[dict[str, Layer], Field(min_length=1)] | None = None
    """Several networks over the same users, by name."""
    repeat: Duration | None = None
    """Timed edges come again with this period, up to the horizon."""

    @model_validator(mode="after")
    def _has_edges(self) -> Self:
        own = [layer.has_source for layer in (self.layers or {}).values()]
        if not self.has_source and not (own and all(own)):
            raise InputError("Give a file or a generator, for the network or for each layer.")
        if self.generator and own:
            raise InputError("With layers, put the generator inside the layer that it makes.")
        return self


class SyntheticSource(Settings):
    """A second domain for the synthetic platform, with songs of its own."""

    overlap: Annotated[Share, Field(gt=0)] = 0.8
    """The share of the platform's users who also use it."""
    correlation: Share = 0.8
    """Between a user's tastes in the two domains: 0 is unrelated, and 1 the same."""
    items: Annotated[Count, Field(ge=20, le=1_000_000)] | None = None
    """How many songs it has; by default as many as the platform."""
    views: Annotated[Positive, Field(le=1000)] | None = None
    """How many of them a user has come across; by default as on the platform."""

    short_forms = ("boolean",)


class Synthetic(Settings):
    """A made-up music platform whose true tastes are known."""

    users: Annotated[Count, Field(ge=10, le=10_000_000)] = 27_244
    """How many listeners it has."""
    items: Annotated[Count, Field(ge=20, le=1_000_000)] = 3_000
    """How many songs it has."""
    views: Annotated[Positive, Field(le=1000)] = 60.0
    """How many songs a user has come across, on average. About half are clicked."""
    seed: Whole | None = None
    """Keeps the platform fixed while the scenario's seed changes."""
    source: SyntheticSource | None = None
    """A second domain, for cross-domain recommenders."""

    short_forms = ("boolean",)


class DataTables(TableFormat):
    """The files of one domain. A bare path is `path`."""

    path: Source | None = None
    """A table of interactions, or a known folder such as Last.fm's or KKBox's."""
    users: TableSource | None = None
    """A table of user attributes."""
    items: TableSource | None = None
    """A table of item attributes."""
    columns: Columns | None = None
    """The interaction table's roles in order, or each role's name or position."""
    min_rating: Annotated[float, Field(allow_inf_nan=False)] | None = None
    """The lowest rating that counts as an adoption."""
    features: Names | None = None
    """The item columns that `content` matches on."""

    short_forms = ("string",)
    short_key = "path"


class DataSource(DataTables):
    """Interactions and attributes. A bare path is `path`."""

    synthetic: Synthetic | None = None
    """A generated platform instead of files."""
    source: DataTables | None = None
    """A second domain for cross-domain recommenders, whose users are matched by id."""
    cold: Annotated[Share, Field(gt=0, lt=1)] | None = None
    """This share of the users in both domains get `yes` as their attribute `cold`, and strategies
    see none of their history outside the source."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.synthetic is not None:
            self.refuse(["source"], "The data is synthetic, so use data.synthetic.source.")
            self.refuse(DataTables.model_fields, "The data is synthetic.")
        elif self.path is None:
            keys = ["columns", "min_rating", "features", "source", *FORMAT_KEYS]
            self.refuse(keys, "This key needs data.path.")
            if self.users is None and self.items is None:
                raise InputError("Give a path, or `synthetic: {}`.")
        if self.source is not None and self.source.path is None:
            raise KeyedError("source", "Give the path of the second domain's interactions.")
        if (self.synthetic or self).source is None:
            key = "data.synthetic.source" if self.synthetic else "data.source"
            self.refuse(["cold"], f"Cold users are known from a second domain, so set {key}.")
        return self


class LogSource(TableFormat):
    """What was observed, for `fit` and `cascades`. A bare path is `file`."""

    file: Source
    """A table of adoptions, `item, user, time`, or anything dated that `data.path` takes. `--log`
    sets this."""
    exposures: TableSource | None = None
    """A table of who recommended what to whom: `item, source, user, time`."""
    columns: Columns | None = None
    """The roles of the columns of `file` in order, or each role's name or position."""
    min_rating: Annotated[float, Field(allow_inf_nan=False)] | None = None
    """If the rows have ratings, the lowest that counts as an adoption."""
    time_unit: Unit | None = None
    """The unit of times that are plain numbers; by default `time.unit`."""

    short_forms = ("string",)
    short_key = "file"
