"""Builds the English tagger's word tables and lemma rules, from WordNet and a treebank."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from wordnet_files import records, synset_words

from plsasim._kernels.lexicon import make_keys
from plsasim.text.languages.english import features
from plsasim.text.languages.english.features import ANY_CASE, CODE_IDS, CODES, RULE_GROUPS
from plsasim.text.languages.english.model import VALUE_BITS, describe, make_table

LONGEST_RULE = 8
REGULAR_ENDINGS = ("s", "smen", "women", "ed", "ing")  # so never "-ia" to "-ium"
WORDNET_TAGS = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
SENSE_TYPES = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
# One bit each in a listed word's value.
POSSIBLE = ("NOUN", "NOUN:plural", "PROPN", "ADJ", "ADV", "VERB", "VERB:s", "VERB:past", "VERB:ing")
# Topics want "media" and "data" as people write them, whatever their Latin singulars.
INVARIABLE = (
    "data",
    "media",
    "metadata",
    "statistics",
    "ethics",
    "pragmatics",
    "graphics",
    "analytics",
)

Edit = tuple[int, str]  # letters to cut, letters to add
KEEP: Edit = (0, "")


class Token(NamedTuple):
    form: str
    code: int
    lemma: str | None = None  # None where the treebank's lemma also corrects the spelling


# For each lower-case word, the weight of each (code name, lemma).
Analyses = dict[str, dict[tuple[str, str], float]]


def _entries(values: Mapping[tuple[str, int], int]) -> NDArray[np.uint64]:
    """Table entries for values by (string, salt). Of strings that hash alike, the first wins."""
    keys = np.empty(len(values), np.uint64)
    make_keys([text for text, _ in values], np.array([s for _, s in values], np.uint32), keys)
    keys, first = np.unique(keys, return_index=True)
    return keys << np.uint64(VALUE_BITS) | np.array(list(values.values()), np.uint64)[first]


def _with_s(lemma: str) -> str:
    if re.search("(s|x|z|ch|sh)$", lemma):
        return lemma + "es"
    return lemma[:-1] + "ies" if re.search("[^aeiou]y$", lemma) else lemma + "s"


def _with_e(lemma: str, suffix: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "i", lemma.removesuffix("e")) + suffix


def _inflect(lemma: str, tag: str, irregular: list[str]) -> Iterator[tuple[str, str]]:
    """Each (form, code name) of a lemma."""
    yield lemma, tag
    # "Hopped" rules out "hoped", but "travelled" leaves room for "traveled".
    is_short = len(re.findall("[aeiouy]+", re.sub("[ey]$", "", lemma))) == 1
    doubles = is_short and any(form.startswith(lemma + lemma[-1]) for form in irregular)
    if tag in ("NOUN", "PROPN"):
        forms = list(irregular)
        if not re.search("[^suaio]s$" if tag == "NOUN" else "s$", lemma):  # not a plural itself
            forms.append(_with_s(lemma))
        if lemma.endswith("man"):
            forms.append(lemma[:-2] + "en")
        for form in forms:
            yield form, f"{tag}:plural"
    elif tag == "VERB":
        forms = [_with_s(lemma), *irregular]
        if not doubles:
            forms += [_with_e(lemma, "ed"), re.sub("(?<=[^eoy])e$", "", lemma) + "ing"]
        if re.search("[^aeiou][aeiou]l$", lemma):
            forms += [lemma + "led", lemma + "ling"]
        if re.search("[^o]o$", lemma):
            forms.append(lemma + "es")
        for form in forms:
            kind = "ing" if form.endswith("ing") else "s" if form.endswith("s") else "past"
            yield form, f"VERB:{kind}"
    elif tag == "ADJ":
        regular = [_with_e(lemma, "er"), _with_e(lemma, "est")] * (is_short and not doubles)
        for form in regular + irregular:
            yield form, "ADJ:superlative" if form.endswith("st") else "ADJ:comparative"


def read_wordnet(folder: Path) -> Analyses:
    """Every inflected form of WordNet's single words, weighted by senses and their counts."""
    senses: Counter[tuple[str, str]] = Counter()
    irregular: dict[tuple[str, str], list[str]] = defaultdict(list)
    name_parts = []
    for name, tag in WORDNET_TAGS.items():
        for fields in records(folder / f"data.{name}"):
            for written in synset_words(fields):
                word = re.sub("_(?=[Gg]eneral$)", "-", written)  # else taken for an adjective
                name_parts += re.findall(r"(?<=_)[A-Z][a-z]+s\b", word)
                if re.fullmatch("[A-Za-z][-A-Za-z]+", word):
                    is_name = tag == "NOUN" and word[0].isupper()
                    senses[word.lower(), "PROPN" if is_name else tag] += 1
        for form, *lemmas in records(folder / f"{name}.exc"):
            for lemma in lemmas:
                irregular[lemma, tag] += [form] * (form != lemma)
    for sense, _, count in records(folder / "cntlist.rev"):
        word, _, kind = sense.partition("%")
        tag = SENSE_TYPES[kind[0]]
        tag = "PROPN" if tag == "NOUN" and (word, tag) not in senses else tag
        if (word, tag) in senses:
            senses[word, tag] += int(count)

    analyses: Analyses = defaultdict(dict)
    for (lemma, tag), weight in senses.items():
        for form, code in _inflect(lemma, tag, irregular[lemma, tag]):
            if form == lemma:
                share = 1.0
            elif code == "PROPN:plural" and len(lemma) < 4:  # "Mas" and "ins" are no such plurals
                continue
            elif tag == "NOUN" and (form, tag) in senses and not form.endswith("s"):
                share = 0.01  # "opera" is seldom the plural of "opus"
            else:
                share = 0.05 if tag in ("ADJ", "PROPN") else 0.6
            analyses[form].setdefault((code, lemma), weight * share)
    for word in map(str.lower, name_parts):  # or "Los Angeles" would lose its last letter
        analyses.setdefault(word, {("PROPN", word): 1.0})
    return dict(analyses)


