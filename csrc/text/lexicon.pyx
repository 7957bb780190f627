"""What the English tagger knows of a written form out of context: its traits and its lemma.

Words are hashed from the last letter to the first, so one pass gives the hash of every ending.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t


cdef extern from "Python.h":
    Py_UCS4 Py_UNICODE_TOLOWER(Py_UCS4)


# The columns of `traits`; plsasim.text.languages.english.features names the bits in each.
cdef enum:
    WORD, SEEN, CASED, LISTED, GUESS, SHAPE, ENDING, START

cdef enum:
    NO_LETTERS, LOWER, CAPITALISED, UPPER, MIXED

cdef enum:
    LONGEST_WORD = 48  # only this many last characters of a form are hashed
    LONGEST_RULE = 8
    VALUE_BITS = 24
    CODE = 31
    ANY_CASE = 7


# A hash table with linear probing, whose number of slots is a power of two. An entry is a 40-bit
# key above a 24-bit value that is never 0; an empty slot is 0.
cdef struct Table:
    const uint64_t* slots
    uint64_t mask


cdef inline Table as_table(const uint64_t[::1] slots) noexcept nogil:
    cdef Table table
    table.slots = &slots[0]
    table.mask = slots.shape[0] - 1
    return table


cdef inline uint32_t find(Table table, uint64_t key) noexcept nogil:
    """The key's value, or 0."""
    cdef uint64_t slot = key & table.mask
    while table.slots[slot] and table.slots[slot] >> VALUE_BITS != key:
        slot = (slot + 1) & table.mask
    return table.slots[slot] & ((1 << VALUE_BITS) - 1)


cdef inline Py_UCS4 fold(Py_UCS4 character) noexcept:
    if character < 128:
        if "A" <= character <= "Z":
            return <uint32_t>character + 32
        return <Py_UCS4>"0" if "0" <= character <= "9" else character
    if character in "“”„«»":
        return '"'
    if character in "‘’":
        return "'"
    if character in "–—":
        return "-"
    return Py_UNICODE_TOLOWER(character)


cdef inline uint64_t extend(uint64_t state, Py_UCS4 character) noexcept:
    state = (state + <uint64_t>character + 1) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 29)


cdef inline uint64_t key(uint64_t state, uint32_t salt) noexcept:
    return extend(state, salt) >> VALUE_BITS


cdef uint64_t hash_ending(str form, Py_ssize_t start, Py_ssize_t stop) noexcept:
    cdef uint64_t state = 0
    cdef Py_ssize_t i
    for i in range(stop - 1, max(start, stop - LONGEST_WORD) - 1, -1):
        state = extend(state, fold(form[i]))
    return state


cdef inline uint64_t hash_word(str form, Py_ssize_t start, Py_ssize_t stop) noexcept:
    """A whole word is hashed as an ending that begins with a space."""
    return extend(hash_ending(form, start, stop), " ")


cdef Py_ssize_t last_part(str form) noexcept:
    """Where the last part of a hyphenated word begins; 0 for any other form."""
    cdef Py_ssize_t i
    for i in range(len(form) - 2, 0, -1):
        if form[i] == "-":
            return i + 1 if form[i + 1].isalnum() else 0
    return 0


cdef uint32_t shape(str form) noexcept:
    """Bits 0-2: case; 3: ends a sentence; 4-5: length; 7: has no letter or digit; 8-31: the
    kinds of its first six runs of like characters. Bit 6, hyphenated, is left to the caller.
    """
    cdef uint32_t runs = 0, kind, letter_case
    cdef Py_ssize_t n_upper = 0, n_letters = 0, n_digits = 0, n_stops = 0, n = len(form)
    cdef Py_UCS4 character
    for character in form:
        if character.isalpha():
            n_letters += 1
            n_upper += character.isupper()
            kind = 1 if character > 0x24F else 2 if character.isupper() else 3
        elif character in ".!?…\n":
            n_stops += 1
            kind = 4
        elif character.isalnum():
            n_digits += 1
            kind = 5
        else:
            character = fold(character)
            kind = 6 if character == "-" else 7 if character == "'" else 8
        if kind != runs & 15 and runs < 1 << 20:
            runs = runs << 4 | kind
    if n_upper == 0:
        letter_case = LOWER if n_letters else NO_LETTERS
    elif n_upper == n_letters > 1:
        letter_case = UPPER
    else:
        letter_case = CAPITALISED if form[0].isupper() else MIXED
    return (
        letter_case
        | (n_stops == n > 0) << 3
        | ((n > 2) + (n > 4) + (n > 7)) << 4
        | (n_letters + n_digits == 0) << 7
        | runs << 8
    )


