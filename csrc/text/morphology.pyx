"""Looks words up in pymorphy3's dictionary files, which are dawgdic automata and paradigm tables.

A record automaton holds `key \\x01 base64(payload)`, and its guide lists each node's children.
A cell is one form of one paradigm.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef enum:
    MISSING = -1
    SEPARATOR = 1
    MAX_RECORDS = 256
    LONGEST_ENDING = 5
    SHORTEST_GUESS = 4

cdef struct Automaton:
    const uint32_t* units
    const uint8_t* guide

cdef struct Records:
    int count
    uint64_t payloads[MAX_RECORDS]

cdef int SEXTETS[256]
SEXTETS[:] = [
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".find(byte)
    for byte in range(256)
]


cdef inline uint32_t children(const Automaton* automaton, int64_t node) noexcept nogil:
    cdef uint32_t unit = automaton.units[node]
    return <uint32_t>node ^ ((unit >> 10) << ((unit & 512) >> 6))


cdef inline int64_t follow(const Automaton* automaton, int64_t node, uint8_t label) noexcept nogil:
    if node == MISSING or label == 0:
        return MISSING
    node = children(automaton, node) ^ label
    return node if automaton.units[node] & 0x800000FFU == label else MISSING


cdef inline int64_t follow_letter(
    const Automaton* automaton, int64_t node, uint32_t letter
) noexcept nogil:
    """Follows the letter's UTF-8 bytes."""
    if letter < 0x80:
        return follow(automaton, node, letter)
    if letter < 0x800:
        node = follow(automaton, node, 0xC0 | letter >> 6)
    elif letter < 0x10000:
        node = follow(automaton, node, 0xE0 | letter >> 12)
        node = follow(automaton, node, 0x80 | letter >> 6 & 63)
    else:
        return MISSING
    return follow(automaton, node, 0x80 | letter & 63)


cdef int64_t follow_text(const Automaton* automaton, int64_t node, str text) noexcept:
    cdef Py_UCS4 letter
    for letter in text:
        node = follow_letter(automaton, node, letter)
        if node == MISSING:
            break
    return node


cdef void collect(
    const Automaton* automaton, int64_t node, uint64_t payload, int missing_bits, Records* found
) noexcept nogil:
    """Decodes every payload below the node, as a big-endian number."""
    cdef uint8_t label = automaton.guide[2 * node]
    cdef int bits = min(6, missing_bits)
    cdef int64_t child
    if missing_bits == 0:
        if found.count < MAX_RECORDS:
            found.payloads[found.count] = payload
            found.count += 1
        return
    while label:
        child = children(automaton, node) ^ label
        collect(
            automaton, child, payload << bits | SEXTETS[label] >> (6 - bits), missing_bits - bits,
            found,
        )
        label = automaton.guide[2 * child + 1]


cdef void find(
    const Automaton* automaton, int64_t node, str word, Py_ssize_t start, int bits, Records* found
) noexcept:
    """Adds the records of word[start:], where any е may stand for ё."""
    cdef Py_ssize_t i
    cdef Py_UCS4 letter
    for i in range(start, len(word)):
        if node == MISSING:
            return
        letter = word[i]
        if letter == "е":
            find(automaton, follow_letter(automaton, node, ord("ё")), word, i + 1, bits, found)
        node = follow_letter(automaton, node, letter)
    node = follow(automaton, node, SEPARATOR)
    if node != MISSING:
        collect(automaton, node, 0, bits, found)


cdef Automaton open_automaton(bytes content, bint has_guide) except *:
    """A file holds a count and the units, then perhaps a count and two guide bytes a unit."""
    cdef const uint32_t* words = <const uint32_t*><const char*>content
    cdef int64_t n_units = words[0] if len(content) >= 4 else 0
    if n_units == 0 or len(content) < (8 + 6 * n_units if has_guide else 4 + 4 * n_units):
        raise ValueError("the Russian dictionary is damaged: reinstall pymorphy3-dicts-ru")
    cdef Automaton automaton
    automaton.units = words + 1
    automaton.guide = <const uint8_t*>(words + n_units + 2) if has_guide else NULL
    return automaton


