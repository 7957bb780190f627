"""Tells each document's language from its script, function words and letters."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

cdef enum:
    NO_SCRIPT, LATIN, CYRILLIC, OTHER_SCRIPT, N_SCRIPTS

cdef enum:
    LOWER, TITLE, UPPER, MIXED

# Positions in the list of languages, and the verdict that asks for the English lexicon.
cdef enum:
    UNDETERMINED = 0
    ENGLISH = 1
    RUSSIAN = 2
    MAX_LANGUAGES = 64
    UNSETTLED = 255

cdef enum:
    LONGEST_FUNCTION_WORD = 16
    FIRST_IDEOGRAPH = 0x2E80

cdef struct Form:
    uint64_t function_in  # a bit for each language that lists it as a function word
    uint64_t spelt_in  # a bit for each language whose alphabet has all its letters
    uint8_t script
    uint8_t casing
    uint8_t length
    uint8_t weight  # its say in the document's script
    uint8_t marked  # has a letter that the script's languages do not all share
    uint8_t english  # is an English function word
    uint8_t foreign  # is a function word in the Latin script, but not in English
    uint8_t asked  # whether `in_lexicon` is filled in
    uint8_t in_lexicon
    uint8_t slot  # a hash below 64, for counting distinct function words

cdef struct Tally:
    int64_t words
    int64_t marked
    int64_t known
    int64_t unknown
    int64_t function_words[MAX_LANGUAGES]
    int64_t spelt[MAX_LANGUAGES]
    uint64_t slots[MAX_LANGUAGES]

FORM_BYTES = sizeof(Form)

# Powers of two are distinct modulo 67, which finds a bit's position portably.
cdef uint8_t BIT_POSITION[67]
for _position in range(64):
    BIT_POSITION[pow(<object>2, _position, 67)] = _position


cdef inline int lowest_bit(uint64_t bits) noexcept nogil:
    return BIT_POSITION[(bits & (~bits + 1)) % 67]


cdef class Profiles:
    """What is known of the languages. `alphabets` has their bits for each low code point."""

    cdef dict function_words
    cdef const uint64_t[::1] alphabets
    cdef uint64_t written_in[N_SCRIPTS]

    def __init__(self, dict function_words, const uint64_t[::1] alphabets, latin, cyrillic, other):
        self.function_words = function_words
        self.alphabets = alphabets
        self.written_in[:] = [0, latin, cyrillic, other]

    cdef Form describe_one(self, str text):
        cdef Form form
        cdef Py_UCS4 letter, last = 0
        cdef Py_ssize_t letters = 0, capitals = 0, ideographs = 0
        cdef uint64_t spelt_in = ~(<uint64_t>0), digest = 0
        cdef unsigned point
        cdef int script = NO_SCRIPT
        cdef bint stray = False, has_latin = False
        memset(&form, 0, sizeof(Form))
        for letter in text:
            point = letter
            if not (97 <= point <= 122):
                if not letter.isalpha():
                    stray |= letter not in "-'’"
                    continue
                capitals += letter.isupper()
            letters += 1
            digest = digest * 31 + (point & 31)
            if point < 0x370 or 0x1E00 <= point < 0x1F00:
                script, has_latin = max(script, LATIN), True
            elif 0x400 <= point < 0x530:
                script = max(script, CYRILLIC)
                if last == "ъ" and letter not in "еёюя":  # a vowel in Bulgarian
                    spelt_in &= ~(<uint64_t>1 << RUSSIAN)
            else:
                script = OTHER_SCRIPT
                ideographs += point >= FIRST_IDEOGRAPH
            spelt_in &= self.alphabets[point] if point < self.alphabets.shape[0] else 0
            last = letter
        # The vowel signs of other scripts are not letters to Python, so strays are normal there.
        if script == NO_SCRIPT or (stray and script != OTHER_SCRIPT):
            return form

        form.script = script
        form.length = min(letters, 255)
        form.slot = digest % 61
        if capitals:
            form.casing = UPPER if capitals == letters > 1 else MIXED
            if capitals == 1 and text[0].isupper():
                form.casing = TITLE
        if len(text) <= LONGEST_FUNCTION_WORD:
            form.function_in = self.function_words.get(text.lower() if capitals else text, 0)
        form.spelt_in = spelt_in & self.written_in[script]
        # Latin letters slip into Cyrillic words whatever the language.
        if script == LATIN or (script == CYRILLIC and not has_latin):
            form.marked = form.spelt_in != self.written_in[script]
        if form.function_in and script == LATIN:
            form.english = form.function_in >> ENGLISH & 1
            form.foreign = not form.english
        # Latin names and terms turn up in every script's text, so they have the least say.
        if letters == 1 and not ideographs:
            form.weight = 2 if form.function_in else 0
        elif script != LATIN:
            form.weight = max(12 if form.function_in else 8, 3 * min(ideographs, 80))
        elif form.casing == LOWER:
            form.weight = 8 if form.english else 3
        else:
            form.weight = 3 if form.english else 1
        return form

    def describe(self, list forms):
        """Each form's evidence, as FORM_BYTES bytes for `judge`."""
        cdef bytearray evidence = bytearray(len(forms) * sizeof(Form))
        cdef Form* described = <Form*><char*>evidence
        cdef Py_ssize_t i
        for i in range(len(forms)):
            described[i] = self.describe_one(str(forms[i]))
        return evidence

    def judge(
        self,
        uint8_t[::1] evidence,
        const int32_t[::1] tokens,
        const int64_t[::1] offsets,
        int main,
        is_english,
    ):
        """Each document's language, as a position in the list of languages.

        `main` is such a position too, or -1. `is_english` takes a list of form numbers. It is asked
        only about documents that function words leave in doubt, and `evidence` keeps its answers.
        """
        cdef Py_ssize_t n_forms = evidence.shape[0] // sizeof(Form), d, i
        cdef Form* forms = <Form*>&evidence[0]
        cdef bint valid = offsets.shape[0] > 0 and main < MAX_LANGUAGES
        cdef list doubtful = []
        with nogil:
            for i in range(tokens.shape[0]):
                valid &= <size_t>tokens[i] < <size_t>n_forms
            for d in range(offsets.shape[0] - 1):
                valid &= 0 <= offsets[d] <= offsets[d + 1] <= tokens.shape[0]
        if not valid:
            raise ValueError("tokens must index forms, and offsets must rise within tokens")

        cdef bytearray result = bytearray([UNSETTLED]) * (offsets.shape[0] - 1)
        cdef uint8_t* verdicts = result
        self.settle(forms, tokens, offsets, main, False, verdicts)
        for d in range(len(result)):
            if verdicts[d] == UNSETTLED:
                for i in range(offsets[d], offsets[d + 1]):
                    if forms[tokens[i]].script == LATIN and not forms[tokens[i]].asked:
                        forms[tokens[i]].asked = True
                        doubtful.append(tokens[i])
        if doubtful:
            for i, known in zip(doubtful, is_english(doubtful)):
                forms[i].in_lexicon = known
        self.settle(forms, tokens, offsets, main, True, verdicts)
        return result

    cdef void settle(
        self, const Form* forms, const int32_t[::1] tokens, const int64_t[::1] offsets, int main,
        bint has_lexicon, uint8_t* verdicts,
    ) noexcept:
        cdef Py_ssize_t d
        with nogil:
            for d in range(offsets.shape[0] - 1):
                if verdicts[d] == UNSETTLED:
                    verdicts[d] = judge_document(
                        forms, &tokens[offsets[d]], offsets[d + 1] - offsets[d], self.written_in,
                        main, has_lexicon,
                    )


