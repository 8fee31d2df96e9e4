"""Queues requests, and hands them to the model in batches.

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
from recspread.serving.model import ListRequest, LiveRecommender
from recspread.serving.state import State

POSTING_TURN = 0.08  # seconds
READING_TURN = 0.03  # seconds


class UnavailableError(Exception):
    """The recommender or the disk failed."""


class RequestBatcher:
    """Takes posts and requests for lists, and answers them from the model's thread."""

    def __init__(
        self, model: LiveRecommender, state: State, thread: Executor, warn: Callable[[str], None]
    ) -> None:
        self.model, self._state, self._thread, self._warn = model, state, thread, warn
        self.fault: str | None = None
        """Set if the model could not be restored after a failed update."""
        self._posts: list[tuple[Interaction, asyncio.Future[None]]] = []
        self._list_requests: deque[tuple[ListRequest, asyncio.Future[Recommendations]]] = deque()
        self._just_posted: set[str] = set()
        self._worker: asyncio.Task[None] | None = None

    async def post(self, interaction: Interaction) -> None:
        """Return once the interaction is on the disk and in the model."""
        done: asyncio.Future[None] = self._future_answer()
        self._posts.append((interaction, done))
        await done
        self._just_posted.add(interaction.user)

    async def recommend(self, user: str, length: int) -> Recommendations:
        """Return a user's list. Their first after a post skips the queue, to show its effect."""
        future: asyncio.Future[Recommendations] = self._future_answer()
        if user in self._just_posted:
            self._just_posted.remove(user)
            self._list_requests.appendleft(((user, length), future))
        else:
            self._list_requests.append(((user, length), future))
        return await future

    def _future_answer(self) -> "asyncio.Future[Any]":
        """Make a future for one request, and start the worker if it is idle."""
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return self._worker.get_loop().create_future()

    async def _work(self) -> None:
        """Posts and lists take turns, so that a stream of either cannot starve the other."""
        while self._posts or self._list_requests:
            turn_ends = monotonic() + POSTING_TURN
            while self._posts and monotonic() < turn_ends:
                posts, self._posts = self._posts, []
                await self._run_batch(self._learn, posts)
            # The turn is timed from the second batch: the first may pay for a lazy update.
            await self._answer_lists()
            turn_ends = monotonic() + READING_TURN
            while self._list_requests:
                if self._posts and monotonic() > turn_ends:
                    break
                await self._answer_lists()

    async def _answer_lists(self) -> None:
        if count := min(len(self._list_requests), self.model.lists_at_once):
            batch = [self._list_requests.popleft() for _ in range(count)]
            await self._run_batch(self.model.lists, batch)

    async def _run_batch(
        self, job: Callable[[list[Any]], list[Any]], batch: "list[tuple[Any, asyncio.Future[Any]]]"
    ) -> None:
        """Run a job on the model's thread, and give each request its answer or the failure."""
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
        for (_, future), answer in zip(batch, answers, strict=True):
            if future.cancelled():
                continue
            if failure:
                future.set_exception(UnavailableError(failure))
            else:
                future.set_result(answer)

    def _learn(self, posted: list[Interaction]) -> list[None]:
        """Save and learn the posts. If that fails, fit the model again without them."""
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
