"""A part of a document as running text, with the details in it."""

from itertools import accumulate, repeat
from typing import NamedTuple

from plsasim.privacy.masking import Detail, find_details, with_masks
from plsasim.report.prose import spaced
from plsasim.text.corpus import Corpus


class Passage(NamedTuple):
    words: list[str]  # the tokens as written, with their spaces
    details: list[Detail]  # counting from the first word; they may reach into the margins

    def masked(self) -> list[str]:
        """The mask of a detail that the passage starts inside of goes at the passage's start."""
        if not self.details:
            return self.words
        details = [detail._replace(start=max(detail.start, 0)) for detail in self.details]
        starts = accumulate(map(len, self.words), initial=0)
        return list(map(with_masks, self.words, repeat(details), starts))


def read_passage(
    corpus: Corpus, document: int, first: int, last: int, margin: int, people: list[str]
) -> Passage:
    """`margin` more tokens are read on either side, as the passage may cut through a detail."""
    start, end = corpus.offsets[document : document + 2].tolist()
    n_before = min(first, margin)
    wider = corpus.tokens[start + first - n_before : min(start + last + margin, end)].tolist()
    forms = list(map(corpus.lexicon.forms.__getitem__, wider))
    # Apart, or a quotation that closes in the margin would turn the passage's marks around.
    before, words = "".join(spaced(forms[: n_before + 1])), spaced(forms[n_before:])
    offset = len(before) - len(words[0])
    found = find_details(before + "".join(words[1:]), people)
    details = [Detail(begin - offset, stop - offset, mask) for begin, stop, mask in found]
    return Passage(words[: last - first], details)
