"""Neutral versions of texts, from an instruction model that is asked again when a rewrite fails."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, get_args

import regex

from authorship.errors import ModelError, at_least
from authorship.methods.llm.chat import Reply, Request
from authorship.methods.llm.settings import InstructionModel
from authorship.methods.llm.windows import Window
from authorship.methods.osst.demonstrations import LANGUAGES, demonstrations
from authorship.methods.scorer import Report
from authorship.methods.symbols import WORD

Fault = Literal["cut off", "copied", "strayed", "refused", "empty"]  # the least harmful first
FAULTS: tuple[Fault, ...] = get_args(Fault)
UNUSABLE: tuple[Fault, ...] = ("refused", "empty")

INSTRUCTION = "Report what the writer says, in short, plain {language} sentences and in your own words:"
LONGEST_REWRITE = 1.25  # times the text's tokens
SPARE_TOKENS = 24
COPY_SIMILARITY = 0.8  # the fraction of both texts' words that match in order
LEAST_SHARED_TRIGRAMS = 0.25
FEWEST_WORDS_TO_JUDGE = 5  # "Thanks." may well be its own neutral version
REFUSAL = regex.compile(
    r"\W*(?:(?:i['’]m|i am) (?:sorry|afraid)|sorry|i apologi[sz]e|as an ai)?\W*(?:but )?"
    r"i(?: can['’]?t| cannot| can not| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:help|assist|comply|fulfil+|rewrite|paraphrase|provide|create|generate|do that)"
    r"|\W*as an ai\b|\W*(?:je ne peux pas (?:vous |t['’])aider|(?:lo siento\W+(?:pero )?)no puedo|non posso aiutar)",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class NeutralizerSettings(InstructionModel):
    """The instruction model that writes the neutral versions.

    Args:
        instruction: Stands before each text; `{language}` becomes the name of its language.
        few_shot: Show some rewrites first. A small model needs them.
        attempts: How often to ask for a rewrite before keeping a faulty one.
    """

    instruction: str = INSTRUCTION
    few_shot: bool = True
    attempts: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, "osst.neutralizer.attempts", self.attempts)


@dataclass(frozen=True)
class Rewrite:
    text: str
    fault: Fault | None


class Neutralizer:
    def __init__(self, settings: NeutralizerSettings) -> None:
        self.settings = settings
        self.chat = settings.open()
        self._attempts: dict[Window, list[Rewrite]] = {}

    def neutralize(self, windows: Iterable[Window]) -> dict[Window, str]:
        """Rewrite each window. One with no usable rewrite is its own neutral version, and the report counts it."""
        wanted = list(dict.fromkeys(windows))
        tried: dict[Window, list[Rewrite]] = {window: [] for window in wanted if window not in self._attempts}
        for attempt in range(self.settings.attempts):
            pending = [window for window, rewrites in tried.items() if all(rewrite.fault for rewrite in rewrites)]
            requests = [self._request(window, attempt) for window in pending]
            replies = self.chat.reply(requests, "Rewriting again" if attempt else "Rewriting")
            for window, reply in zip(pending, replies, strict=True):
                tried[window].append(Rewrite(" ".join(reply.text.split()), fault_of(window.text, reply)))
        self.chat.release()
        self._attempts |= tried
        best = {window: _best(self._attempts[window]) for window in wanted}
        if 2 * (lost := sum(rewrite.fault in UNUSABLE for rewrite in best.values())) > len(best):
            raise ModelError(
                f"{self.settings.model} refused or left empty the rewrites of {lost:,} of {len(best):,} texts. "
                "Use another --osst.neutralizer.model or instruction."
            )
        return {window: window.text if kept.fault in UNUSABLE else kept.text for window, kept in best.items()}

    def report(self) -> Report:
        if not (total := len(self._attempts)):
            return {}, []
        first = Counter(rewrites[0].fault for rewrites in self._attempts.values())
        kept = Counter(_best(rewrites).fault for rewrites in self._attempts.values())
        retried = sum(len(rewrites) > 1 for rewrites in self._attempts.values())
        counts = {name: {fault: found[fault] for fault in FAULTS} for name, found in (("first", first), ("kept", kept))}
        listed = {
            name: ", ".join(f"{n:,} {fault} ({n / total:.1%})" for fault, n in found.items() if n) or "none"
            for name, found in counts.items()
        }
        notes = [
            f"Of {total:,} neutral rewrites, faulty at the first attempt: {listed['first']}. "
            f"{retried:,} were retried. Kept despite a fault: {listed['kept']}."
        ]
        if any(kept[fault] for fault in UNUSABLE):
            notes.append("A text whose rewrites were all refused or empty is its own neutral version.")
        return {"rewrites": {"texts": total, "retried": retried, **counts}}, notes

    def _request(self, window: Window, attempt: int) -> Request:
        language = LANGUAGES.get(window.language or "", "same-language")
        instruction = self.settings.instruction.replace("{language}", language)
        shown = demonstrations(window.language) if self.settings.few_shot else ()
        turns = [turn for text, neutral in shown for turn in (f"{instruction}\n{text}", neutral)]
        most = int(LONGEST_REWRITE * window.tokens) + SPARE_TOKENS
        return Request((*turns, f"{instruction}\n{window.text}"), most, attempt)


def _best(rewrites: list[Rewrite]) -> Rewrite:
    return min(rewrites, key=lambda rewrite: (None, *FAULTS).index(rewrite.fault))


def fault_of(original: str, reply: Reply) -> Fault | None:
    """How a rewrite has failed, if it has. Words are compared without their case and punctuation."""
    rewrite = reply.text.strip()
    before, after = (WORD.findall(text.casefold()) for text in (original, rewrite))
    if reply.refused or (REFUSAL.match(rewrite) and not REFUSAL.search(original)):
        return "refused"
    if not rewrite or (before and not after):
        return "empty"
    if len(before) >= FEWEST_WORDS_TO_JUDGE:
        if SequenceMatcher(None, before, after, autojunk=False).ratio() >= COPY_SIMILARITY:
            return "copied"
        if len(_trigrams(after) & _trigrams(before)) < LEAST_SHARED_TRIGRAMS * len(_trigrams(after)):
            return "strayed"  # a translation, an answer to the text, or one of the demonstrations
    return None if reply.complete else "cut off"


def _trigrams(words: list[str]) -> set[str]:
    text = " ".join(words)
    return {text[n : n + 3] for n in range(len(text) - 2)}
