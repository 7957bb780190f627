"""Turns a written Russian form into weighted candidates: its parses, judged by its letter case."""

from candidate cimport IS_GENITIVE, IS_UPPER_CASE, MAX_CANDIDATES, OPENS_SENTENCE, Candidate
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
    """Its methods hold the GIL throughout, so threads may share one."""

    cdef object parse, guess, shape_states
    cdef const uint16_t[::1] tag_states
    cdef const float[::1] tag_priors
    cdef const uint8_t[::1] tag_traits, state_traits, state_tags
    cdef dict restate, relemmatise, name_endings, cache

    def __init__(
        self, dictionary, *, tag_states, tag_priors, tag_traits, state_traits, state_tags,
        dict restate, dict relemmatise, dict name_endings, shape_states,
    ):
        self.parse, self.guess, self.shape_states = dictionary.parse, dictionary.guess, shape_states
        self.tag_states, self.tag_priors, self.tag_traits = tag_states, tag_priors, tag_traits
        self.state_traits, self.state_tags = state_traits, state_tags
        self.restate, self.relemmatise, self.name_endings = restate, relemmatise, name_endings
        self.cache = {}

    cpdef tuple analyse(self, form):
        """Packed Candidate structs, then each reading's lemma, tag and whether it is nominative."""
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
        cdef Py_UCS4 letter
        cdef Py_ssize_t cyrillic = 0, capitals = 0
        cdef bint ends_in_cyrillic = False
        drafts.lemmas = []
        for letter in form[:LONGEST_WORD]:
            ends_in_cyrillic = "А" <= letter <= "я" or letter in "Ёё"
            cyrillic += ends_in_cyrillic
            capitals += "А" <= letter <= "Я" or letter == "Ё"
        lowered = form.lower() if ends_in_cyrillic else form
        if ends_in_cyrillic and len(lowered) == len(form) <= LONGEST_WORD:
            drafts.form, drafts.word = fold(form), fold(lowered)
            if capitals == cyrillic > 1:
                drafts.casing = UPPER
            elif capitals and form[0].isupper():
                drafts.casing = TITLE
            self.add_word(drafts, lowered)
        if not drafts.lemmas:
            for state, weight in self.shape_states(form):
                drafts.add(state, form, weight, weight)
        return drafts

    cdef void add_word(self, Drafts drafts, str word) except *:
        cdef list parses = self.parse(word)
        cdef int seen
        cdef Py_ssize_t length = len(word)
        if not parses and word != drafts.word:
            parses = self.parse(drafts.word)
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
            self.add_parses(drafts, self.guess(drafts.word), 0.5, False)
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
                for tag, lemma, score in self.parse(word[start:])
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
        if right in ("то", "ка", "таки", "нибудь", "либо"):
            return [(tag, f"{lemma}-{right}", score) for tag, lemma, score in self.parse(left)]
        firsts = self.parse(left)
        for tag, lemma, score in self.parse(right) or (self.guess(right) if lower_case else ()):
            first = left
            for left_tag, left_lemma, _ in firsts:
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
        return self.tag_traits[tag] >> 2

    cdef int add_parses(self, Drafts drafts, list parses, float share, bint known) except -1:
        """Adds parses with `share` of weight in all, and returns all their states' traits."""
        cdef float scores = 0, priors = 0, score, weight, informative, plain
        cdef int tag, state, traits, seen = 0
        cdef bint abbreviation, last_abbreviation = False, last_proper = False
        cdef str lemma, last = None, written = None
        cdef dict states = None
        for tag, lemma, score in parses:
            scores += score
            priors += self.tag_priors[tag]
        for tag, lemma, score in parses:
            weight = self.tag_priors[tag] / priors
            if scores:
                weight = 0.97 * score / scores + 0.03 * weight
            state, traits = self.tag_states[tag], self.traits_of(tag)
            abbreviation = self.tag_traits[tag] & ABBREVIATION
            if not known and traits & PROPER and drafts.casing == LOWER:
                weight *= 0.1
            if lemma is not last or abbreviation != last_abbreviation or (
                bool(traits & PROPER) != last_proper
            ):
                last, last_abbreviation, last_proper = lemma, abbreviation, traits & PROPER != 0
                states = self.restate.get(lemma)
                if abbreviation and drafts.casing != LOWER and traits & NOUN and len(lemma) > 1:
                    written = lemma.upper() if drafts.casing == UPPER else name_case(lemma, drafts)
                elif traits & PROPER:
                    written = lemma.upper() if abbreviation else name_case(lemma, drafts)
                else:
                    written = self.relemmatise.get(lemma, lemma)
            if states is not None:
                state = states.get(state, state)
            informative = plain = weight * share
            if drafts.casing == LOWER:
                if traits & PROPER:
                    informative = plain = 0.05 * plain
            elif drafts.casing == UPPER:
                if abbreviation:
                    informative, plain = 100 * plain, 5 * plain
            elif traits & PROPER:
                if known:
                    informative, plain = 20 * plain + 0.2 / len(parses), 2 * plain
            elif not traits & (NOUN | ADJECTIVE):
                informative *= 0.05
            drafts.add(state, written, informative, plain)
            seen |= traits | (PROPER if abbreviation and drafts.casing == UPPER else 0)
        return seen

    cdef void add_inflected_name(self, Drafts drafts, float informative, float plain) except *:
        cdef Py_ssize_t length, size = len(drafts.word)
        for length in range(min(LONGEST_NAME_ENDING, size - 2), -1, -1):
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
            for reading in range(1, len(analysis), 3):
                if analysis[reading + 1] == tag and analysis[reading] == drafts.lemmas[i]:
                    break
            else:
                reading = len(analysis)
                analysis += (drafts.lemmas[i], tag, False)
            if traits & NOMINATIVE:
                analysis[reading + 2] = True
            kept[count].reading = reading // 3
            kept[count].traits = (
                IS_GENITIVE * (traits & GENITIVE != 0)
                | OPENS_SENTENCE * (traits & OPENER != 0)
                | IS_UPPER_CASE * (drafts.casing == UPPER)
            )
            count += 1
        analysis[0] = (<char*>kept)[:count * sizeof(Candidate)]
        return tuple(analysis)
