"""A text's tokens, marked by how much each weighs."""

from dataclasses import dataclass

import numpy as np

from authorship.methods.symbols import TOKEN

MARKED_SHARE, STRONG_SHARE = 0.2, 0.05  # of the tokens
LISTED = 12


@dataclass(frozen=True)
class Highlights:
    spans: list[tuple[str, str]]  # text, and its CSS class
    favoring: list[str]
    opposing: list[str]


def marked(text: str, weights: np.ndarray) -> Highlights:
    """`weights` has one value a character."""
    tokens = [token for token in TOKEN.finditer(text) if token[0] != "\n"]
    totals = np.array([weights[token.start() : token.end()].sum() for token in tokens])
    weak, strong = np.quantile(np.abs(totals), [1 - MARKED_SHARE, 1 - STRONG_SHARE])
    spans, done, by_token = [], 0, dict.fromkeys((token[0] for token in tokens), 0.0)
    for token, total in zip(tokens, totals, strict=True):
        by_token[token[0]] += total
        if abs(total) >= weak and total:
            kind = ("for" if total > 0 else "against") + " strong" * bool(abs(total) >= strong)
            spans += [(text[done : token.start()], ""), (token[0], kind)]
            done = token.end()
    ranked = sorted(by_token, key=by_token.__getitem__)
    favoring = [token for token in ranked[::-1][:LISTED] if by_token[token] > 0]
    return Highlights([*spans, (text[done:], "")], favoring, [one for one in ranked[:LISTED] if by_token[one] < 0])
