"""Sharing one song's arithmetic between cores, which numpy does without Python's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def mapped(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    if os.environ.get("OMP_NUM_THREADS") == "1":  # as in a batch, where each core has its own song
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