cdef class Dictionary:
    """Gives a lower-case word's parses as (tag number, lemma without ё, score)."""

    cdef Automaton words, endings, probabilities
    cdef tuple contents
    cdef list tags, prefixes, suffixes
    cdef const uint8_t[::1] productive
    cdef const int32_t[::1] first_cells, lemma_cells
    cdef const uint16_t[:, ::1] cells

    def __init__(
        self, bytes words, bytes endings, bytes probabilities, list tags, list prefixes,
        list suffixes, productive, first_cells, lemma_cells, cells,
    ):
        """`cells` has three rows, which index `suffixes`, `tags` and `prefixes`."""
        self.contents = words, endings, probabilities
        self.words = open_automaton(words, True)
        self.endings = open_automaton(endings, True)
        self.probabilities = open_automaton(probabilities, False)
        self.tags, self.prefixes, self.suffixes = tags, prefixes, suffixes
        self.productive, self.cells = productive, cells
        self.first_cells, self.lemma_cells = first_cells, lemma_cells

    def parse(self, str word not None):
        """The dictionary's parses, scored by P(tag | word), or 0 where that is not recorded."""
        cdef Records found
        found.count = 0
        find(&self.words, 0, word, 0, 32, &found)
        return self.parses(word, &found, False)

    def __contains__(self, str word not None):
        cdef Records found
        found.count = 0
        find(&self.words, 0, word, 0, 32, &found)
        return found.count > 0

    def guess(self, str word not None):
        """Parses by the longest known ending, scored by how many words decline that way."""
        cdef Records found
        cdef Py_ssize_t length
        cdef list parses = []
        if len(word) >= SHORTEST_GUESS:
            for length in range(min(LONGEST_ENDING, len(word)), 0, -1):
                found.count = 0
                find(&self.endings, 0, word, len(word) - length, 64, &found)
                parses = self.parses(word, &found, True)
                if parses:
                    break
        return parses

    def is_attested(self, str word not None):
        """Whether the word is frequent enough in OpenCorpora to have P(tag | word)."""
        return self.statistics(word) != MISSING

    cdef int64_t statistics(self, str word) noexcept:
        return follow(&self.probabilities, follow_text(&self.probabilities, 0, word), b":")

    cdef list parses(self, str word, const Records* found, bint guessed):
        cdef list parses = []
        cdef int i, cell, tag
        cdef int64_t node = MISSING
        cdef uint64_t payload
        cdef double score
        cdef str folded = word
        if found.count and "ё" in word:
            folded = word.replace("ё", "е")
        if found.count and not guessed:
            node = self.statistics(word)
        for i in range(found.count):
            payload = found.payloads[i]
            cell = self.first_cells[payload >> 16 & 0xFFFF] + (payload & 0xFFFF)
            tag = self.cells[1, cell]
            if guessed and not (
                self.productive[tag] and len(<str>self.suffixes[self.cells[0, cell]]) < len(word)
            ):
                continue
            score = payload >> 32 if guessed else self.probability(node, tag)
            parses.append((tag, self.lemma(folded, cell), score))
        return parses

    cdef str lemma(self, str word, int cell):
        cdef int target = self.lemma_cells[cell]
        if self.cells[0, cell] == self.cells[0, target] and not self.cells[2, cell]:
            return word
        cdef str prefix = self.prefixes[self.cells[2, cell]]
        cdef str suffix = self.suffixes[self.cells[0, cell]]
        cdef str stem = word[len(prefix):len(word) - len(suffix)]
        if self.cells[2, target]:
            stem = <str>self.prefixes[self.cells[2, target]] + stem
        cdef str ending = self.suffixes[self.cells[0, target]]
        # The dictionary files "счастье" under "счастие", and "Юрьевич" under "Юриевич".
        if suffix.startswith("ь") and ending in ("ие", "ия", "иевич", "иевна"):
            ending = "ь" + ending[1:]
        return stem + ending

    cdef double probability(self, int64_t node, int tag) noexcept:
        """The key is "word:tag", and the value is in millionths."""
        cdef const Automaton* automaton = &self.probabilities
        if node != MISSING:
            node = follow_text(automaton, node, self.tags[tag])
        if node == MISSING or not automaton.units[node] & 256:
            return 0
        return (automaton.units[children(automaton, node)] & 0x7FFFFFFF) / 1e6