def listed_entries(wordnet: Analyses) -> NDArray[np.uint64]:
    """Bits 0-4: likeliest code + 1; 5-13: POSSIBLE; 14-21: shares of four tags; 22: common."""
    values = {}
    for word, analyses in wordnet.items():
        total = sum(analyses.values())
        value = CODE_IDS[max(analyses, key=analyses.__getitem__)[0]] + 1
        shares = dict.fromkeys(("NOUN", "VERB", "ADJ", "PROPN", "ADV"), 0.0)
        for (code, _), weight in analyses.items():
            tag = code.partition(":")[0]
            value |= 32 << POSSIBLE.index(code if code in POSSIBLE else tag)
            shares[tag] += weight / total
        for place, share in zip((14, 16, 18, 20), shares.values(), strict=False):
            value |= (share > 0) + (share > 0.2) + (share > 0.75) << place
        values[" " + word, ANY_CASE] = value | (total > 5) << 22
    return _entries(values)


def _summarise(counts: Counter[int]) -> int:
    """Bits 0-4: likeliest code + 1; 5-9: runner-up + 1; 10-11: share; 12-13: how common."""
    (best, n_best), (second, n_second) = [*counts.most_common(2), (0, 0)][:2]
    total = counts.total()
    share = (n_best > 0.6 * total) + (n_best > 0.8 * total) + (n_best > 0.97 * total)
    common = (total > 1) + (total > 4) + (total > 15)
    return best + 1 | (second + 1) * (n_second > 0.03 * total) << 5 | share << 10 | common << 12


def seen_entries(
    counts: Counter[tuple[str, int]], listed: NDArray[np.uint64]
) -> NDArray[np.uint64]:
    """What the treebank's counts of (form, code) say of each word, in any case and in each."""
    traits = describe([form for form, _ in counts], make_table(np.empty(0, np.uint64)), listed)
    by_word: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)
    ambiguous = set()
    for ((form, code), count), row in zip(counts.items(), traits.tolist(), strict=True):
        word = " " + re.sub("[0-9]", "0", form.lower())
        by_word[word, ANY_CASE][code] += count
        by_word[word, row[features.SHAPE] & features.CASE][code] += count
        if (row[features.LISTED] >> 5 & 511).bit_count() > 1:
            ambiguous.add(word)
    values = {}
    for (word, case), codes in sorted(by_word.items(), key=lambda item: -item[1].total()):
        total = codes.total()
        # Other genres use "report" as a verb even if this treebank never does.
        is_certain = (
            total >= (200 if word in ambiguous else 8) and max(codes.values()) > 0.99 * total
        )
        values[word, case] = _summarise(codes) | features.CERTAIN * is_certain
    return _entries(values)


def _edit(form: str, lemma: str) -> Edit:
    shared = max(n for n in range(len(form) + 1) if lemma.startswith(form[:n]))
    return len(form) - shared, lemma[shared:]


