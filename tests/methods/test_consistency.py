import numpy as np
import pytest

from authorship.documents import Document
from authorship.methods.consistency import LONGEST_KNOWN, LONGEST_QUESTIONED, consistency
from authorship.methods.sampling import LONGEST_STRETCH, stretches
from tests.writers import write


def works(author, numbers, words=1000, change=str):
    return [Document(change(write(author, number, words))) for number in numbers]


def test_one_source_is_as_like_itself_across_the_sides_as_within_them():
    same, different = (consistency(works(author, [9]), works("a", range(3))) for author in "ag")
    assert np.concatenate([same.to_stretches, same.to_works]) == pytest.approx(0, abs=0.25)
    assert different.to_works.mean() < -0.2
    assert same.departures[-1] < 0.2 and different.departures[-1] > 1  # in words


def test_one_work_a_side_has_no_likeness_between_works():
    assert consistency(works("a", [9]), works("a", [0])).to_works is None
    assert consistency(works("a", [8, 9]), works("a", [0])).to_works is not None


def test_the_alphabet_does_not_matter():
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщэ")
    sides = [
        (works("b", [9], 300, change), works("a", range(3), 300, change))
        for change in (str, lambda text: text.translate(cyrillic))
    ]
    latin, other = (consistency(*own) for own in sides)
    assert other.to_works == pytest.approx(latin.to_works, abs=0.01)


def test_long_sides_are_sampled():
    found = consistency(works("a", [9], 9000), works("a", range(2), 9000))
    assert found.characters == (LONGEST_QUESTIONED, LONGEST_KNOWN)


@pytest.mark.parametrize("text", ["", "!", "aaaa", "lone \ud83d"])
def test_odd_texts_have_finite_ratios(text):
    found = consistency([Document(text)], [Document(text)])
    assert np.isfinite([*found.to_stretches, *found.departures]).all()


def test_a_long_work_gets_what_short_ones_leave_in_stretches_from_end_to_end():
    long = "s" + "-" * 50_000 + "e"
    short, (first, last) = stretches(["short", long], 2 * LONGEST_STRETCH + 5)
    assert short == ["short"] and len(first) == len(last) == LONGEST_STRETCH and (first[0], last[-1]) == ("s", "e")


def test_of_many_works_a_few_are_read_in_place_of_scraps_of_all():
    assert stretches([letter * 2000 for letter in "abcdefghi"], 4500) == [[letter * 1500] for letter in "aei"]


def test_many_short_works_give_the_same_sparsely_and_densely(monkeypatch):
    sides = [Document(write("a", 0, 60))], [Document(write("a", n, 8)) for n in range(1, 40)]
    sparsely = consistency(*sides)
    monkeypatch.setattr("authorship.methods.consistency.MOST_DENSE_TEXTS", 100)
    densely = consistency(*sides)
    assert [*sparsely.to_stretches, *sparsely.to_works] == pytest.approx([*densely.to_stretches, *densely.to_works])
