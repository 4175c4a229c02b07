"""Sharing work between threads without changing its result."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Abandoned(Exception):
    """Another thread of the same job has failed, so this one's work is no longer wanted."""


def thread_count(n_jobs: int | None) -> int:
    """None is every CPU this process may really use; -2 is all but one, as in scikit-learn."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return max(1, int(joblib.cpu_count()) + 1 + (n_jobs or -1))


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its own BLAS has to be loaded before it can be found)

    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[object]:
    """BLAS rounds differently on different numbers of threads, so we run whole folds on them."""
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit


def in_parallel(
    work: Callable[[Item], Answer], items: Sequence[Item], threads: int
) -> list[Answer]:
    if threads == 1 or len(items) == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


class Progress:
    """Adds up the progress of tasks on several threads, and stops them all when one fails."""

    def __init__(self, report: Callable[[str, float], None] | None, stages: Sequence[str]) -> None:
        self._report, self._stages = report, stages
        self._done = [0.0] * len(stages)
        self._lock = threading.Lock()
        self.failure: BaseException | None = None

    @contextmanager
    def task(self, number: int) -> Iterator[Callable[[float], None]]:
        """Gives the function with which task `number` reports the share it has done."""

        def advance(share: float) -> None:
            with self._lock:
                if self.failure:
                    raise Abandoned
                self._done[number] = max(self._done[number], share)
                unfinished = (s for s, d in zip(self._stages, self._done, strict=True) if d < 1)
                if self._report:
                    stage = next(unfinished, self._stages[-1])
                    self._report(stage, sum(self._done) / len(self._done))

        try:
            advance(0)
            yield advance
            advance(1)
        except BaseException as error:
            self.failure = self.failure or error
            raise
