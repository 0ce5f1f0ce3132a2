import random
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from xxhash import xxh32_intdigest

from authorship.documents import Document
from authorship.errors import DataError
from authorship.methods import symbols, views
from authorship.methods.symbols import TOKEN, shape
from authorship.methods.views import VIEWS, Cosines

CHARACTERS = VIEWS[0]


def test_hashed_counts_are_the_counts_of_the_strings():
    texts = ["The cat, the Cat and the hat.", "That hat is the cat's.", "猫戴着那顶帽子 the"]
    plain = CountVectorizer(analyzer="char", ngram_range=(2, 5), lowercase=False).fit_transform(texts)
    hashed = CHARACTERS.count([[Document(text)] for text in texts])
    assert (hashed @ hashed.T).toarray().tolist() == (plain @ plain.T).toarray().tolist()


def unicode_texts(seed):
    """Short and empty texts, with each kind of letter, mark, digit and space, and characters from all of Unicode."""
    chance = random.Random(seed)
    usual = "aab  eE_İßǅΣ9٣.'\n\t\r\0\x1c\x85\xa0\u0301\u200d\u3000猫のกิकि😀𝐀\ud800\udc00"
    letters = [*usual * 3, *(chr(chance.randrange(top)) for top in (0x3000, sys.maxunicode + 1) for _ in range(30))]
    return ["".join(chance.choices(letters, k=chance.choice([0, 1, 2, 4, 60]))) for _ in range(40)]


def column(ngram):
    value = 0
    for symbol in ngram:
        value = (value + symbol + 1) * int(views.MIXER) % 2**64
        value ^= value >> 32
    return value % views.FEATURES


def plain_symbols(view, text):
    if view.name == "words":
        return [xxh32_intdigest(token.encode("utf-8", "surrogatepass")) for token in TOKEN.findall(text)]
    return list(map(ord, shape(text) if view.name == "shapes" else text))


@pytest.mark.parametrize("seed", range(5))
def test_tables_cut_any_text_as_the_patterns_do(seed):
    texts = unicode_texts(seed)
    found, ends = symbols.tokens(texts)
    expected = [[token.encode("utf-8", "surrogatepass") for token in TOKEN.findall(text)] for text in texts]
    assert [found[start:end] for start, end in zip([0, *ends], ends, strict=False)] == expected
    for own, plain in zip(symbols.shapes(texts), symbols.characters(list(map(shape, texts))), strict=True):
        assert own.tolist() == plain.tolist()


@pytest.mark.parametrize("batch", [(1, 2047), (100, 3), (2**15, 2047)])
@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view.name)
def test_counts_equal_scikit_learns_in_any_batches(view, batch, monkeypatch):
    monkeypatch.setattr(views, "BATCH_CHARACTERS", batch[0])
    monkeypatch.setattr(views, "BATCH_ROWS", batch[1])
    texts = unicode_texts(0)
    sets = [texts[n : n + 1 + n % 3] for n in range(len(texts))]

    def ngrams(own):
        sequences = [tuple(plain_symbols(view, text)) for text in own]
        return [one[n : n + order] for one in sequences for order in view.orders for n in range(len(one) - order + 1)]

    vectorizer = CountVectorizer(analyzer=ngrams)
    plain = vectorizer.fit_transform(sets).tocoo()
    columns = np.array([column(ngram) for ngram in sorted(vectorizer.vocabulary_)])
    expected = sparse.csr_array((plain.data, (plain.row, columns[plain.col])), shape=(len(sets), views.FEATURES))
    assert (view.count([list(map(Document, own)) for own in sets]) != expected).nnz == 0
    assert (view.occurring(texts) != view.count_each(texts).sign()).nnz == 0


def test_more_rows_than_a_batch_holds():
    counts = CHARACTERS.count_each(["aaa"] * 5000)
    assert counts.data.tolist() == counts[:1].data.tolist() * 5000 and sorted(counts[:1].data) == [1, 2]


def test_masked_texts_have_their_own_start_and_end():
    view = views.masked_view(views.widespread_tokens([[Document("the")]], 1))
    values, ends = view.symbols(["The cat", "", "dog"])
    the, word = (xxh32_intdigest(form) for form in (b"The", b" a"))
    assert (values.tolist(), ends.tolist()) == ([1, the, word, 2, 1, 2, 1, word, 2], [4, 6, 9])


def test_a_set_without_documents_is_an_error_and_no_row_of_zeros():
    with pytest.raises(DataError, match="is empty"):
        CHARACTERS.count([[], [Document("abc")]])


def test_no_ngram_spans_two_documents():
    assert CHARACTERS.count([[Document("ab"), Document("cd")]]).sum() == 2


def test_columns_stay_where_saved_models_expect_them():
    assert [view.features("Hi!").tolist()[-1] for view in VIEWS] == [477919, 1729241, 1803812]


def test_a_shape_keeps_case_spacing_and_punctuation():
    assert shape("It's  42, OK? Καλά…\nकिताब।") == "Aa'a  00, AA? Aa…\na।"


def test_tokens_in_scripts_with_marks_or_without_spaces():
    assert TOKEN.findall("किताब है, ok我们。\n") == ["किताब", "है", ",", "ok", "我", "们", "。", "\n"]


def test_split_products_equal_plain_ones(monkeypatch):
    monkeypatch.setattr(views, "MAX_DENSE_FEATURES", 7)
    chance = np.random.default_rng(0)
    left, right = (chance.random((rows, 50)) * (chance.random((rows, 50)) < 0.2) for rows in (30, 20))
    rows = sparse.csr_array(right)
    assert Cosines(rows)(sparse.csr_array(left)) == pytest.approx(left @ right.T)
    assert (rows.toarray() == right).all()
