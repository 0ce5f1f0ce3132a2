"""`explore`: which texts are alike, and which words set them apart."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from authorship.casework.case import DEFAULT_SETTINGS, Case, CaseSettings
from authorship.casework.checks import method_notes
from authorship.casework.exploration import distances, keywords, results
from authorship.casework.exploration import texts as corpus
from authorship.casework.exploration import trees as clustering
from authorship.casework.exploration import zeta as contrast
from authorship.casework.exploration.results import Exploration, ExploredText, FrequentWord, Unit
from authorship.casework.exploration.texts import Counted
from authorship.casework.results.details import NO_DETAILS, ReportDetails
from authorship.casework.results.findings import Finding
from authorship.casework.scoring import Method
from authorship.casework.works import Work
from authorship.errors import ConfigError, DataError, at_least, one_of
from authorship.methods import delta
from authorship.methods.symbols import WORD
from authorship.reports.exploration import wording
from authorship.storage import require_writable

FEWEST_TEXTS, MOST_TEXTS, MOST_COSTLY_TEXTS = 3, 1000, 30
TREES, FEWEST_TREES, MOST_TREES = 10, 3, 1000
TABLE_WORDS = 1000  # where the method has no word list


def explore(
    texts: corpus.Corpus,
    *,
    by: Unit = "work",
    zeta: str | Sequence[str] = (),
    against: str | Sequence[str] = (),
    segment: int | None = None,
    concordance: str | Sequence[str] = (),
    trees: int = TREES,
    output: str | os.PathLike[str] | None = None,
    settings: CaseSettings = DEFAULT_SETTINGS,
    details: ReportDetails = NO_DETAILS,
) -> Exploration:
    """Cluster the texts, place them on two principal components, and find the words that set authors apart.

    Args:
        texts: A folder, an archive or a table; or a list, in which a `Path` is one of those or a file, and a string or
            a `Document` the text itself; or a mapping from authors to their texts, with None for no known author.
        by: `author` joins each author's works into one text.
        zeta: The authors or texts whose words are set against the others'. By default, the author with the most text.
        against: The other side. By default, all other known authors.
        segment: The words in each of Zeta's segments. By default 2,000, or a tenth of the shorter side if that is less.
        concordance: Words or phrases to show in context.
        trees: How many repeated trees the consensus is taken from. 0 leaves it out.
        output: Write the plots and the tables to this new folder.
        settings: The reading, the report and the method, which here is `delta` by default.
        details: The report's case reference, examiner, date and propositions, and whether it quotes the texts' words.

    Returns:
        An `Exploration`, with the distances, the trees, the components, the words and the warnings.

    Raises:
        AuthorshipError: If there are under 3 or over 1,000 texts, a name is no author's or text's, or the output folder
            holds files.

    Example:
        >>> result = explore("known/", zeta="Austen", against="Bronte")
        >>> result.zeta.group, result.agreement.authors
        (['Austen'], 3)
    """
    queries, folder = _names(concordance), None if output is None else Path(output).expanduser()
    _require_options(by, segment, trees, queries)
    if folder:
        _require_new(folder)
    case = _read(texts, settings)
    works = [*case.known, *case.questioned]
    works = corpus.joined_by_author(works) if by == "author" else works
    method = Method.of(settings if settings.method or settings.checkpoint else replace(settings, method="delta"))
    _require_count(len(works), method, by)
    scorer = method.scorer if type(method.scorer) is delta.DeltaScorer else None
    lowercase = scorer.lowercase if scorer else True
    counted = corpus.counted(works, lowercase)
    findings = [*corpus.check(counted, sees_typography=not scorer), *case.findings]
    group, others = _names(zeta), _names(against)
    contrasted = _zeta(counted, group, others, segment, findings)
    if settings.save_texts:
        case.save_texts(Path(settings.save_texts))

    counts = [text.counts for text in counted]
    if scorer:
        norms = scorer.norms if method.fitted else delta.Norms.of(counts, scorer.words)
        words, comparison = norms.words, distances.by_delta(scorer, norms, counted, trees)
    else:
        words, comparison = delta.most_frequent(counts, TABLE_WORDS), distances.by_scores(method, counted, trees)
    findings += method_notes(method.scorer)
    frequencies = delta.frequencies(counts, words)
    points, variance = distances.principal_components(comparison.products)
    support, repeats = clustering.support(comparison.repeats)
    dendrogram = clustering.dendrogram(comparison.distances, support)
    agreement = clustering.agreement([work.author for work in works], comparison.distances, dendrogram)

    finder = keywords.Finder(works, [text.label for text in counted], [len(text.words) for text in counted])
    kind: results.QueryKind = "words" if lowercase else "exact"
    result = Exploration(
        statement=wording.statement([work.author for work in works], agreement),
        caution=wording.CAUTION,
        method=method.scorer.name,
        measure=comparison.measure,
        texts=_placed(counted, comparison.distances, points),
        distances=comparison.distances.tolist(),
        dendrogram=dendrogram,
        consensus=clustering.consensus(support, dendrogram[-1].texts),
        trees=repeats,
        word_counts=comparison.word_counts,
        variance=variance.tolist(),
        words=_frequent_words(counted, words, frequencies, points),
        agreement=agreement,
        zeta=contrasted,
        concordances=[finder.find(query, kind) for query in queries],
        warnings=list(map(wording.warning, findings)),
        written=[],
        **case.inventory(),
    )
    if not folder and not settings.report:
        return result
    from authorship.reports.exploration.output import write  # late, since matplotlib is slow to import

    def find(word: str, lines: int) -> results.Concordance:
        return finder.find(word, kind, lines)

    options = {"by": by, "trees": trees, "segment": segment, "zeta": group or None, "against": others or None}
    return write(result, frequencies, find, replace(case, findings=findings), folder, details, options)


def _names(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given))


def _require_options(by: Unit, segment: int | None, trees: int, queries: Sequence[str]) -> None:
    one_of(Unit, "--by", by)
    at_least(contrast.SHORTEST_SEGMENT, "--segment", segment)
    if trees and not FEWEST_TREES <= trees <= MOST_TREES:
        raise ConfigError(f"--trees is {trees}. Give {FEWEST_TREES} to {MOST_TREES:,}, or 0 for no consensus tree.")
    for query in queries:
        keywords.pattern(query, "words")


def _require_new(folder: Path) -> None:
    require_writable(folder, as_folder=True)
    if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise ConfigError(f"{folder} holds files already. Name a new folder for the plots and tables.")


def _read(texts: corpus.Corpus, settings: CaseSettings) -> Case:
    """Unlike `Case.of`, it keeps copies, since a look at a corpus should show them."""
    reader = settings.reader()
    works = corpus.read(texts, reader)
    report = Path(settings.report).resolve() if settings.report else None
    if report and report in {path.resolve() for path in {work.path for work in works} if path}:
        raise ConfigError(f"The report would overwrite {settings.report}, one of the texts. Name another file.")
    groups: dict[str, list[Work]] = {"wordless": [], "known": [], "questioned": []}
    for work in works:
        groups["wordless" if not WORD.search(work.text) else "known" if work.author else "questioned"].append(work)
    wordless = [results.Wordless([work.name for work in groups["wordless"]])] if groups["wordless"] else []
    return Case(groups["questioned"], groups["known"], [], [*reader.findings, *wordless], settings)


def _require_count(count: int, method: Method, by: Unit) -> None:
    if count < FEWEST_TEXTS:
        way_out = "Leave out --by author" if by == "author" else "Give more or, to compare two, use verify"
        raise DataError(f"A tree needs {FEWEST_TEXTS} or more texts, and there are {count}. {way_out}.")
    if count > (most := MOST_COSTLY_TEXTS if method.is_costly else MOST_TEXTS):
        way_out = "Give fewer" + ", or join each author's with --by author" * (by == "work")
        raise DataError(f"There are {count:,} texts, and with {method.scorer.name} explore takes {most:,}. {way_out}.")


def _zeta(
    texts: Sequence[Counted], group: Sequence[str], against: Sequence[str], segment: int | None, found: list[Finding]
) -> results.Zeta | None:
    """What was asked for must be possible. The default comparison is left out if it is not."""
    if (sides := contrast.sides(texts, group, against)) is None:
        return None
    if not group and not segment and contrast.fewest_words(sides) < contrast.FEWEST_WORDS:
        found.append(results.NoZeta(contrast.FEWEST_WORDS))
        return None
    return contrast.compare(sides, texts, segment)


def _placed(texts: Sequence[Counted], apart: np.ndarray, points: np.ndarray) -> list[ExploredText]:
    return [
        ExploredText(text.work.name, text.label, text.work.author, len(text.words), n, float(row[n]), point.tolist())
        for text, n, row, point in zip(texts, clustering.nearest(apart).tolist(), apart, points, strict=True)
    ]


def _frequent_words(
    texts: Sequence[Counted], words: Sequence[str], frequencies: np.ndarray, points: np.ndarray
) -> list[FrequentWord]:
    uses = np.rint(np.array([len(text.words) for text in texts]) @ frequencies).astype(int)
    columns = (
        uses.tolist(),
        (frequencies > 0).sum(axis=0).tolist(),
        distances.correlations(frequencies, points).tolist(),
    )
    return [FrequentWord(*row) for row in zip(words, *columns, strict=True)]
