"""The program that a worker runs: pickled calls come in, and their answers go out."""

import os
import pickle
import signal
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO

from metalcore_model.errors import AudioError, MetalgenreError


def serve() -> None:
    """Answer calls on the standard streams, until the main process ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process stops us
    # The pipes move out of the way of any library that prints or reads.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    with suppress(OSError), answers:  # the main process may have gone
        while True:
            answers.write(_answer(calls.get()))
            answers.flush()


def _listen(requests: BinaryIO, calls: SimpleQueue[bytes]) -> None:
    """This is a thread, so that even a stuck worker ends when its pipe is closed."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _answer(call: bytes) -> bytes:
    """The pickle of a result and an error, of which one is None."""
    try:
        function, args = pickle.loads(call)
        return pickle.dumps((function(*args), None))
    except MetalgenreError as error:
        return pickle.dumps((None, error))
    except Exception as error:
        return pickle.dumps((None, AudioError(f"analysis failed: {error!r}")))
