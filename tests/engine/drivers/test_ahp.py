from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.drivers.ahp import SCALE, Expert, Judgement, joint_weights

FACTORS = list("ABCDEFGH")
# The upper triangles of Tables 4 and 5 of the AHP and BiLSTM paper, and Results 1 and 2 of its Table 7.
TABLE_4 = "3 5 4 4 4 5 4  4 1/3 1/3 1/3 2 3  1/2 1/3 1/3 1 1  1 2 3 3  1 4 3  3 2  1/2"
TABLE_5 = "3 4 3 2 2 5 5  4 1 1/2 1/2 3 3  1/2 1/3 1/3 1 1  1/2 1 3 3  1 5 4  5 3  1"
RESULT_1 = [0.345438, 0.090772, 0.046612, 0.150039, 0.145680, 0.125766, 0.041781, 0.053911]
RESULT_2 = [0.282882, 0.117853, 0.050254, 0.115545, 0.182969, 0.163270, 0.041723, 0.045504]


def expert(answers, factors=FACTORS):
    """From the upper triangle, row by row, with 0 for no answer."""
    result = Expert()
    for pair, times in zip(combinations(factors, 2), answers.split(), strict=True):
        result = result.judging(*pair, float(Fraction(times)))
    return result


@pytest.mark.parametrize(
    ("table", "weights", "consistency"),
    [(TABLE_4, RESULT_1, (8.572622, 0.081803, 0.058016)), (TABLE_5, RESULT_2, (8.175512, 0.025073, 0.017782))],
)
def test_the_papers_matrices_give_its_results(table, weights, consistency):
    answers = expert(table).compare(FACTORS)
    assert answers.weights == pytest.approx(weights, abs=1e-6)
    found = answers.largest_eigenvalue, answers.consistency_index, answers.consistency_ratio
    assert found == pytest.approx(consistency, abs=1e-6)


def test_experts_are_averaged_and_one_without_weights_is_left_out():
    panel = [each.compare(FACTORS) for each in (expert(TABLE_4), Expert(), expert(TABLE_5))]
    assert joint_weights(panel) == pytest.approx(np.mean([RESULT_1, RESULT_2], axis=0), abs=1e-6)
    assert joint_weights(panel[1:2]) is None


def test_a_chain_of_answers_gives_weights_but_no_check():
    answers = expert("2 0 0  2 0  2", "ABCD").compare(list("ABCD"))
    assert answers.weights == pytest.approx(np.array([8, 4, 2, 1]) / 15)
    assert np.isnan(answers.consistency_ratio)
    assert answers.least_consistent is None


def test_no_answer_is_made_up_for_a_factor_that_was_never_compared():
    answers = expert("2 0 0  0 0  3", "ABCD").compare(list("ABCD"))
    assert answers.unlinked == ["C", "D"]
    assert np.isnan(answers.weights).all()


def test_one_slip_is_found_with_the_value_that_fits():
    sound = expert("2 4 8 8  2 4 4  2 2  1", "ABCDE")
    assert sound.compare(list("ABCDE")).least_consistent is None
    misfit = sound.judging("D", "B", 4).compare(list("ABCDE")).least_consistent
    assert misfit.given == Judgement(first="B", second="D", times=1 / 4)
    assert misfit.fitting == Judgement(first="B", second="D", times=4)
    assert misfit.ratio_if_changed == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("answered", [21, 12])
def test_random_answers_have_a_ratio_near_one_however_many_there_are(answered):
    random, ratios = np.random.default_rng(0), []
    for _ in range(150):
        steps = random.choice(SCALE, 21) * (random.permutation(21) < answered)
        ratios.append(expert(" ".join(map(str, steps)), FACTORS[:7]).compare(FACTORS[:7]).consistency_ratio)
    assert np.nanmean(ratios) == pytest.approx(1, abs=0.15)


@given(st.lists(st.tuples(st.permutations("ABCD"), st.sampled_from([None, *SCALE])), max_size=20))
def test_any_edits_leave_the_matrix_reciprocal_whatever_the_order_of_factors(edits):
    judge = expert("1 1 1 1 1 1", "ABCD")
    for (first, second, *_), times in edits:
        judge = judge.judging(first, second, times)
    answers, backwards = judge.compare(list("ABCD")), judge.compare(list("DCBA"))
    assert np.nan_to_num(answers.matrix * answers.matrix.T, nan=1) == pytest.approx(1)
    assert backwards.weights[::-1] == pytest.approx(answers.weights, nan_ok=True)
