import random
from collections import Counter
from itertools import pairwise

import pytest

from authorship import ConfigError, concordance
from authorship.methods.delta import split_words
from authorship.methods.symbols import TOKEN, shape


def matches(text, query, kind="words"):
    return [line.match for line in concordance([text], query, kind=kind).lines]


@pytest.mark.parametrize(
    ("text", "query", "kind", "expected"),
    [
        ("The other, the THE; bathe", "the", "words", ["The", "the", "THE"]),
        ("The other, the THE; bathe", "The", "exact", ["The"]),
        ("The other, the THE; bathe", "the", "characters", ["the"] * 3),
        ("of the, of\nthe, ofthe, of them", "of the", "words", ["of the", "of\nthe"]),
        ("of the, of\nthe", "of the", "exact", ["of the"]),
        ("so;\nand so; and", ";↵", "exact", [";\n"]),
        ("a  b c", "␣␣", "characters", ["  "]),
        ("don't, don’t", "don't", "words", ["don't", "don’t"]),
        ("a.b a+b (a)", "a+", "words", ["a+"]),
        ("It's 42, OK? He'd 7", "Aa'a 0", "shape", ["It's 4", "He'd 7"]),
        ("Mr. Holt, Dr. Vane", "St. John", "shape", ["Mr. Holt", "Dr. Vane"]),
        ("İSTANBUL İZMİR ve İzmir ve", "ve", "words", ["ve", "ve"]),
        ("İSTANBUL İZMİR", "İzmİr", "words", ["İZMİR"]),
        ("ΟΔΟΣ οδος", "οδος", "words", ["ΟΔΟΣ", "οδος"]),
        ("café", "cafe\u0301", "words", ["café"]),
        ("我们的书abc的", "们的", "words", ["们的"]),
        ("في البيت وفي", "في", "words", ["في"]),
    ],
)
def test_what_a_query_finds(text, query, kind, expected):
    assert matches(text, query, kind) == expected


@pytest.mark.parametrize("seed", range(4))
def test_it_counts_every_feature_as_the_methods_do(seed):
    text = "x" + "".join(random.Random(seed).choices("aabAİſsß1_,.'  \n的", k=120)) + "x"
    tokens, shapes = TOKEN.findall(text), shape(text)
    features = {
        "words": split_words(text),
        "exact": [*tokens, *map(" ".join, pairwise(tokens))],
        "characters": [text[n : n + 2] for n in range(len(text) - 1)],
        "shape": [shapes[n : n + 3] for n in range(len(shapes) - 2)],
    }
    for kind, found in features.items():
        assert {one: concordance([text], one, kind=kind).count for one in set(found)} == Counter(found)


def test_all_matches_are_counted_and_the_lines_are_spread():
    found = concordance({"Ann": "so " * 6 + "no no", "Bo": ["no", "so so"], None: "no"}, "so", lines=4)
    assert [tuple(vars(one).values()) for one in found.authors] == [("Ann", 6, 750), ("Bo", 2, 2000 / 3)]
    assert [(line.author, line.offset) for line in found.lines] == [("Ann", 3), ("Ann", 9), ("Ann", 15), ("Bo", 3)]
    assert (found.lines[0].before, found.lines[0].after) == ("so ", " so so so so no no")
    assert found.statement.startswith('"so" occurs 8 times, in 2 of 4 texts.')


@pytest.mark.parametrize(("query", "kind"), [("", "shape"), (" ", "words"), ("a" * 201, "words"), ("a", "regex")])
def test_a_bad_query_is_refused(query, kind):
    with pytest.raises(ConfigError):
        concordance(["a"], query, kind=kind)
