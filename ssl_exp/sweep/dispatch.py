"""Hands groups of runs to workers, keeping neighbors in the plan on the same worker."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, NamedTuple

from ssl_exp.sweep.executors import Workers
from ssl_exp.sweep.plan import Run
from ssl_exp.sweep.worker import Order, Outcome

#: A run that has been on this many dying workers is taken to be the cause.
MOST_DEATHS = 3
POLL_SECONDS = 0.5


class _Group(NamedTuple):
    runs: list[Run]
    order_for: Callable[[Run], Order]
    deaths: int = 0


class Dispatcher:
    """Each worker has a stretch of the plan. One that runs out takes half of the longest."""

    def __init__(self, workers: Workers, notify: Callable[[str], None]) -> None:
        self._workers = workers
        self._notify = notify
        self._unclaimed: deque[_Group] = deque()
        self._queues: dict[str, deque[_Group]] = {}
        self._table_at: dict[str, str] = {}
        self._under_way: dict[Future[Any], tuple[str, _Group]] = {}

    def outcomes(
        self, groups: list[list[Run]], order_for: Callable[[Run], Order]
    ) -> Iterator[list[tuple[Run, Outcome]]]:
        """Each group's outcomes as they arrive."""
        self._unclaimed.extend(_Group(runs, order_for) for runs in groups)
        while self._under_way or self._unclaimed or any(self._queues.values()):
            names = self._workers.names()
            # Dask would wait for ever for a worker that has come back under another name.
            for future, (name, _) in list(self._under_way.items()):
                if name not in names and future.cancel() and (failed := self._collect(future)):
                    yield failed
            self._feed_idle_workers(names)
            if not names:
                self._notify("Waiting for a worker to join the cluster.")
                time.sleep(POLL_SECONDS)
            for future in wait(self._under_way, POLL_SECONDS, FIRST_COMPLETED).done:
                if arrived := self._collect(future):
                    yield arrived

    def _feed_idle_workers(self, names: list[str]) -> None:
        for gone in self._queues.keys() - set(names):
            self._unclaimed.extend(self._queues.pop(gone))
        busy = {name for name, _ in self._under_way.values()}
        for name in names:
            queue = self._queues.setdefault(name, deque())
            if name not in busy and (queue or self._refill(queue)):
                self._submit(name, queue.popleft())

    def _refill(self, queue: deque[_Group]) -> bool:
        source = self._unclaimed or max(self._queues.values(), key=len)
        count = len(source) if source is self._unclaimed else (len(source) + 1) // 2
        queue.extendleft(source.pop() for _ in range(count))
        return bool(queue)

    def _submit(self, name: str, group: _Group) -> None:
        table = group.runs[0].table
        to_send = None if self._table_at.get(name) == table.key else table
        self._table_at[name] = table.key
        orders = [group.order_for(run) for run in group.runs]
        self._under_way[self._workers.submit(name, orders, to_send, table.key)] = (name, group)

    def _collect(self, future: Future[Any]) -> list[tuple[Run, Outcome]]:
        name, group = self._under_way.pop(future)
        queue = self._queues.get(name, self._unclaimed)
        try:
            outcomes = future.result()
        except Exception as error:
            self._table_at.pop(name, None)
            if group.deaths + 1 == MOST_DEATHS:
                cause = "" if future.cancelled() else " ".join(str(error).split())
                reason = f"Its worker died {MOST_DEATHS} times. {cause}".strip()
                return [(run, Outcome(error=reason)) for run in group.runs]
            self._notify("A worker died. Its runs are tried again.")
            queue.extendleft(_Group([run], group.order_for, group.deaths + 1) for run in group.runs)
            return []
        if outcomes is None:
            self._table_at.pop(name, None)
            queue.appendleft(group)
            return []
        return list(zip(group.runs, outcomes, strict=True))
