"""A worker process: reads pickled jobs from standard input and answers each on standard output."""

import _thread
import gc
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO

from chartkit.batch.outcome import attempt

GRACE_S = 1.0  # for a job to remove its partial file, once the parent has gone


def serve() -> None:
    # The pipes move out of the way of whatever a job or a library prints or reads.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))

    gc.set_threshold(50_000)  # a job makes many objects and few cycles
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    status = 0
    try:
        while request := inbox.get():
            folder, work, job = pickle.loads(request)
            os.chdir(folder)
            pickle.dump(pickle.dumps(attempt(work, job)), answers)
            answers.flush()
            gc.collect()  # memory stays flat, and freezing keeps the next collection short
            gc.freeze()
    except (SystemExit, BrokenPipeError):
        status = 1
    os._exit(status)  # nothing is left to save, and unloading the libraries takes time


def _listen(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """Pass requests on. The pipe closes however the parent ends, and that ends this process."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    _thread.interrupt_main(signal.SIGTERM)
    inbox.put(b"")
    time.sleep(GRACE_S)
    os._exit(1)


if __name__ == "__main__":
    serve()
