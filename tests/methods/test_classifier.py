import random

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from authorship.casework.masking import Mask
from authorship.casework.works import Work
from authorship.documents import Document
from authorship.errors import DataError
from authorship.methods import classifier
from authorship.methods.ngram import NgramScorer
from authorship.methods.views import FEATURES, unit_rows
from benchmarks.genres.fitting import read_genre
from tests.writers import WORDS, library, write


def scores(questioned, known, **options):
    return NgramScorer(**options).score_candidates(questioned, known)


def test_scores_equal_ridge_regression_that_is_refitted_without_each_work():
    known = [[write(author, n, 40) for n in range(count)] for author, count in zip("abc", (5, 3, 2), strict=True)]
    texts, asked = [text for own in known for text in own], [write(author, 9, 40) for author in "az"]
    counts, expected, view_weights = np.array([5, 3, 2]), [], []
    growth = (counts / 30 ** (1 / 3)) ** 0.25
    authors = np.repeat(range(3), counts)
    for _, view in classifier.CLASSIFIERS:
        rows = unit_rows(view.count([[Document(text)] for text in texts + asked]).sign(), np.ones(FEATURES))
        kernel, to_known = np.split((rows @ rows[:10].T).toarray() + 1, [10])
        ridge, targets = KernelRidge(alpha=0.1, kernel="precomputed"), np.eye(3)[authors]
        weights = {"sample_weight": counts.mean() / counts[authors]}
        held_out = cross_val_predict(ridge, kernel, targets, groups=range(10), cv=LeaveOneGroupOut(), params=weights)
        wrong = [[held_out[authors == rival, own] for rival in range(3) if rival != own] for own in range(3)]
        baselines = np.array([np.mean([one.mean() for one in rivals]) for rivals in wrong])
        variance = np.mean(
            [(((one - baselines[own]) / growth[own]) ** 2).mean() for own in range(3) for one in wrong[own]]
        )
        spread = growth * np.sqrt((7 * variance + 2 * 0.05**2) / 9)
        raw = np.vstack([held_out, ridge.fit(kernel, targets, **weights).predict(to_known)])
        standard = (raw - baselines) / spread - 0.1 * np.log(counts)
        leads = standard - standard.mean(axis=1, keepdims=True)
        own_leads = np.array([leads[:10][authors == own, own].mean() for own in range(3)])
        expected.append(leads[10:] - 0.2 * own_leads)
        view_weights.append(1 + max(own_leads.mean(), 0))
    assert scores(asked, known) == pytest.approx(np.average(expected, axis=0, weights=view_weights), abs=1e-3)


@pytest.mark.parametrize(("dense", "at_once"), [(0, 1), (50, 2000), (10**6, 2**20)])
def test_cosines_are_the_same_however_the_product_is_split(dense, at_once, monkeypatch):
    monkeypatch.setattr(classifier, "MAX_DENSE_FEATURES", dense)
    monkeypatch.setattr(classifier, "HOLDERS_AT_ONCE", at_once)
    monkeypatch.setattr(classifier, "ROWS_AT_ONCE", 4)
    texts, view = ["", *(write(author, 0, 20) for author in "abcdefg"), "", "猫猫猫"], classifier.CHARACTERS
    rows, sets = unit_rows(view.occurring(texts), np.ones(FEATURES)), classifier._NgramSets(view, texts[:6])
    found = np.vstack([sets.own_cosines(), sets.cosines(texts[6:])])
    assert found == pytest.approx((rows @ rows[:6].T).toarray(), abs=1e-5)


def test_works_are_held_out_whole_and_an_only_work_in_halves():
    authors, works = np.array([0, 0, 0, 1, 2, 2, 2, 2]), np.array([0, 0, 0, 1, 2, 2, 2, 3])
    assert classifier._held_out_edges(authors, works).tolist() == [0, 2, 3, 4, 7, 8]


def test_passages_are_equal_and_lose_nothing():
    text = "".join(map(str, range(400)))
    parts = classifier.passages(text, 400)
    assert [len(part) for part in parts] == [363, 363, 364] and "".join(parts) == text
    assert classifier.passages("short", 400) == ["short"]


def test_a_large_problem_samples_the_prolific_and_keeps_all_of_the_others(monkeypatch):
    sizes = {"a": 90, "b": 4}
    known = [[Document(f"{author}{n:03}" * 25) for n in range(count)] for author, count in sizes.items()]
    kept = classifier._Examples.of(known, 100, most=7).texts
    assert [text[:4] for text in kept] == ["a000", "a030", "a060", "b000", "b001", "b002"]
    monkeypatch.setattr(classifier, "MAX_CHARACTERS", 1050)
    assert np.bincount(classifier._Examples.of(known, 100, most=999).authors).tolist() == [6, 4]


def test_a_text_scores_the_same_whatever_is_asked_with_it():
    known, asked = list(library("abc").values()), [write("a", 9, 30), write("b", 9, 900)]
    assert scores(asked, known)[:1] == pytest.approx(scores(asked[:1], known))


def new_leaders(cases, masked=False, **options):
    """For each text that the last candidate does not lead: whether they do with ten times as much text."""
    found = []
    for asked, others, little, much in cases:
        leads = []
        for known in ([*others, little], [*others, much]):
            mask = Mask([[Work("", text) for text in own] for own in known]).text if masked else str
            leaders = scores([*map(mask, asked)], [[*map(mask, own)] for own in known], **options).argmax(axis=1)
            leads.append(leaders == len(others))
        found += leads[1][~leads[0]].tolist()
    return found


def invented_cases(language):
    """The writers share four in five of their words, so the cases are hard enough for a bias to decide them."""

    def text(author, work):
        words = random.Random(f"{author} {work}").choices(WORDS[language].split(), k=80)
        return write(author, work, 20, language) + ("" if language == "zh" else " ").join(words)

    for case in range(8):
        works = [[text(f"{case}{author}", n) for n in range(30)] for author in "abc"]
        yield works[0][3:8] + works[1][3:8], [works[0][:3], works[1][:3]], works[2][:3], works[2]


def test_ten_times_the_text_seldom_makes_a_wrong_candidate_the_leader(corpora):
    def cases():
        rng = random.Random(0)
        for genre in ("essays", "answers", "novels", "drama-de", "speeches"):
            authors = sorted(read_genre(corpora, genre).values(), key=len)[-33:]
            for _ in range(6):
                *others, wrong = rng.sample(authors, 4)
                much = [text[:10_000] for text in wrong]
                size = sum(map(len, much)) // 10
                little = [text[: size // 2] for text in much[:2]]
                asked = [text[:3000] for own in others for text in own[2:5]]
                yield asked, [[text[:3000] for text in own[:2]] for own in others], little, much

    for masked in (False, True):
        found = new_leaders(cases(), masked)
        assert len(found) > 100 and np.mean(found) < 0.05


@pytest.mark.parametrize("language", ["en", "zh"])
def test_ten_times_the_text_sways_only_the_pooled_classifier(language):
    balanced, pooled = (new_leaders(invented_cases(language), classifier=name) for name in ("balanced", "pooled"))
    assert np.mean(balanced) < 0.05 < np.mean(pooled)


@pytest.mark.parametrize("place", [1, 2])
def test_a_candidate_without_texts_is_an_error(place):
    candidates = [(Document("the cat sat on it"),), (Document("a dog ran, far off"),)]
    candidates.insert(place, ())
    with pytest.raises(DataError, match="has no texts"):
        classifier.classify(candidates[:1], candidates, penalty=1, longest=1000, most=100)
