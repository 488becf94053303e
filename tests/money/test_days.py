import pytest

from benchmarks.days import play


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 30))])
def test_over_ten_random_days_every_bill_has_a_cause(tmp_path, seed):
    """`play` checks each render's bills, the cap, and whose clip each shot has."""
    assert play(tmp_path / "show", seed) >= 3
