import multiprocessing
import os
import threading


def end_with_parent() -> None:
    """Make this child process end when its parent does. A parent that is killed cannot end it."""
    threading.Thread(target=_wait_for_parent, daemon=True).start()


def _wait_for_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
