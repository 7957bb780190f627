"""Finding listed phrases in a stream of tokens, and replacing each by one token."""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t, uint8_t

from joints cimport Role, adjoins, links
from pair_table cimport PairTable, pairs_add, pairs_find, pairs_free, pairs_grow

import numpy as np


cdef struct Trie:
    PairTable edges  # (node, term) is numbered as the child node; nodes 0.. n_terms - 1 are roots
    const int32_t* phrase_at  # for each node, the phrase that ends there, or -1
    const uint8_t* has_children
    const Role* roles
    int32_t n_terms


cdef struct Match:
    int32_t phrase
    int32_t length  # in tokens


cdef class PhraseMatcher:
    """Phrase i is the terms components[starts[i]:starts[i + 1]]: from 2 to 100 of them."""

    cdef Trie trie
    cdef int32_t[::1] phrase_at
    cdef uint8_t[::1] has_children

    def __cinit__(self, const int32_t[::1] components, const int64_t[::1] starts, int32_t n_terms):
        cdef int32_t phrase, node
        cdef int64_t i
        self.phrase_at = np.full(n_terms + components.shape[0], -1, np.int32)
        self.has_children = np.zeros(n_terms + components.shape[0], np.uint8)
        pairs_grow(&self.trie.edges)
        for phrase in range(starts.shape[0] - 1):
            node = components[starts[phrase]]
            for i in range(starts[phrase] + 1, starts[phrase + 1]):
                self.has_children[node] = True
                node = n_terms + pairs_add(&self.trie.edges, node, components[i])
            self.phrase_at[node] = phrase
        self.trie.phrase_at = &self.phrase_at[0]
        self.trie.has_children = &self.has_children[0]
        self.trie.n_terms = n_terms

    def __dealloc__(self):
        pairs_free(&self.trie.edges)

    def find(
        self,
        const int32_t[::1] tokens,
        const int64_t[::1] offsets,
        const Role[::1] roles,
        bint overlapping,
        int n_threads,
    ):
        """(positions, lengths, phrases) of the matches: leftmost first, and longest there."""
        cdef Py_ssize_t document, n_documents = offsets.shape[0] - 1
        cdef Trie trie = self.trie  # a copy, since other threads may be matching other corpora
        trie.roles = &roles[0]
        lengths_array = np.zeros(tokens.shape[0], np.uint8)
        cdef uint8_t[::1] length_at = lengths_array
        for document in prange(
            n_documents, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=32
        ):
            mark_matches(
                &trie, &tokens[0], offsets[document], offsets[document + 1], overlapping,
                &length_at[0],
            )
        positions_array = lengths_array.view(np.bool_).nonzero()[0].astype(np.int64, copy=False)
        phrases_array = np.empty(len(positions_array), np.int32)
        cdef const int64_t[::1] positions = positions_array
        cdef int32_t[::1] phrases = phrases_array
        cdef Py_ssize_t i
        for i in prange(positions.shape[0], nogil=True, num_threads=n_threads):
            phrases[i] = longest(
                &trie, roles[tokens[positions[i]]].term, &tokens[positions[i]],
                length_at[positions[i]],
            ).phrase
        return positions_array, lengths_array[positions_array], phrases_array


cdef void mark_matches(
    const Trie* trie, const int32_t* tokens, int64_t position, int64_t end, bint overlapping,
    uint8_t* length_at,
) noexcept nogil:
    cdef Match match
    cdef int32_t node
    while position < end:
        node = trie.roles[tokens[position]].term
        if trie.has_children[node]:
            match = longest(trie, node, tokens + position, end - position)
            if match.phrase >= 0:
                length_at[position] = <uint8_t>match.length
                if not overlapping:
                    position += match.length - 1
        position += 1


cdef Match longest(
    const Trie* trie, int32_t node, const int32_t* tokens, int64_t n_left
) noexcept nogil:
    """The longest way to finish a phrase, given that tokens[0] has led to `node`."""
    cdef Match longer, best = Match(trie.phrase_at[node], 1)
    cdef int32_t step, edge
    if not trie.has_children[node]:
        return best
    for step in range(1, 3):
        if step < n_left and (
            adjoins(trie.roles, tokens) if step == 1 else links(trie.roles, tokens)
        ):
            edge = pairs_find(&trie.edges, node, trie.roles[tokens[step]].term)
            if edge >= 0:
                longer = longest(trie, trie.n_terms + edge, tokens + step, n_left - step)
                if longer.phrase >= 0 and (best.phrase < 0 or longer.length + step > best.length):
                    best = Match(longer.phrase, longer.length + step)
    return best


