"""Tags and lemmas for English."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels import lexicon, perceptron
from plsasim.text.languages.english import features
from plsasim.text.languages.english.model import Model, describe, shipped_model
from plsasim.text.languages.interface import TAG_IDS, Readings


class EnglishTagger:
    """Chooses each token's code from its sentence. Only proper nouns' lemmas keep capitals."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model or shipped_model()
        self._traits = np.empty((0, features.N_TRAITS), np.uint32)
        self._n_forms = 0
        self._who: int | None = None  # the number of the form "WHO"

    def tag(
        self,
        forms: Sequence[str],
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        n_threads: int,
    ) -> NDArray[np.uint8]:
        codes = np.zeros(len(tokens), np.uint8)
        if not len(tokens):
            return codes
        traits = self._describe(forms)
        bounds = perceptron.sentence_bounds(traits, tokens, offsets)
        perceptron.tag(
            traits, tokens, bounds, features.TEMPLATES, features.VERBS, self._model.weights,
            features.FLOORS, features.N_FIRST, self._model.lead, codes, n_threads,
        )  # fmt: skip
        if self._who is not None and (is_who := tokens == self._who).any():
            # The treebank knows only the pronoun, which is in capitals only if its sentence is.
            is_lower = (traits[:, features.SHAPE] & features.CASE == features.LOWER_CASE)[tokens]
            is_who &= np.logical_or.reduceat(is_lower, bounds[:-1]).repeat(np.diff(bounds))
            codes[is_who] = features.CODE_IDS["PROPN"]
        return codes

    def read(self, forms: list[str], codes: NDArray[np.uint8]) -> Readings:
        if len(forms) != len(codes):
            raise ValueError(
                f"each form needs one code: got {len(forms)} forms, {len(codes)} codes"
            )
        model = self._model
        tags = features.CODE_TAGS.take(codes)
        keep_case = (tags == TAG_IDS["PROPN"]).view(np.uint8)
        groups = features.RULE_GROUPS.take(codes)
        lemmas = lexicon.lemmatise(
            forms, groups, keep_case, model.rules, model.listed, model.cuts, model.additions
        )
        return Readings(lemmas, tags, np.zeros(len(forms), np.uint8))

    def _describe(self, forms: Sequence[str]) -> NDArray[np.uint32]:
        """The traits of all the forms, working out only those that are new."""
        known, total = self._n_forms, len(forms)
        if total > len(self._traits):
            grown = np.empty((max(total, 2 * known), features.N_TRAITS), np.uint32)
            grown[:known] = self._traits[:known]
            self._traits = grown
        if total > known:
            new = forms[known:]
            self._traits[known:total] = describe(new, self._model.seen, self._model.listed)
            if "WHO" in new:
                self._who = known + new.index("WHO")
            self._n_forms = total
        return self._traits[:total]


def is_known(forms: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each form, or its last hyphenated part, is a word of the lexicon, in any case."""
    model = shipped_model()
    traits = describe(forms, model.seen, model.listed)
    found = traits[:, features.SEEN] | traits[:, features.LISTED]
    return (found != 0) & (traits[:, features.SHAPE] & features.CASE != 0)
