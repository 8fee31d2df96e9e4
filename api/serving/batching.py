"""The queue in front of the model.

One thread does all of the model's work, a batch at a time. So no reader sees half an update, a
recommender need not be thread-safe, and a burst of posts costs one update and one write to disk.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from time import monotonic
from typing import Any

from recspread.serving.messages import Interaction, Recommendations
from recspread.serving.model import LiveRecommender, Wish
from recspread.serving.state import State

POSTING_TURN, READING_TURN = 0.08, 0.03  # seconds


class UnavailableError(Exception):
    """The recommender or the disk failed."""


class RequestBatcher:
    def __init__(
        self, model: LiveRecommender, state: State, thread: Executor, warn: Callable[[str], None]
    ) -> None:
        self.model, self._state, self._thread, self._warn = model, state, thread, warn
        self.fault: str | None = None
        """Set if the model could not be restored after a failed update."""
        self._posts: list[tuple[Interaction, asyncio.Future[None]]] = []
        self._wishes: deque[tuple[Wish, asyncio.Future[Recommendations]]] = deque()
        self._owed_a_list: set[str] = set()
        self._clerk: asyncio.Task[None] | None = None

    async def post(self, interaction: Interaction) -> None:
        """Return once it is on the disk and in the model."""
        self._posts.append((interaction, done := self._ticket()))
        await done
        self._owed_a_list.add(interaction.user)

    async def recommend(self, user: str, length: int) -> Recommendations:
        """A user's first list after a post skips the queue, so that they see its effect."""
        ticket: asyncio.Future[Recommendations] = self._ticket()
        join = self._wishes.appendleft if user in self._owed_a_list else self._wishes.append
        self._owed_a_list.discard(user)
        join(((user, length), ticket))
        return await ticket

    def _ticket(self) -> "asyncio.Future[Any]":
        if self._clerk is None or self._clerk.done():
            self._clerk = asyncio.create_task(self._work())
        return self._clerk.get_loop().create_future()

    async def _work(self) -> None:
        """Posts and lists take turns, so that a stream of either cannot starve the other."""
        while self._posts or self._wishes:
            turn_ends = monotonic() + POSTING_TURN
            while self._posts and monotonic() < turn_ends:
                posts, self._posts = self._posts, []
                await self._settle(self._learn, posts)
            # The turn is timed from the second batch: the first may pay for a lazy update.
            await self._answer_some()
            turn_ends = monotonic() + READING_TURN
            while self._wishes and not (self._posts and monotonic() > turn_ends):
                await self._answer_some()

    async def _answer_some(self) -> None:
        if count := min(len(self._wishes), self.model.lists_at_once):
            await self._settle(self.model.lists, [self._wishes.popleft() for _ in range(count)])

    async def _settle(
        self, job: Callable[[list[Any]], list[Any]], batch: "list[tuple[Any, asyncio.Future[Any]]]"
    ) -> None:
        failure, answers = self.fault, [None] * len(batch)
        if not failure:
            try:
                work = self._thread.submit(job, [request for request, _ in batch])
                answers = await asyncio.wrap_future(work)
            except Exception as error:  # A plug-in may raise anything.
                self._warn(f"Requests failed: {error!r}")
                failure = (
                    "The recommender or its state file failed. The server's terminal says why."
                )
        for (_, ticket), answer in zip(batch, answers, strict=True):
            if ticket.cancelled():
                continue
            if failure:
                ticket.set_exception(UnavailableError(failure))
            else:
                ticket.set_result(answer)

    def _learn(self, posted: list[Interaction]) -> list[None]:
        try:
            with self._state.adding(posted):
                self.model.learn(posted)
        except Exception:
            try:
                self.model.fit(self._state.interactions())
            except Exception:
                self.fault = "The model was lost in a failed update. Restart the server."
            raise
        return [None] * len(posted)
