import threading
from concurrent.futures import CancelledError
from contextlib import closing
from itertools import count, islice

import pytest
from newsspot.core.runtime.parallel import in_order, prefetched, threads


@pytest.mark.parametrize("size", [1, 3])
def test_results_keep_their_order_and_little_is_taken_ahead(size):
    numbers = count()
    with closing(in_order(str, numbers, size, ahead=4)) as results:
        assert list(islice(results, 50)) == [str(number) for number in range(50)]
    assert next(numbers) <= 55


def test_prefetching_gives_all_items_and_stops_when_closed():
    assert list(prefetched(iter([None, 0, ""]), 2)) == [None, 0, ""]
    numbers = count()
    with closing(prefetched(numbers, 4)) as results:
        assert list(islice(results, 50)) == list(range(50))
    assert next(numbers) <= 55


def test_closing_stops_an_endless_job_on_the_pool():
    began, endings = threading.Event(), []

    def job(is_endless):
        if not is_endless:
            return began.wait(30)
        try:
            for _ in in_order(str, count(), threads(), 1):
                began.set()
        except CancelledError:
            endings.append(threads())
        return False

    with closing(in_order(job, [False, True], 2, 2)) as results:
        assert next(results)
    assert endings == [1]


@pytest.mark.parametrize("spread", [lambda items: in_order(abs, items, 3, 9), lambda items: prefetched(items, 9)])
def test_what_came_before_an_error_is_given(spread):
    given = []
    with pytest.raises(ValueError, match="three"):
        given.extend(spread(map(int, ["1", "2", "three"])))
    assert given == [1, 2]