cdef void describe_form(str form, Table seen, Table listed, uint32_t* traits) noexcept:
    cdef Py_ssize_t i, n = len(form), part = last_part(form)
    cdef uint64_t word = hash_word(form, 0, n), piece
    traits[SHAPE] = shape(form) | (part > 0) << 6
    traits[SEEN] = find(seen, key(word, ANY_CASE))
    traits[CASED] = find(seen, key(word, traits[SHAPE] & 7)) if traits[SEEN] else 0
    traits[WORD] = <uint32_t>word if traits[SEEN] else 0
    traits[LISTED] = find(listed, key(word, ANY_CASE))
    traits[ENDING] = traits[START] = 0
    for i in range(min(n, 4)):
        traits[ENDING] |= (<uint32_t>fold(form[n - 1 - i]) & 255) << (8 * i)
    for i in range(min(n, 3)):
        traits[START] |= (<uint32_t>fold(form[i]) & 255) << (8 * i)
    if part:
        piece = hash_word(form, 0, part - 1)
        traits[START] |= (
            (find(seen, key(piece, ANY_CASE)) or find(listed, key(piece, ANY_CASE))) & CODE
        ) << 24
        if not (traits[SEEN] or traits[LISTED]):
            piece = hash_word(form, part, n)
            traits[SEEN] = find(seen, key(piece, ANY_CASE))
            traits[LISTED] = find(listed, key(piece, ANY_CASE))
    # Failing all else, the case and the last letter stand in for a likely code.
    traits[GUESS] = (traits[CASED] or traits[SEEN] or traits[LISTED]) & CODE or (
        (traits[SHAPE] & 7) + 1 | (traits[ENDING] & 255 if traits[SHAPE] & 7 == LOWER else 0) << 3
    ) << 5


cdef uint32_t find_edit(str form, Table rules, uint32_t group) noexcept:
    """The rule for the word, else for its last part, else for its longest ending that has one."""
    cdef Py_ssize_t i, n = len(form), part = last_part(form)
    cdef uint64_t state = 0
    cdef uint32_t edit = find(rules, key(hash_word(form, 0, n), group))
    if part and not edit:
        edit = find(rules, key(hash_word(form, part, n), group))
    if edit:
        return edit
    for i in range(part, n):
        if not form[i].isalpha():  # "1990s" and "alt.pets.cats" have no singular
            return 0
    for i in range(n - 1, max(part + 1, n - LONGEST_RULE - 1), -1):  # two letters always stay
        state = extend(state, fold(form[i]))
        edit = find(rules, key(state, group)) or edit
    return edit


cdef bint is_plural_acronym(str form) noexcept:
    cdef Py_ssize_t n = len(form)
    return n > 2 and form[n - 1] == "s" and form[n - 2].isupper() and form[n - 3].isupper()


def make_keys(list strings, const uint32_t[::1] salts, uint64_t[::1] keys):
    """Fill `keys` with the table key of each ending, or of each word after a space."""
    cdef Py_ssize_t i
    cdef str string
    for i, string in enumerate(strings):
        keys[i] = key(hash_ending(string, 0, len(string)), salts[i])


def fill_table(const uint64_t[::1] entries, uint64_t[::1] slots):
    """Put the entries into zeroed slots, of which there must be more."""
    cdef uint64_t slot, mask = slots.shape[0] - 1
    cdef Py_ssize_t i
    with nogil:
        for i in range(entries.shape[0]):
            slot = (entries[i] >> VALUE_BITS) & mask
            while slots[slot]:
                slot = (slot + 1) & mask
            slots[slot] = entries[i]


def describe(
    list forms, const uint64_t[::1] seen, const uint64_t[::1] listed, uint32_t[:, ::1] traits
):
    """Fill one row of `traits` for each form."""
    cdef Table seen_table = as_table(seen), listed_table = as_table(listed)
    cdef Py_ssize_t i
    for i in range(len(forms)):
        describe_form(as_text(forms[i]), seen_table, listed_table, &traits[i, 0])


def places_of(const uint8_t[::1] marked, const int32_t[::1] tokens):
    """The positions of the tokens whose form is marked."""
    cdef Py_ssize_t i
    return [i for i in range(tokens.shape[0]) if marked[tokens[i]]]


cdef class WordList:
    """The words of both tables, in any case."""

    cdef const uint64_t[::1] seen, listed

    def __init__(self, const uint64_t[::1] seen, const uint64_t[::1] listed):
        self.seen, self.listed = seen, listed

    def __contains__(self, str word not None):
        cdef uint64_t wanted = key(hash_word(word, 0, len(word)), ANY_CASE)
        return (find(as_table(self.listed), wanted) or find(as_table(self.seen), wanted)) != 0


cdef inline str as_text(form):
    if type(form) is str:
        return form
    if not isinstance(form, str):
        raise TypeError(f"a written form must be a string, not {form!r}")
    return str(form)


def lemmatise(
    list forms,
    const uint8_t[::1] groups,
    const uint8_t[::1] keep_case,
    const uint64_t[::1] rules,
    const uint64_t[::1] listed,
    const uint8_t[::1] cuts,
    list additions,
):
    """Lemmas by each form's group of rules. Edit e cuts `cuts[e]` letters, adds `additions[e]`."""
    cdef Table rule_table = as_table(rules), listed_table = as_table(listed)
    cdef Py_ssize_t i
    cdef uint32_t edit
    cdef bint capitals
    cdef str form, addition
    cdef list lemmas = []
    for i in range(len(forms)):
        form = as_text(forms[i])
        edit = find_edit(form, rule_table, groups[i])
        addition = additions[edit]
        if keep_case[i] and is_plural_acronym(form):
            form = form[: len(form) - 1]  # "LSTMs" is a plural, whatever its code
        elif cuts[edit] or addition:
            capitals = form.isupper()
            # In capitals, an unlisted word with a final S is an acronym (HTTPS), not a plural.
            if not (capitals and form.endswith("S")) or find(
                listed_table, key(hash_word(form, last_part(form), len(form)), ANY_CASE)
            ):
                form = form[: len(form) - cuts[edit]] + (addition.upper() if capitals else addition)
        lemmas.append(form if keep_case[i] or form.islower() else form.lower())
    return lemmas
