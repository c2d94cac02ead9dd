"""Ctrl-C, and the interpreter's lock."""

import asyncio
import os
import signal
import socket
import threading
import time
from pathlib import Path

import assay
import pytest
from conftest import by_words, tickets

CASES = tickets()


def press_ctrl_c_when(condition):
    """The thread gets to do so only if the engine has given up the lock."""

    def press():
        while not condition():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()


def test_a_stored_run_keeps_its_answers_and_resumes():
    asked = []

    def model(text):
        asked.append(text)
        if len(asked) == 61:
            signal.raise_signal(signal.SIGINT)
        return by_words(text)

    with pytest.raises(KeyboardInterrupt):
        assay.evaluate(CASES, model, out="kept")
    [file] = Path("kept").glob("*/predictions.jsonl")
    assert len(file.read_text().splitlines()) == 60
    result = assay.evaluate(CASES, model, out="kept", quiet=True)
    assert result.confusion == assay.evaluate(CASES, by_words).confusion
    assert len(asked) - 61 < 45  # The rest, and a sample to see that the model is the same.


def test_an_edited_function_does_not_resume():
    def model_of(answer):
        asked = []

        def model(text):
            asked.append(text)
            if answer == "login" and len(asked) == 30:
                raise KeyboardInterrupt
            return answer

        return model

    with pytest.raises(KeyboardInterrupt):
        assay.evaluate(CASES, model_of("login"), out="kept")
    result = assay.evaluate(CASES, model_of("billing"), out="kept", quiet=True)
    assert set(result.to_pandas("cases")["predicted"]) == {"billing"}


def test_a_silent_server_is_left():
    with socket.create_server(("127.0.0.1", 0)) as server:
        held = []
        press_ctrl_c_when(lambda: held.append(server.accept()) or True)
        with pytest.raises(KeyboardInterrupt):
            assay.evaluate(CASES, f"http://127.0.0.1:{server.getsockname()[1]}/", timeout=3600)


def test_a_silent_program_is_ended():
    press_ctrl_c_when(lambda: Path("pid").exists())
    with pytest.raises(KeyboardInterrupt):
        assay.evaluate(CASES, "exec:echo $$ >new && mv new pid && exec sleep 3600", timeout=3600)
    assert not Path("/proc", Path("pid").read_text().strip()).exists()


def test_coroutines_are_cancelled():
    started, cancelled = threading.Event(), threading.Event()

    async def hanging(text):
        started.set()
        try:
            await asyncio.sleep(3600)
        finally:
            cancelled.set()

    press_ctrl_c_when(started.is_set)
    with pytest.raises(KeyboardInterrupt):
        assay.evaluate(CASES, hanging)
    assert cancelled.wait(60)


def test_training_is_left_unfinished():
    press_ctrl_c_when(lambda: any(Path().glob("kept/*/run.json")))
    with pytest.raises(KeyboardInterrupt):
        assay.evaluate(tickets(30_000), "knn:lexical", out="kept")
    assert not any(Path().glob("kept/*/metrics.json"))
    assert assay.evaluate(CASES, "knn:lexical").n == 90


def test_threads_may_evaluate_at_once():
    from concurrent.futures import ThreadPoolExecutor

    def confusion(seed):
        return assay.evaluate(tickets(seed=seed % 2), ["knn:lexical", by_words]).runs[0].confusion

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(confusion, range(8))) == 4 * [confusion(0), confusion(1)]
