"""What a search keeps, and what it lets go."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np

from encadvisor.memo import Memo


def test_the_value_used_longest_ago_is_forgotten_first():
    memo, computed = Memo(max_bytes=2000), []
    for key in "abacab":
        memo(key, lambda key=key: computed.append(key) or [np.zeros(100)])
    assert computed == list("abcb")
    assert pickle.loads(pickle.dumps(memo))("a", lambda: "anew") == "anew"


def test_threads_compute_different_values_at_once_and_the_same_value_once():
    memo, both_started = Memo(max_bytes=2000), Barrier(2, timeout=30)
    with ThreadPoolExecutor(4) as threads:
        places = list(threads.map(lambda key: memo(key, both_started.wait), "aabb"))
    assert places in ([0, 0, 1, 1], [1, 1, 0, 0])


def test_the_first_search_of_a_process_lets_go_of_the_table():
    program = """
import gc, weakref, pandas as pd, encadvisor
df = pd.DataFrame({"x": range(2000), "y": [row % 7 / 2 for row in range(2000)]})
advice, table = encadvisor.advise(df, "y", "linear", n_trials=2, progress=False), weakref.ref(df)
del df
gc.collect()
assert table() is None
"""
    subprocess.run([sys.executable, "-c", program], check=True)
