"""Whether a passage stands apart from the sentences around it, as no name or set phrase does."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import take
from plsasim._kernels.recurring import gather_spans, marks_beside
from plsasim._kernels.strings import start_with_capital
from plsasim.text.languages.interface import TAG_IDS
from plsasim.text.repeats.recurring import LONG, SHORT, are_pieces
from plsasim.text.repeats.sample import CLOSING, EDGE, OPENING, PAUSE, STOP, Sample, places_in
from plsasim.text.repeats.uses import Flags, Integers, Uses

ANY_MARK = PAUSE | OPENING | CLOSING | STOP


class Shapes(NamedTuple):
    """What each passage is made of, and how it stands in most of its uses."""

    n_documents: Integers
    n_terms: NDArray[np.float64]
    is_long: Flags
    has_verb: Flags
    ends_document: Flags
    # The ways to stand apart:
    is_sentence: Flags  # or several
    is_bracketed: Flags
    is_clause: Flags  # with a verb, between marks, and not the start of a sentence
    is_head: Flags  # it opens the document, and may run on into it
    is_tail: Flags  # it ends a sentence, and may lack the full stop before it
    is_block: Flags  # too long for a set phrase
    is_piece: Flags  # of a form, with a blank beside it

    @classmethod
    def of(cls, sample: Sample, uses: Uses, n_documents: Integers) -> "Shapes":
        tokens, offsets, lexicon = sample.tokens, sample.offsets, sample.lexicon
        text = tokens, sample.codes, sample.marks
        left = marks_beside(*text, uses.starts - 1, offsets[uses.documents] - 1, -1)
        left |= sample.marks[tokens[uses.starts]]  # a square bracket is a passage's first word
        right = marks_beside(*text, uses.ends, offsets[uses.documents + 1], 1)

        def between(before: int, after: int) -> Flags:
            return uses.mostly((left & before != 0) & (right & after != 0))

        is_inserted = between(ANY_MARK, ANY_MARK) & ~uses.mostly(left & STOP != 0)
        examples = uses.firsts(1)
        analyses, openers = gather_spans(tokens, *examples[2:]), tokens[examples.starts]
        firsts = np.append(0, (examples.ends - examples.starts).cumsum()[:-1])
        is_word, is_term = sample.codes[analyses] != 0, lexicon.kept[analyses]
        is_small = is_word & ~start_with_capital(take(lexicon.forms, analyses))
        is_verb = is_term & (lexicon.tags[analyses] == TAG_IDS["VERB"])
        kinds = np.array([is_word, is_term, is_verb, is_small, is_small & is_term], float)
        n_words, n_terms, n_verbs, n_small, n_small_terms = np.add.reduceat(kinds, firsts, 1)
        is_name = (n_small > 0) & (n_small_terms == 0)  # "Association of South-East Asian Nations"
        may_run_on = ~is_name & (n_terms > 1)
        lasts = np.append(firsts[1:], len(analyses)) - 1
        is_sender = (
            is_small[firsts] & is_small[lasts] & (n_small == 2)
        )  # "... by Acme Press on ..."
        # "(spoke in French)", "[IMAGE]" and "(Applause)", but not "(ASEAN)" or "(Kofi Annan)"
        may_be_remark = (n_small_terms > 0) | (sample.marks[openers] != 0)
        may_be_remark |= (n_words == 1) & [
            not form.isupper() for form in take(lexicon.forms, openers)
        ]
        return cls(
            n_documents,
            n_terms,
            n_words >= LONG,
            n_verbs > 0,
            uses.mostly(right & EDGE != 0),
            between(STOP, STOP),
            between(OPENING, CLOSING) & may_be_remark,
            is_inserted & (n_verbs > 0) & (n_small_terms > 0) & (n_terms > 1),
            uses.mostly(left & EDGE != 0) & may_run_on,
            uses.mostly(right & STOP != 0) & may_run_on & (~is_small[firsts] | (n_terms > SHORT)),
            (n_words >= LONG) & may_run_on,
            uses.mostly(_pieces(uses, n_documents[uses.passages])) & (may_run_on | is_sender),
        )

    def stand_apart(self) -> Flags:
        return np.any(self[self._fields.index("is_sentence") :], axis=0) & (self.n_terms > 0)

    def only(self, chosen: Flags) -> "Shapes":
        return Shapes(*(column[chosen] for column in self))  # type: ignore[arg-type]


def are_run_together(sample: Sample, uses: Uses, n_documents: Integers, chosen: Flags) -> Flags:
    """Which chosen passages are just some usual words with a much commoner passage glued to them.

    That one is chosen too, as a footer is, or it is most of the wording, as a name may be.
    """
    found, tokens = np.zeros(len(chosen), bool), sample.tokens
    examples = uses.firsts(8)
    examples = examples.select(chosen[examples.passages])
    places, sizes = places_in(examples.starts + 1, examples.ends), examples.ends - examples.starts
    owners, sizes = examples.passages.repeat(sizes - 1), sizes.repeat(sizes - 1)
    is_glued = (sample.codes[tokens[places]] != 0) & (sample.marks[tokens[places - 1]] == 0)
    joins = np.zeros(len(tokens) + 1, bool)
    joins[places[is_glued]] = True
    for side in uses.starts, uses.ends:
        near, at = uses.select(joins[side]), side[joins[side]]
        firsts, ends = (np.sort(places).searchsorted(at, end) for end in ("left", "right"))
        pairs = places.argsort()[places_in(firsts, ends)]
        near = near.select(np.arange(len(at)).repeat(ends - firsts))
        is_main = chosen[near.passages] | (2 * (near.ends - near.starts) > sizes[pairs])
        is_commoner = n_documents[near.passages] > 2 * n_documents[owners[pairs]]
        pairs = pairs[is_main & is_commoner]
        before = take(sample.lexicon.forms, tokens[places[pairs] - 1])
        found[owners[pairs[[not form.endswith(".") for form in before]]]] = True  # as "Ltd." does
    return found


def _pieces(uses: Uses, levels: Integers) -> Flags:
    order = (uses.starts * (levels.max() + 1) - levels).argsort(kind="stable")  # commonest first
    found = np.zeros(len(levels), bool)
    found[order] = are_pieces(uses.starts[order], uses.ends[order], levels[order])
    return found