cdef int judge_document(
    const Form* forms, const int32_t* tokens, int64_t n_tokens, const uint64_t* written_in,
    int main, bint has_lexicon,
) noexcept nogil:
    cdef int64_t weights[N_SCRIPTS]
    cdef int64_t i, lower = 0, upper = 0, english = 0, foreign = 0
    cdef int script = NO_SCRIPT, other
    cdef const Form* form
    cdef Tally tally
    memset(weights, 0, sizeof(weights))
    for i in range(n_tokens):
        form = &forms[tokens[i]]
        weights[form.script] += form.weight
        lower += (form.casing == LOWER) & (form.length > 1)
        upper += form.casing == UPPER
        english += form.english & (form.length > 1)
        foreign += form.foreign
    for other in range(LATIN, N_SCRIPTS):
        if weights[other] and weights[other] >= weights[script]:
            script = other
    if script == NO_SCRIPT:
        return ENGLISH if main < 0 else main
    if script == LATIN and english >= 8 + 3 * foreign and 4 * english >= lower:
        return ENGLISH  # most English documents need no closer look
    if main > UNDETERMINED and not written_in[script] >> main & 1:
        main = -1
    count_words(&tally, forms, tokens, n_tokens, script, upper > 0 and lower == 0)
    if script == LATIN:
        return judge_latin(&tally, written_in[script], main, has_lexicon)
    if script == CYRILLIC:
        return judge_cyrillic(&tally, written_in[script], main)
    other = leader(&tally, written_in[script], main)
    return other if is_clear(&tally, other) else max(main, UNDETERMINED)


