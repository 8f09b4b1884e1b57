import pytest

from tests.faults.schedules import run_schedule


@pytest.mark.parametrize("seed", [0, 1, 2, 5, 9, 14, 16, 28])
def test_no_mix_of_faults_loses_a_row_or_certifies_a_wrong_result(seed, tmp_path):
    assert run_schedule(seed, tmp_path) > 0
