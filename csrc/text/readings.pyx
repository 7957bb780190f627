"""Turns a written Russian form into weighted candidates: its parses, judged by its letter case."""

from candidate cimport (
    IS_GENITIVE, IS_NOMINATIVE, IS_UPPER_CASE, MAX_CANDIDATES, OPENS_SENTENCE, Candidate,
)
from libc.stdint cimport uint8_t, uint16_t

cdef enum:
    LOWER, TITLE, UPPER

cdef enum:
    LONGEST_WORD = 48
    LONGEST_NAME_ENDING = 5
    SHORTEST_HEAD = 5  # of a compound that the dictionary lacks
    MAX_DRAFTS = 96
    CACHED_FORMS = 100_000

# Bits of `tag_traits`, then of `state_traits`.
cpdef enum:
    ABBREVIATION = 1
    PRODUCTIVE = 2
    UNLIKELY_NAME = 4
    TAG_BITS = 3  # the bits above these hold the case and number

cpdef enum:
    NOUN = 1
    PROPER = 2
    ADJECTIVE = 4
    GENITIVE = 8
    NOMINATIVE = 16
    OPENER = 32
    FUNCTION_WORD = 64

CANDIDATE_BYTES = sizeof(Candidate)


cdef class Drafts:
    """The candidates of one form while they are gathered."""

    cdef Candidate items[MAX_DRAFTS]
    cdef list lemmas
    cdef str form, word
    cdef int casing

    cdef bint take(self, str form) except -1:
        """Notes the form's spelling and letter case, if it could be a Russian word."""
        cdef Py_UCS4 letter
        cdef Py_ssize_t capitals = 0
        cdef bint is_capital = False, is_cyrillic = False
        if len(form) > LONGEST_WORD:
            return False
        for letter in form:
            is_capital = "А" <= letter <= "Я" or letter == "Ё"
            is_cyrillic = is_capital or "а" <= letter <= "я" or letter == "ё"
            capitals += is_capital
        if not is_cyrillic:
            return False
        self.form = fold(form)
        self.word = self.form.lower()
        self.casing = UPPER if is_capital and capitals > 1 else TITLE if capitals else LOWER
        return len(self.word) == len(form)

    cdef void add(self, int state, str lemma, float informative, float plain) except *:
        cdef Py_ssize_t i, count = len(self.lemmas)
        for i in range(count):
            if self.items[i].state == state and <str>self.lemmas[i] == lemma:
                self.items[i].weights[0] += informative
                self.items[i].weights[1] += plain
                return
        if count < MAX_DRAFTS:
            self.items[count].state = state
            self.items[count].weights[0], self.items[count].weights[1] = informative, plain
            self.lemmas.append(lemma)


cdef inline str fold(str text):
    return text.replace("ё", "е").replace("Ё", "Е") if "ё" in text or "Ё" in text else text


cdef str name_case(str lemma, Drafts drafts):
    """The lemma with the capitals of the form, or with a name's usual ones."""
    cdef Py_ssize_t shared = 0
    if drafts.casing != TITLE:
        return lemma.title()
    while shared < min(len(lemma), len(drafts.word)) and lemma[shared] == drafts.word[shared]:
        shared += 1
    if "-" in lemma[shared:] or shared == 0:
        return lemma.title()
    return drafts.form[:shared] + lemma[shared:]


