import numpy as np
import pytest

from authorship import ConfigError, DataError, LearningScorer, ModelError, load_scorer, make_scorer
from tests.writers import write

TEXTS = [write(author, 0, 60) for author in range(6)]


@pytest.mark.parametrize(
    ("method", "options"), [("tfidf", {"sublinear": False}), ("delta", {"words": 9}), ("sketch", {"dimensions": 32})]
)
def test_a_scorer_is_saved_only_once_it_is_fitted_and_then_scores_alike(method, options, tmp_path):
    scorer = make_scorer(method, options=options)
    with pytest.raises(ModelError, match="Call fit"):
        scorer.save(tmp_path / "model")
    scorer.fit(TEXTS)
    scorer.save(tmp_path / "model")
    loaded = load_scorer(tmp_path / "model")
    assert loaded.get_options() == scorer.get_options()
    np.testing.assert_array_equal(loaded.score_pairs(TEXTS, TEXTS[::-1]), scorer.score_pairs(TEXTS, TEXTS[::-1]))


def test_learned_weights_are_not_silently_left_out_of_a_saved_model(tmp_path):
    class Weighted(LearningScorer):
        name = "weighted"

        def learn(self, labelled):
            self.weight = len(labelled)

        def has_learned(self, questioned):
            return False

        def score_pairs(self, questioned, known):
            return np.full(len(known), self.weight)

    with pytest.raises(ConfigError, match="Define save and load"):
        Weighted().save(tmp_path / "model")


@pytest.mark.parametrize(("method", "options"), [("ngram", {}), ("tfidf", {}), ("sketch", {"learned": True})])
def test_no_pairs_have_no_scores(method, options):
    scorer = make_scorer(method, options=options)
    assert scorer.score_pairs([], []).shape == scorer.score_pairs([], known=[]).shape == (0,)


@pytest.mark.parametrize("method", ["ngram", "tfidf", "delta", "sketch"])
def test_an_empty_side_is_an_error(method):
    scorer = make_scorer(method)
    scorer.fit(TEXTS)
    with pytest.raises(DataError, match="is empty"):
        scorer.score_pairs([[]], TEXTS[:1])
    with pytest.raises(DataError, match="is empty"):
        scorer.score_candidates(TEXTS[:1], [TEXTS[1], []])
