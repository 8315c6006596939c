"""Where groups of runs are carried out: in this process, in local processes, or on Dask.

Each worker is addressed by a name, so that it can be given the runs that share its results.
"""

import functools
import os
from abc import ABC, abstractmethod
from concurrent.futures import Future
from typing import Any

from ssl_exp.errors import InputError
from ssl_exp.sweep.worker import Worker, work
from ssl_exp.sweep.worker_setup import ONE_THREAD, follow_parent

CONNECT_SECONDS = 10
# loky would take a worker's remembered results for a leak, and restart it.
WORKER_ENVIRONMENT = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}


class Workers(ABC):
    shares_disk = True

    @abstractmethod
    def names(self) -> list[str]:
        """The workers that there are now."""

    @abstractmethod
    def submit(self, name: str, *arguments: Any) -> Future[Any]:
        """Start `Worker.work`. If the worker dies, the future raises, or its name is gone."""

    @abstractmethod
    def close(self) -> None:
        """Stop at once, whatever is under way."""


class InProcess(Workers):
    def __init__(self) -> None:
        self._worker = Worker()

    def names(self) -> list[str]:
        return ["driver"]

    def submit(self, name: str, *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(self._worker.work(*arguments))
        return future

    def close(self) -> None:
        del self._worker


class LocalProcesses(Workers):
    """An executor for each process, so that one's death leaves the others at work.

    Unlike the standard library's, loky's processes do not run the caller's script again.
    """

    def __init__(self, count: int) -> None:
        self._executors = {str(number): self._start() for number in range(count)}

    def names(self) -> list[str]:
        return list(self._executors)

    def submit(self, name: str, *arguments: Any) -> Future[Any]:
        from loky import BrokenProcessPool

        try:
            return self._executors[name].submit(work, *arguments)
        except BrokenProcessPool:
            self._executors[name] = self._start()
            return self._executors[name].submit(work, *arguments)

    def close(self) -> None:
        for executor in self._executors.values():
            executor.shutdown(kill_workers=True)

    @staticmethod
    def _start() -> Any:
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            1, initializer=follow_parent, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
        )


class DaskCluster(Workers):
    shares_disk = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "scheduler= needs Dask: install this package's `dask` extra."
            ) from error
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from error

    def names(self) -> list[str]:
        if self._client.status != "running":
            raise InputError(
                "The Dask scheduler is gone. Run the command again to finish the rest."
            )
        return list(self._client.nthreads())

    def submit(self, name: str, *arguments: Any) -> Future[Any]:
        # Bound like this, the arguments are pickled whole, not searched for Dask's own objects.
        task = functools.partial(work, *arguments)
        executor = self._client.get_executor(workers=[name], pure=False)
        return executor.submit(task)

    def close(self) -> None:
        self._client.close()
