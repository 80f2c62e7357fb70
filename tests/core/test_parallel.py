import threading
from concurrent.futures import CancelledError
from itertools import count, islice

import pytest
from newsspot.core.parallel import Crew, threads


@pytest.mark.parametrize("size", [1, 3])
def test_results_keep_their_order_and_little_is_taken_ahead(size):
    numbers = count()
    with Crew(size) as crew:
        assert list(islice(crew.in_order(str, numbers, 2), 50)) == [str(number) for number in range(50)]
    assert next(numbers) <= 50 + 2 * size


def test_leaving_a_crew_stops_the_endless_job_of_a_member():
    began = threading.Event()

    def endless():
        with Crew(threads()) as own:
            assert own.size == 1
            for _ in own.in_order(str, count(), 1):
                began.set()

    with Crew(2) as crew:
        job = crew.submit(endless)
        assert began.wait(10)
    assert isinstance(job.exception(), CancelledError)


@pytest.mark.parametrize("size", [1, 3])
def test_what_came_before_an_error_is_given(size):
    given = []
    with Crew(size) as crew, pytest.raises(ValueError, match="three"):
        for result in crew.in_order(abs, map(int, ["1", "2", "three"]), 9):
            given.append(result)
    assert given == [1, 2]
