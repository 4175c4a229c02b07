"""Sharing work between threads without changing its result."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any, Generic, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def thread_count(n_jobs: int | None) -> int:
    """None is every CPU this process may really use; -2 is all but one, as in scikit-learn."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    import joblib  # slow to import, and a small prediction never needs it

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


class lazy_property(Generic[Answer]):
    """`functools.cached_property` without its lock, which in Python 3.11 all instances share."""

    def __init__(self, compute: Callable[[Any], Answer]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> Answer:
        answer = vars(instance)[self._compute.__name__] = self._compute(instance)
        return answer


class Tasks:
    """Runs one task for each stage named, adding up their progress. When one fails, all stop."""

    def __init__(self, report: Callable[[str, float], None] | None, stages: Sequence[str]) -> None:
        self._report, self._stages = report, stages
        self._done = [0.0] * len(stages)
        self._lock = threading.Lock()
        self._stopping = False

    def run(
        self, work: Callable[[int, Callable[[float], None]], Answer], threads: int
    ) -> list[Answer]:
        """`work` gets a task's number, and a function to call with the share that it has done."""

        def task(number: int) -> Answer:
            self._advance(number, 0)
            answer = work(number, partial(self._advance, number))
            self._advance(number, 1)
            return answer

        if threads == 1:
            return [task(number) for number in range(len(self._stages))]
        with ThreadPoolExecutor(threads) as pool:
            futures = [pool.submit(task, number) for number in range(len(self._stages))]
            try:
                for future in as_completed(futures):
                    future.result()
            finally:  # also on Ctrl-C, which only this thread hears
                self._stopping = True
        return [future.result() for future in futures]

    def _advance(self, number: int, share: float) -> None:
        with self._lock:
            if self._stopping:
                raise CancelledError
            self._done[number] = max(self._done[number], share)
            unfinished = (s for s, done in zip(self._stages, self._done, strict=True) if done < 1)
            if self._report:
                self._report(next(unfinished, self._stages[-1]), sum(self._done) / len(self._done))
