import numpy as np
import pytest
from scipy.stats import f_oneway

from engine.drivers.hours import HourAnova, hour_weights

# Table 9 of the AHP and BiLSTM paper: each hour's mean flow over five days, in the groups printed there.
PUBLISHED_GROUPS = [
    {8: 15960.6},
    {17: 12819.2, 18: 13402.0},
    {7: 10478.8},
    {15: 6490.6, 9: 7002.6, 16: 7577.4},
    {21: 4496.0, 11: 4863.2, 20: 4889.2, 12: 4939.6, 10: 5333.6, 14: 5387.2, 13: 5514.8, 19: 5808.0},
    {6: 2741.4},
    {22: 1781.4},
    {0: 0.0, 1: 0.0, 2: 0.0, 3: 0.0, 4: 0.0, 5: 6.2, 23: 47.8},
]
PUBLISHED_WITHIN = 50808048.0
HOURLY = np.arange(6, 12) * 60
PROFILE = np.array([100, 400, 400, 200, 200, 100.0])


@pytest.fixture
def published():
    means = {hour: mean for group in PUBLISHED_GROUPS for hour, mean in group.items()}
    days = np.array([-2, -1, 0, 1, 2]) * np.sqrt(PUBLISHED_WITHIN / 24 / 10)
    flows = np.array([means[hour] for hour in range(24)]) + days[:, None]
    return HourAnova.of(flows[None], np.arange(24) * 60)


def test_the_papers_anova_table_follows_from_its_hourly_means(published):
    assert published.degrees == (23, 96)
    assert published.between == pytest.approx(2430713412, rel=1e-6)
    assert published.f == pytest.approx(199.685, abs=1e-3)


def test_the_papers_hour_groups_are_found(published):
    found = [set(published.hours[published.groups == group]) for group in range(published.groups.max() + 1)]
    assert found == [set(group) for group in PUBLISHED_GROUPS]


def test_f_and_p_agree_with_scipy_when_hours_have_unequal_days():
    flows = np.random.default_rng(0).normal(100, 10, (9, 6)) + np.arange(6)
    flows[:3, 2] = np.nan
    anova, expected = HourAnova.of(flows[None], HOURLY), f_oneway(*flows.T, nan_policy="omit")
    assert (anova.f, anova.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_a_weight_is_the_groups_flow_over_the_busiest_groups_whatever_the_gaps():
    counts = np.tile(np.repeat(PROFILE, 4), (3, 10, 1))
    counts[0, :8, 4:12] = np.nan
    assert hour_weights(counts, np.arange(360, 720, 15)) == pytest.approx(np.repeat(PROFILE / 400, 4))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("counts", "slots", "expected"),
    [
        (np.arange(10.0).reshape(2, 5, 1), np.array([0]), [1]),
        (PROFILE[None, None], HOURLY, PROFILE / 400),
        (np.zeros((2, 3, 6)), HOURLY, np.ones(6)),
        (np.full((2, 3, 6), np.nan), HOURLY, np.ones(6)),
        (np.tile([100, np.nan, 200], (1, 3, 1)), HOURLY[:3], [0.5, 0.75, 1]),
    ],
    ids=["daily", "one day", "no riders", "nothing known", "an hour never known"],
)
def test_weights_are_sound_on_scant_data(counts, slots, expected):
    assert hour_weights(counts, slots) == pytest.approx(expected)
