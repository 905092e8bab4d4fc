import multiprocessing
import threading
import time
import warnings

import pytest

from chronotopics.threads import all_in_threads, in_threads, side_by_side, usable_cores

both = pytest.mark.parametrize("run", [all_in_threads, in_threads])


@pytest.mark.parametrize("n_threads", [1, 2, 7])
@pytest.mark.parametrize("n_items", [0, 1, 500])
@both
def test_results_come_in_order(run, n_items, n_threads):
    assert list(run(str, range(n_items), n_threads)) == [str(item) for item in range(n_items)]


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_in_any_thread_reaches_the_caller(in_caller):
    caller, both_working = threading.current_thread(), threading.Barrier(2, timeout=30)

    def task(item):
        both_working.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise IndexError("from the task")

    with pytest.raises(IndexError, match="from the task"):
        all_in_threads(task, range(2), 2)


@both
def test_no_more_work_at_once_than_was_asked_for(run):
    working = set()

    def task(item):
        working.add(item)
        time.sleep(0.002)
        company = len(working)
        working.remove(item)
        return company

    assert 2 <= max(run(task, range(60), 3)) <= 3


@both
def test_work_can_hand_out_work(run):
    sums = run(lambda size: sum(run(abs, range(size), 3)), range(40), 3)
    assert list(sums) == [sum(range(size)) for size in range(40)]


def test_a_stream_is_read_only_a_little_ahead_and_nothing_runs_on_after_an_error():
    items, working = iter(range(100)), set()

    def task(item):
        working.add(item)
        time.sleep(0.01 * (item > 5))
        working.remove(item)
        return 1 / (item - 5)

    with pytest.raises(ZeroDivisionError):
        list(in_threads(task, items, 2))
    assert (next(items), working) == (8, set())


def meet():
    barrier = threading.Barrier(2, timeout=20)
    side_by_side(barrier.wait, barrier.wait, 2)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own():
    meet()
    child = multiprocessing.get_context("fork").Process(target=meet)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_a_limit_that_joblib_sees_is_kept(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # it takes the least of this, the affinity and the quota
    assert usable_cores() == 1


def test_two_tasks_that_mute_warnings_leave_them_on():
    barrier, before = threading.Barrier(2, timeout=20), list(warnings.filters)

    def first():
        with warnings.catch_warnings(action="ignore"):
            barrier.wait()
            barrier.wait()
        barrier.wait()

    def second():
        barrier.wait()
        with warnings.catch_warnings():
            barrier.wait()
            barrier.wait()

    side_by_side(first, second, 2)
    assert warnings.filters == before