cdef void count_words(
    Tally* tally, const Form* forms, const int32_t* tokens, int64_t n_tokens, int script,
    bint all_capitals,
) noexcept nogil:
    """Counts the words of running text, which leaves out names, tables and most source code."""
    cdef const Form* form
    cdef int64_t i
    cdef uint64_t bits
    cdef int language
    cdef bint after_word, before_word
    memset(tally, 0, sizeof(Tally))
    for i in range(n_tokens):
        form = &forms[tokens[i]]
        if form.script != script:
            continue
        after_word = i > 0 and forms[tokens[i - 1]].length > 0
        before_word = i + 1 < n_tokens and forms[tokens[i + 1]].length > 1
        if script == LATIN and not (before_word or (after_word and form.length > 1)):
            continue
        if not (
            form.casing == LOWER
            or (form.casing == UPPER and all_capitals)
            or (form.casing == TITLE and (i == 0 or (form.function_in and not after_word)))
        ):
            continue
        tally.words += 1
        bits = form.function_in if form.length > 1 or before_word else 0
        while bits:
            language = lowest_bit(bits)
            tally.function_words[language] += 1
            tally.slots[language] |= <uint64_t>1 << form.slot
            bits &= bits - 1
        if form.marked:
            tally.marked += 1
            bits = form.spelt_in
            while bits:
                tally.spelt[lowest_bit(bits)] += 1
                bits &= bits - 1
        # The lexicon has so many short words that finding one says little.
        if form.in_lexicon:
            tally.known += form.length > 3
        else:
            tally.unknown += form.length > 2 or form.marked != 0


cdef inline int64_t misspelt(const Tally* tally, int language) noexcept nogil:
    return tally.marked - tally.spelt[language]


cdef inline int64_t score(const Tally* tally, int language) noexcept nogil:
    return tally.function_words[language] - 2 * misspelt(tally, language)


cdef int leader(const Tally* tally, uint64_t languages, int main) noexcept nogil:
    """The language with the best score. Ties go to the main one, then to the earliest."""
    cdef int best = main if main > UNDETERMINED else lowest_bit(languages)
    while languages:
        if score(tally, lowest_bit(languages)) > score(tally, best):
            best = lowest_bit(languages)
        languages &= languages - 1
    return best


cdef bint is_clear(const Tally* tally, int language) noexcept nogil:
    """Whether its function words are as many and as varied as in real text of this length."""
    cdef uint64_t slots = tally.slots[language]
    cdef int distinct = 0
    while slots:
        distinct += 1
        slots &= slots - 1
    return (
        distinct >= min(2 + tally.words // 16, 10) and 8 * score(tally, language) >= tally.words
    )


cdef inline bint displaces(const Tally* tally, int language, int main) noexcept nogil:
    return main <= UNDETERMINED or score(tally, language) >= score(tally, main) + 2


cdef int judge_latin(
    const Tally* tally, uint64_t languages, int main, bint has_lexicon
) noexcept nogil:
    cdef int best = leader(tally, languages, main)
    cdef int64_t english = tally.function_words[ENGLISH]
    cdef bint clear = is_clear(tally, best)
    if best == ENGLISH and 5 * score(tally, ENGLISH) >= tally.words:
        if main == ENGLISH or (clear and displaces(tally, ENGLISH, main)):
            return ENGLISH
    if not has_lexicon:
        return UNSETTLED

    cdef bint foreign = clear and best != ENGLISH and displaces(tally, best, ENGLISH)
    # English words such as "die", "son" and "car" are function words elsewhere.
    if tally.known >= 4 * (tally.unknown + 1) and not (foreign and best == main):
        return ENGLISH
    if foreign and (tally.unknown or score(tally, best) > english + 2):
        return best if main == ENGLISH or displaces(tally, best, main) else main
    if tally.unknown >= (3 if main == ENGLISH else 2) and tally.unknown > tally.known + english:
        if main > ENGLISH and (tally.words < 20 or 16 * score(tally, main) >= tally.words):
            return main
        return UNDETERMINED
    return ENGLISH if main < 0 else main


cdef int judge_cyrillic(const Tally* tally, uint64_t languages, int main) noexcept nogil:
    cdef int best = leader(tally, languages, main)
    cdef int usual = RUSSIAN if main < 0 else main
    if is_clear(tally, best) and displaces(tally, best, usual):
        return best
    # These languages share so many function words that a small lead counts in a whole sentence.
    if tally.words >= 8 and is_clear(tally, best) and misspelt(tally, best) == 0:
        if score(tally, best) > score(tally, usual):
            return best
    if usual != UNDETERMINED and 10 * misspelt(tally, usual) > tally.words:
        return best if misspelt(tally, best) == 0 else UNDETERMINED
    return usual
