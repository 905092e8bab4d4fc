import numpy as np
import pandas as pd
import pytest

from chronotopics import ChronotopicsError, ChronotopicsWarning, LDARecommender, TensorLDA, VariationalLDA

RNG = np.random.default_rng(0)
# Three tastes, each with twenty items of its own. Everyone also dislikes one item of the next taste.
TABLE = pd.DataFrame(
    [(user, 20 * (user % 3) + item, 5) for user in range(240) for item in RNG.choice(20, 8, replace=False)]
    + [(user, 20 * ((user + 1) % 3), 1) for user in range(240)],
    columns=["user", "item", "rating"],
)


@pytest.fixture(scope="module", params=[TensorLDA, VariationalLDA])
def model(request):
    return LDARecommender(request.param(3, alpha0=0.3, n_jobs=1), min_rating=4).fit(TABLE)


def test_users_get_the_unseen_items_of_their_own_taste(model):
    for user in range(3):
        seen = set(TABLE["item"][TABLE["user"] == user])
        assert set(model.recommend(user, 12)["item"]) == set(range(20 * user, 20 * user + 20)) - seen
        assert set(model.recommend(user, 60)["item"]) == set(range(60)) - seen


def test_probabilities_sum_to_one_and_agree_with_the_ranking(model):
    probabilities = model.probability({"user": ["7"] * 60, "item": range(60)})
    assert probabilities.sum() == pytest.approx(1)
    best = model.recommend(7)
    np.testing.assert_allclose(best["probability"], probabilities[best["item"]])


def test_a_new_user_is_placed_by_their_items(model):
    with pytest.warns(ChronotopicsWarning, match="1 of the 3 items are unknown"):
        best = model.recommend(items=[41, 45, "other"], n=18)
    assert set(best["item"]) == set(range(40, 60)) - {41, 45}


def test_strangers_get_the_stated_fallback(model):
    with pytest.warns(ChronotopicsWarning, match="1 have an unknown user.* 1 an unknown item"):
        found = model.probability({"user": ["nobody", 0], "item": [5, "nothing"]})
    np.testing.assert_allclose(found, [1 / 60, 0], rtol=0.35)
    with pytest.warns(ChronotopicsWarning, match="average one"):
        assert len(model.recommend("nobody", 60)) == 60


def test_bad_requests_are_explained(model):
    with pytest.raises(ChronotopicsError, match="either a user or"):
        model.recommend()
    with pytest.raises(ChronotopicsError, match="whole number"):
        model.recommend(0, 0)
    with pytest.raises(ChronotopicsError, match="Lower min_rating"):
        LDARecommender(min_rating=6).fit(TABLE)