def _choose_lemmas(wordnet: Analyses, tokens: Iterable[Token]) -> dict[int, dict[str, str]]:
    """For each rule group, each word's lemma. The treebank outvotes WordNet."""
    votes: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)

    def vote(code: int, word: str, lemma: str, weight: float) -> None:
        votes[int(RULE_GROUPS[code]), word][lemma] += weight  # type: ignore[assignment]

    for word, analyses in wordnet.items():
        is_singular = ("NOUN", word) in analyses or ("PROPN", word) in analyses
        for (code, lemma), weight in analyses.items():
            vote(CODE_IDS[code], word, lemma, weight)
            if code == "VERB":  # a base form taken for an inflected one: "need", "bring"
                vote(CODE_IDS["VERB:past"], word, lemma, 1e-3)
            elif code == "NOUN:plural":
                # WordNet's own entry for a plural should win for "physics", not for "amenities".
                if word.endswith("s") and not word.endswith("ics") and len(lemma) > 3:
                    vote(CODE_IDS["NOUN"], word, lemma, 4 * weight)
                vote(CODE_IDS["PROPN:plural"], word, lemma, weight)
                if weight > 3 and len(lemma) > 3 and not is_singular:
                    vote(CODE_IDS["PROPN"], word, lemma, weight)  # "Systems", though not "Gates"
            elif code == "PROPN" and word.endswith("s"):  # "Texas" is no plural, whatever its tag
                vote(CODE_IDS["PROPN:plural"], word, lemma, 10 * weight)
                vote(CODE_IDS["NOUN"], word, lemma, 1e-3)
    for token in tokens:
        if token.lemma is not None and token.form.isascii():
            vote(token.code, token.form.lower(), token.lemma.lower(), 1e4)
    for word in INVARIABLE:
        vote(CODE_IDS["NOUN"], word, word, 1e9)
        vote(CODE_IDS["PROPN:plural"], word, word, 1e9)
    lemmas: dict[int, dict[str, str]] = defaultdict(dict)
    for (group, word), counts in votes.items():
        if not re.search("[0-9 ]", word):  # all digits hash alike
            lemmas[group][word] = counts.most_common(1)[0][0]
    return lemmas


def _learn_endings(edits: dict[str, Edit]) -> dict[str, Edit]:
    """Rules by ending, shortest first: each corrects the shorter ones for several words."""
    rules = {}
    current = dict.fromkeys((word for word in edits if "-" not in word), KEEP)
    for length in range(1, LONGEST_RULE + 1):
        by_ending = defaultdict(list)
        for word in current:
            if len(word) >= length + 2 and word.endswith(REGULAR_ENDINGS):
                by_ending[word[-length:]].append(word)
        for ending, words in by_ending.items():
            if len(words) < 3:
                continue
            counts = Counter(edits[word] for word in words)
            edit, count = counts.most_common(1)[0]
            is_regular = ending.endswith(REGULAR_ENDINGS)
            if is_regular and edit[0] <= length and count >= counts[current[words[0]]] + 3:
                rules[ending] = edit
                current.update(dict.fromkeys(words, edit))
    return rules


def lemma_arrays(wordnet: Analyses, tokens: Iterable[Token]) -> dict[str, NDArray[Any]]:
    """Rules by ending for the inflected codes, then a rule for each word that they get wrong."""
    rules: dict[tuple[str, int], Edit] = {}
    for group, lemmas in _choose_lemmas(wordnet, tokens).items():
        edits = {word: _edit(word, lemma) for word, lemma in lemmas.items()}
        is_inflected = CODES[group] == "NOUN" or CODES[group].endswith(("plural", "past"))
        endings = _learn_endings(edits) if is_inflected else {}
        rules.update({(ending, group): edit for ending, edit in endings.items()})
        for word, edit in edits.items():
            part = word.rpartition("-")[2]
            lengths = range(min(LONGEST_RULE, len(part) - 2), 0, -1)
            usual = next((endings[part[-n:]] for n in lengths if part[-n:] in endings), KEEP)
            usual = usual if part.isalpha() else KEEP
            if edit != edits.get(part if part != word else "", usual):
                rules[" " + word, group] = edit
    table = [KEEP, *sorted(set(rules.values()))]  # edit 0 stands for "no rule"
    numbers = {edit: number for number, edit in enumerate(table)}
    return {
        "rules": _entries({key: numbers[edit] for key, edit in rules.items()}),
        "cuts": np.array([cut for cut, _ in table], np.uint8),
        "additions": np.frombuffer("\n".join(added for _, added in table).encode(), np.uint8),
    }
