"""Runs coroutines beside the caller, whose own thread may have a loop, as a notebook's has."""

from __future__ import annotations

import asyncio
import functools
import os
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from typing import Any

Outcome = tuple[Any, BaseException | None]


@functools.cache
def loop_of(process: int) -> asyncio.AbstractEventLoop:
    """One for all calls, since a client's connections belong to the loop that opened them."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="assay", daemon=True).start()
    return loop


async def outcome_of(answer: Awaitable[Any]) -> Outcome:
    try:
        return await answer, None
    except (Exception, SystemExit, KeyboardInterrupt) as fault:  # The last two would end the loop.
        return None, fault


async def within(answer: Awaitable[Any], seconds: float | None) -> Outcome:
    try:
        return await asyncio.wait_for(outcome_of(answer), seconds)
    except asyncio.TimeoutError:
        return None, TimeoutError(f"no answer within {seconds:g} s")


def start(answer: Awaitable[Any], seconds: float | None) -> Future[Outcome]:
    return asyncio.run_coroutine_threadsafe(within(answer, seconds), loop_of(os.getpid()))