def number_spellings(
    const int32_t[::1] tokens, const int64_t[::1] positions, const uint8_t[::1] lengths
):
    """Number the distinct token sequences among spans: (each span's number, each one's first)."""
    cdef PairTable prefixes = PairTable(NULL, NULL, 0, 0)
    cdef Py_ssize_t i, k
    cdef int32_t prefix
    numbers_array = np.empty(positions.shape[0], np.int32)
    cdef int32_t[::1] numbers = numbers_array
    try:
        with nogil:
            pairs_grow(&prefixes)
            for i in range(positions.shape[0]):
                prefix = 2 * tokens[positions[i]]  # even for a token, odd for a longer prefix
                for k in range(1, lengths[i]):
                    prefix = 2 * pairs_add(&prefixes, prefix, tokens[positions[i] + k]) + 1
                numbers[i] = prefix // 2
    finally:
        pairs_free(&prefixes)
    firsts_array = np.empty(prefixes.size, np.int64)
    cdef int64_t[::1] firsts = firsts_array
    cdef int32_t[::1] renumbered = np.full(prefixes.size, -1, np.int32)
    cdef int32_t n_distinct = 0
    for i in range(numbers.shape[0]):
        if renumbered[numbers[i]] < 0:
            renumbered[numbers[i]] = n_distinct
            firsts[n_distinct] = i
            n_distinct += 1
        numbers[i] = renumbered[numbers[i]]
    return numbers_array, firsts_array[:n_distinct]


def spell_spans(
    const int32_t[::1] tokens, const int64_t[::1] positions, const uint8_t[::1] lengths, list forms
):
    """Each span's text. Clitics get no space before them, and a leading "n't" is spelt out."""
    cdef Py_ssize_t i
    cdef int64_t k
    cdef str text
    cdef list words, texts = []
    for i in range(positions.shape[0]):
        words = [forms[tokens[k]] for k in range(positions[i], positions[i] + lengths[i])]
        text = " ".join(words)
        if "'" in text:
            text = text.replace(" '", "'").replace(" n't", "n't")
            if text.startswith("n't "):
                text = "not" + text[3:]
        texts.append(text)
    return texts


def nominative_heads(
    const int32_t[::1] tokens,
    const int64_t[::1] positions,
    const uint8_t[::1] lengths,
    const uint8_t[::1] is_noun,
    const uint8_t[::1] is_nominative,
):
    """Each span's first noun, if it and all that precedes it can be nominative; otherwise -1."""
    cdef Py_ssize_t i
    cdef int64_t k
    heads_array = np.empty(positions.shape[0], np.int32)
    cdef int32_t[::1] heads = heads_array
    for i in range(positions.shape[0]):
        heads[i] = -1
        for k in range(positions[i], positions[i] + lengths[i]):
            if not is_nominative[tokens[k]]:
                break
            if is_noun[tokens[k]]:
                heads[i] = tokens[k]
                break
    return heads_array


def replace_spans(
    const int32_t[::1] tokens,
    const int64_t[::1] positions,
    const uint8_t[::1] lengths,
    const int32_t[::1] replacements,
    const int64_t[::1] removed,
    int n_threads,
):
    """The tokens with each span as one. removed[i] tokens disappear before span i."""
    cdef Py_ssize_t i, n_spans = positions.shape[0]
    cdef int64_t k, start, end
    merged_array = np.empty(tokens.shape[0] - removed[n_spans], np.int32)
    cdef int32_t[::1] merged = merged_array
    for i in prange(n_spans + 1, nogil=True, num_threads=n_threads):
        start = positions[i - 1] + lengths[i - 1] if i else 0
        end = positions[i] if i < n_spans else tokens.shape[0]
        for k in range(start, end):
            merged[k - removed[i]] = tokens[k]
        if i < n_spans:
            merged[end - removed[i]] = replacements[i]
    return merged_array
