"""Declares the HTTP requests that the server answers.

Requests
--------

- ``GET /users/{user}/recommendations?n=10`` answers with ``user``, ``personal``, and up to ``n`` (1
  to 100) ``items`` with their ``scores``.
- ``POST /interactions`` answers with 201, with ``user``, ``item`` and ``adopted``.
- ``GET /health`` answers with ``status``, ``strategy``, and how many interactions were ``posted``.
- ``GET /docs`` and ``GET /openapi.json`` answer with a page to try the requests, which works
  offline,
  and its schema.

Ids are text. In a path, ``+``, ``/`` and ``=`` may stand as they are or be percent-encoded. A
mistake, such as an unknown item, gets 422 and a sentence in ``detail``. If the recommender or the
disk fails, the answer is 503, and the post is not kept.

A list never holds an item that the user has adopted or rated. Equal scores go to the more popular
item. ``personal`` is false where the list is simply the most popular items, with their numbers of
adopters as the scores:

- the user is unknown, or has adopted nothing in either domain;
- the recommender gives all items the same score for this user;
- the strategy is ``popularity``.

A post has these fields.

- ``user`` is a known or a new id, of up to 256 characters.
- ``item`` is an item of the data; to add items, list them in ``data.items`` and restart.
- ``rating`` is optional, on the data's scale, and an adoption by the data's rule. Without it the
  post is an adoption. Where the data has no ratings, it is a count.
- ``time`` is optional, and not in the future: an ISO 8601 date (UTC unless it has a zone), Unix
  seconds, or days if below 10⁸; days may run to twice the data's latest, since its clock may be its
  own. Without it, the data's latest time.

The 201 comes when the row is on the disk and in the model, so every list requested afterwards
reflects it. A post replaces what was known about its pair, so sending it twice does no harm.
"""

from importlib.metadata import version
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Path, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse, Response
from fastapi_offline import FastAPIOffline

from recspread.serving.batching import RequestBatcher, UnavailableError
from recspread.serving.guards import MOST_BODY_BYTES, problem
from recspread.serving.messages import (
    LONGEST_LIST,
    Health,
    Interaction,
    Problem,
    Receipt,
    Recommendations,
)
from recspread.text import printable

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused."},
    503: {"model": Problem, "description": "The recommender or the disk failed."},
}


def build_app(batcher: RequestBatcher, strategy: str) -> FastAPI:
    """Make the application that passes requests to the batcher."""
    app = FastAPIOffline(
        title="recspread",
        version=version("recspread"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False},
        responses=_PROBLEMS,
        exception_handlers={RequestValidationError: _invalid, UnavailableError: _unavailable},
    )

    @app.get("/users/{user:path}/recommendations")
    async def recommendations(
        user: Annotated[str, Path(description="Any id. Unknown users get the most popular items.")],
        n: Annotated[int, Query(ge=1, le=LONGEST_LIST, description="The list's length.")] = 10,
    ) -> Recommendations:
        """A user's best items, among those that they neither have nor have rated."""
        return await batcher.recommend(user, n)

    @app.post("/interactions", status_code=201, max_body_size=MOST_BODY_BYTES)
    async def post_interaction(posted: Interaction) -> Receipt:
        """By the time of the answer it is on the disk, and every later list reflects it."""
        if objection := batcher.model.objection(posted):
            raise HTTPException(422, objection)
        await batcher.post(posted)
        adopted = batcher.model.scale.is_adoption(posted.rating)
        return Receipt(user=posted.user, item=posted.item, adopted=adopted)

    @app.get("/health")
    async def health() -> Health:
        """Answers without waiting for the model."""
        if batcher.fault:
            raise UnavailableError(batcher.fault)
        return Health(strategy=strategy, posted=batcher.model.posted)

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")

    return app


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Name the first mistake. FastAPI's own answer quotes the input, and fails on NaN."""
    first = error.errors()[0]
    key = [part for part in first["loc"] if isinstance(part, str)][-1]
    reason = first["msg"].removeprefix("Value error, ")
    return problem(422, printable(f"{key}: {reason[0].upper()}{reason[1:]}."))


async def _unavailable(request: Request, error: UnavailableError) -> Response:
    return problem(503, str(error))