cdef class Reader:
    """Threads may share one: its only changing state is a dict of finished analyses."""

    cdef object dictionary, shape_states
    cdef const uint16_t[::1] tag_states
    cdef const float[::1] tag_priors
    cdef const uint8_t[::1] tag_traits, state_traits, state_tags
    cdef dict restate, relemmatise, lemma_priors, adjectives, as_adjective, name_endings, cache

    def __init__(
        self, dictionary, *, tag_states, tag_priors, tag_traits, state_traits, state_tags,
        restate, relemmatise, lemma_priors, adjectives, as_adjective, name_endings, shape_states,
    ):
        self.dictionary, self.shape_states = dictionary, shape_states
        self.tag_states, self.tag_priors, self.tag_traits = tag_states, tag_priors, tag_traits
        self.state_traits, self.state_tags = state_traits, state_tags
        self.restate, self.relemmatise, self.name_endings = restate, relemmatise, name_endings
        self.lemma_priors, self.adjectives = lemma_priors, adjectives
        self.as_adjective, self.cache = as_adjective, {}

    cpdef tuple analyse(self, form):
        """Packed Candidate structs, then each reading's lemma and tag."""
        cdef tuple analysis = self.cache.get(form)
        if analysis is None:
            analysis = self.pack(self.draft(str(form)))
            if len(self.cache) >= CACHED_FORMS:
                self.cache.clear()
            if len(form) <= LONGEST_WORD:
                self.cache[form] = analysis
        return analysis

    cdef Drafts draft(self, str form):
        cdef Drafts drafts = Drafts.__new__(Drafts)
        cdef str word = form, tail = ""
        drafts.lemmas = []
        if form.endswith(".") and form.count(".") == 1:
            word = form[:len(form) - 1]
        elif form and form[len(form) - 1].isdigit():
            left, hyphen, number = form.rpartition("-")
            if len(left) >= SHORTEST_HEAD and number.isdigit():  # "Формулы-1", but not "Ил-76"
                word, tail = left, hyphen + number
        if drafts.take(word):
            self.add_word(drafts, word.lower())
            if tail:
                drafts.lemmas = [lemma + tail for lemma in drafts.lemmas]
        if not drafts.lemmas:
            for state, weight in self.shape_states(form):
                drafts.add(state, form, weight, weight)
        return drafts

    cdef void add_word(self, Drafts drafts, str word) except *:
        cdef list parses = self.dictionary.parse(word)
        cdef int seen
        cdef Py_ssize_t length = len(word)
        if not parses and word != drafts.word:
            parses = self.dictionary.parse(drafts.word)
        if not parses and "-" in word:
            parses = self.parse_hyphenated(drafts.word, drafts.casing == LOWER)
        if parses:
            seen = self.add_parses(drafts, parses, 1, True)
            if seen & PROPER or drafts.casing == LOWER:
                return
            if length == 1:
                self.add_name(drafts, "=", 1, 0.02)
            elif drafts.casing == TITLE:
                self.add_inflected_name(drafts, 0.002 if seen & FUNCTION_WORD else 0.03, 0.0005)
            elif length <= 4 and not seen & FUNCTION_WORD:
                self.add_name(drafts, "=", 10, 0.1)
        elif drafts.casing == UPPER and length <= 6:
            self.add_name(drafts, "=", 1, 1)
        elif word[0].isalpha() or length > 6:
            self.add_parses(drafts, self.parse_compound(drafts.word), 1, False)
            self.add_parses(drafts, self.dictionary.guess(drafts.word), 0.5, False)
            if drafts.casing == TITLE:
                self.add_inflected_name(drafts, 3, 1)
            elif drafts.casing == UPPER:
                self.add_name(drafts, "=", 3, 0.1)

    cdef list parse_compound(self, str word):
        """Parses of the longest dictionary word that ends this one: "кибер" + "атаки"."""
        cdef Py_ssize_t start
        cdef int tag
        for start in range(2, len(word) - SHORTEST_HEAD + 1):
            parses = [
                (tag, word[:start] + lemma, score)
                for tag, lemma, score in self.dictionary.parse(word[start:])
                if self.tag_traits[tag] & PRODUCTIVE and not self.traits_of(tag) & PROPER
            ]
            if parses:
                return parses
        return []

    cdef list parse_hyphenated(self, str word, bint lower_case):
        """The last part inflects, and so does a first noun in its case: "страны-участницы"."""
        cdef int tag, left_tag
        cdef list parses = []
        left, _, right = word.rpartition("-")
        if not left or (len(right) < 3 and not left.isalpha()):
            return parses
        firsts = self.dictionary.parse(left)
        if right in ("ка", "таки"):
            return firsts
        if right in ("то", "нибудь", "либо"):
            return [(tag, f"{lemma}-{right}", score) for tag, lemma, score in firsts]
        lasts = self.dictionary.parse(right)
        if not lasts and lower_case:
            lasts = self.dictionary.guess(right)
        for tag, lemma, score in lasts:
            first = left
            for left_tag, left_lemma, _ in firsts if len(left) > 4 else ():
                if self.traits_of(tag) & self.traits_of(left_tag) & NOUN and (
                    self.case_and_number(tag) == self.case_and_number(left_tag)
                ):
                    first = left_lemma
                    break
            if self.tag_traits[tag] & PRODUCTIVE:
                parses.append((tag, f"{first}-{lemma}", score))
        return parses

    cdef inline int traits_of(self, int tag) noexcept:
        return self.state_traits[self.tag_states[tag]]

    cdef inline int case_and_number(self, int tag) noexcept:
        return self.tag_traits[tag] >> TAG_BITS

    cdef int add_parses(self, Drafts drafts, list parses, float share, bint known) except -1:
        """Adds parses with about `share` of weight in all, and returns their states' traits."""
        cdef float scores = 0, priors = 0, score, weight, lemma_prior = 1
        cdef int tag, state, traits, seen = 0
        cdef bint abbreviation
        cdef str lemma, last = None, adjective = self.adjectives.get(drafts.word)
        cdef dict states = None
        for tag, _, score in parses:
            scores += score
            priors += self.tag_priors[tag]
        for tag, lemma, score in parses:
            if lemma != last:
                last, states = lemma, self.restate.get(lemma)
                # Statistics are by tag, so they cannot tell "полк" from "полок" in "полка".
                lemma_prior = self.lemma_priors.get(lemma, 1)
                if known and not self.dictionary.is_attested(lemma):
                    lemma_prior *= 0.7 if scores else 0.4
            weight = self.tag_priors[tag] / priors
            if scores:
                weight = 0.97 * score / scores + 0.03 * weight
            weight *= share * lemma_prior
            state = self.tag_states[tag]
            if adjective is not None and state in self.as_adjective:
                state, lemma = self.as_adjective[state], adjective
            elif states is not None:
                state = states.get(state, state)
            traits = self.state_traits[state]
            abbreviation = self.tag_traits[tag] & ABBREVIATION
            lemma = self.spell(drafts, lemma, traits, abbreviation)
            if drafts.casing == LOWER:
                weight *= 0.05 if traits & PROPER else 1
                drafts.add(state, lemma, weight, weight)
            elif abbreviation and drafts.casing == UPPER:
                drafts.add(state, lemma, 100 * weight, 5 * weight)
                traits |= PROPER
            elif traits & PROPER and self.tag_traits[tag] & UNLIKELY_NAME:
                drafts.add(state, lemma, 0.1 * weight, 0.1 * weight)
                traits &= ~PROPER
            elif traits & PROPER and known:
                drafts.add(state, lemma, 20 * weight + 0.2 / len(parses), weight)
            elif traits & (NOUN | ADJECTIVE) or drafts.casing == UPPER:
                drafts.add(state, lemma, weight, weight)
            else:
                drafts.add(state, lemma, 0.15 * weight, weight)
            seen |= traits
        return seen

    cdef str spell(self, Drafts drafts, str lemma, int traits, bint abbreviation):
        """Names and acronyms keep their capitals, and get them if they were typed without."""
        if drafts.casing == UPPER and traits & NOUN:
            if abbreviation or (traits & PROPER and len(drafts.word) <= 4):
                return lemma.upper()
        if traits & PROPER:
            return lemma.upper() if abbreviation else name_case(lemma, drafts)
        return self.relemmatise.get(lemma, lemma)

    cdef void add_inflected_name(self, Drafts drafts, float informative, float plain) except *:
        cdef Py_ssize_t length, size = len(drafts.word)
        for length in range(min(LONGEST_NAME_ENDING, size - 1), -1, -1):
            ending = drafts.word[size - length:]
            if ending in self.name_endings:
                self.add_name(drafts, ending, informative, plain)
                break

    cdef void add_name(self, Drafts drafts, str ending, float informative, float plain) except *:
        cdef int cut, state
        cdef float weight
        cdef str suffix, lemma
        for cut, suffix, states in self.name_endings[ending]:
            lemma = drafts.form[:len(drafts.form) - cut] + suffix
            for state, weight in states:
                drafts.add(state, lemma, informative * weight, plain * weight)

    cdef tuple pack(self, Drafts drafts):
        """Drops unlikely candidates, and numbers the readings of the others."""
        cdef Candidate kept[MAX_CANDIDATES]
        cdef float shares[MAX_DRAFTS]
        cdef float floor = 0.0003
        cdef float totals[2]
        cdef Py_ssize_t i, n_drafts = len(drafts.lemmas), count = 0, reading
        cdef int traits, tag
        cdef list analysis = [None]
        totals[:] = [0, 0]
        for i in range(n_drafts):
            totals[0] += drafts.items[i].weights[0]
            totals[1] += drafts.items[i].weights[1]
        for i in range(n_drafts):
            shares[i] = max(
                drafts.items[i].weights[0] / totals[0], drafts.items[i].weights[1] / totals[1]
            )
        while True:
            count = 0
            for i in range(n_drafts):
                count += shares[i] >= floor
            if count <= MAX_CANDIDATES:
                break
            floor *= 1.5
        count = 0
        for i in range(n_drafts):
            # The last draft stands in if a crowd of equally likely ones has all been dropped.
            if shares[i] < floor and (count or i < n_drafts - 1):
                continue
            kept[count] = drafts.items[i]
            traits, tag = self.state_traits[kept[count].state], self.state_tags[kept[count].state]
            for reading in range(1, len(analysis), 2):
                if analysis[reading + 1] == tag and analysis[reading] == drafts.lemmas[i]:
                    break
            else:
                reading = len(analysis)
                analysis += (drafts.lemmas[i], tag)
            kept[count].reading = reading // 2
            kept[count].traits = (
                IS_GENITIVE * (traits & GENITIVE != 0)
                | IS_NOMINATIVE * (traits & NOMINATIVE != 0)
                | OPENS_SENTENCE * (traits & OPENER != 0)
                | IS_UPPER_CASE * (drafts.casing == UPPER)
            )
            count += 1
        analysis[0] = (<char*>kept)[:count * sizeof(Candidate)]
        return tuple(analysis)
