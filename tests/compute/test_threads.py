import threading

import pytest

from chronotopics.threads import all_in_threads


@pytest.mark.parametrize("n_threads", [1, 2, 7])
@pytest.mark.parametrize("n_items", [0, 1, 500])
def test_results_come_in_order(n_items, n_threads):
    assert all_in_threads(str, range(n_items), n_threads) == [str(item) for item in range(n_items)]


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_in_any_thread_reaches_the_caller(in_caller):
    caller, both_working = threading.current_thread(), threading.Barrier(2, timeout=30)

    def task(item):
        both_working.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise IndexError("from the task")

    with pytest.raises(IndexError, match="from the task"):
        all_in_threads(task, range(2), 2)
