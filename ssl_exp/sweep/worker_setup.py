"""How a working process is set up: one thread, and a life tied to its driver's."""

import gc
import os
import signal
import threading
import time

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
#: With Python's default of 700, collections take a tenth of a short command.
GC_THRESHOLD = 50_000


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(GC_THRESHOLD)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher stands between the two
        threading.Thread(target=watch, daemon=True).start()
