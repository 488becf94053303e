import pytest

from benchmarks.storm import storm

pytestmark = pytest.mark.slow


def test_a_short_storm_of_kills_loses_no_money_and_no_take(tmp_path):
    """The storm audits the records against the service's bills after every kill."""
    tally = storm(tmp_path, kills=6, shots=6, seed=3)
    assert tally["kills"] == 6
    assert tally["stops at the budget"] >= tally["episodes finished"] >= 1
