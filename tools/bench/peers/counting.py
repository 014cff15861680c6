"""Counts the terms of a stylometric vocabulary with scikit-learn's vectorisers.

A text is cut into words once for all views. Terms that follow from one word are found once for each
distinct word.
"""

import unicodedata
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import regex
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from bench.peers.words import UNSPACED, WORD

Words = list[str]

SPOKEN_WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|{WORD}", regex.VERSION1)
ASCII_WORDS = bytes(
    ord(each.lower() if each.isalnum() and each.isascii() else " ") for each in map(chr, range(256))
)
RECURRENCE_BINS = [24, 14, 8, 5, 4, 3, 2, 1]
FARTHEST_RECURRENCE = 40
RECURRENCE_TERMS = {
    name: {
        distance: f"{name} again after {next(least for least in RECURRENCE_BINS if distance >= least)}"
        for distance in range(1, FARTHEST_RECURRENCE + 1)
    }
    for name in ("word", "pair", "triple")
}


def spoken_words(utterances: list[str]) -> Words:
    text = " ".join(utterances).replace("'", "").replace("’", "").replace("ʼ", "")
    if text.isascii():
        return text.encode().translate(ASCII_WORDS).decode().split()
    return SPOKEN_WORD.findall(
        unicodedata.normalize("NFC", unicodedata.normalize("NFKC", text).upper().lower())
    )


def recurrences(words: Words) -> list[str]:
    terms = []
    for size, (name, by_distance) in enumerate(RECURRENCE_TERMS.items(), 1):
        last_seen: dict[tuple[str, ...], int] = {}
        new = f"new {name}"
        for place, run in enumerate(zip(*(words[shift:] for shift in range(size)), strict=False)):
            terms.append(by_distance.get(place - last_seen.get(run, place), new))
            last_seen[run] = place
    return terms


class TunedPeer:
    def __init__(self, job: dict[str, Any], precision: str) -> None:
        vocabulary = job["vocabulary"]
        function_words = set(vocabulary["functionWords"])

        def restart(before: str, word: str) -> str:
            if word == before:
                return "word twice"
            what = "short word extended" if before in function_words else "restart"
            return f"{what} after {min(len(before), 3)}"

        def runs(sizes: tuple[int, int], tokenizer: Callable[[Words], Words]) -> dict[str, Any]:
            return {"ngram_range": sizes, "tokenizer": tokenizer, "token_pattern": None}

        self.of_word: dict[str, dict[str, Any]] = {
            "words": {"analyzer": lambda word: [word]},
            "characters": {"analyzer": "char_wb", "ngram_range": (4, 4)},
            "wordLengths": {"analyzer": lambda word: [str(min(len(word), 14))]},
        }
        settings = {
            **self.of_word,
            "pairs": runs((2, 2), lambda words: words),
            "frames": runs((2, 3), lambda words: [each if each in function_words else "*" for each in words]),
            "functionPairs": runs((2, 2), lambda words: [each for each in words if each in function_words]),
            "disfluencies": {
                "analyzer": lambda words: [
                    restart(a, b) if b.startswith(a) else "fluent" for a, b in pairwise(words)
                ]
            },
            "recurrences": {"analyzer": recurrences},
        }
        self.vectorisers = {
            view: CountVectorizer(vocabulary=terms, lowercase=False, **settings[view])
            for view, terms in vocabulary["terms"].items()
            if terms
        }
        self.batches = job["batches"]

    def run(self, batch: int) -> None:
        documents = [spoken_words(passage["utterances"]) for passage in self.batches[batch]]
        by_word = CountVectorizer(analyzer=lambda words: words)
        word_counts = by_word.fit_transform(documents)
        distinct = by_word.get_feature_names_out()
        self.counts = sparse.hstack(
            [
                word_counts @ each.transform(distinct) if view in self.of_word else each.transform(documents)
                for view, each in self.vectorisers.items()
            ]
        )

    def results(self) -> list[list[float]]:
        return self.counts.toarray().tolist()
