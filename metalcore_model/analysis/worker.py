"""The program that a worker runs: pickled calls come in, and their answers go out."""

import faulthandler
import os
import pickle
import signal
from contextlib import suppress

from metalcore_model.errors import AudioError, MetalgenreError


def serve() -> None:
    """Answer calls on the standard streams, until the main process ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process stops us
    # The pipes move out of the way of any library that prints or reads.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    with suppress(OSError, EOFError), answers:  # the main process has gone
        while True:
            call, timeout = pickle.load(requests)
            # This ends us even if we are stuck in C, or the main process was killed.
            faulthandler.dump_traceback_later(timeout, exit=True, file=1)
            answer = _answer(call)
            faulthandler.cancel_dump_traceback_later()
            answers.write(answer)
            answers.flush()


def _answer(call: bytes) -> bytes:
    """The pickle of a result and an error, of which one is None."""
    try:
        function, args = pickle.loads(call)
        return pickle.dumps((function(*args), None))
    except MetalgenreError as error:
        return pickle.dumps((None, error))
    except Exception as error:
        return pickle.dumps((None, AudioError(f"analysis failed: {error!r}")))
