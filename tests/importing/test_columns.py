"""A graph's arrays on disk."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kgaudit.sampler.columns import open_array, save_array


def test_threads_can_open_arrays_while_garbage_is_collected(tmp_path):
    """A collection in the middle of parsing a header lets another thread in, as a finaliser would."""
    save_array(tmp_path, "numbers", np.arange(3))

    def total(depth):
        return total(depth - 1) if depth else open_array(tmp_path, "numbers").sum()

    usual = gc.get_threshold()
    gc.callbacks.append(lambda *_: time.sleep(1e-4))
    gc.set_threshold(5, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(total, range(40))) == {3}
    finally:
        gc.callbacks.pop()
        gc.set_threshold(*usual)
