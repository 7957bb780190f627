"""Finding listed phrases in a stream of tokens, and replacing each by one token."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from joints cimport Role, adjoins, links
from pair_table cimport PairTable, pairs_add, pairs_find, pairs_free, pairs_grow
from simd cimport prefetch

import numpy as np

cdef enum:
    SHORT = 6  # tokens


cdef struct Trie:
    PairTable edges  # (node, term) is numbered as the child node; nodes 0.. n_terms - 1 are roots
    const int32_t* phrase_at  # for each node, the phrase that ends there, or -1
    const uint8_t* has_children
    const Role* roles
    int32_t n_terms


cdef struct Match:
    int32_t phrase
    int32_t length  # in tokens


def fill_roles(
    const int32_t[::1] units,
    const uint8_t[::1] grammar_ids,
    const uint8_t[::1] kept,
    const uint8_t[::1] tags,
    const uint8_t[::1] flags,
    const int32_t[::1] term_ids,
    const uint32_t[:, :, :, :, ::1] by_kind,
    list link_words,
    uint32_t[:, ::1] roles,
):
    """A row of `roles` is a Role: a unit, then by_kind[grammar, kept, tag, case flags].

    `link_words` holds (grammar, term, bits), for the words that patterns name as links.
    """
    cdef Py_ssize_t i, cases = by_kind.shape[3] - 1
    cdef int32_t grammar, term
    cdef uint32_t bits
    cdef Role* out = <Role*>&roles[0, 0]
    for i in range(roles.shape[0]):
        out[i].term = units[i]
        memcpy(
            &roles[i, 1], &by_kind[grammar_ids[i], kept[i] != 0, tags[i], flags[i] & cases, 0],
            4 * sizeof(uint32_t),
        )
    for grammar, term, bits in link_words:
        for i in range(roles.shape[0]):
            if term_ids[i] == term and grammar_ids[i] == grammar:
                out[i].link |= bits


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
    ):
        """The length and the phrase of the match at each token: leftmost first, longest there."""
        cdef Py_ssize_t document
        cdef Trie trie = self.trie  # a copy, since other threads may be matching other corpora
        trie.roles = &roles[0]
        found = np.zeros(tokens.shape[0], np.uint8), np.empty(tokens.shape[0], np.int32)
        cdef uint8_t[::1] length_at = found[0]
        cdef int32_t[::1] phrase_at = found[1]
        with nogil:
            for document in range(offsets.shape[0] - 1):
                mark_matches(
                    &trie, &tokens[0], offsets[document], offsets[document + 1], overlapping,
                    &length_at[0], &phrase_at[0],
                )
        return found


cdef void mark_matches(
    const Trie* trie, const int32_t* tokens, int64_t position, int64_t end, bint overlapping,
    uint8_t* length_at, int32_t* phrase_at,
) noexcept nogil:
    cdef Match match
    cdef int32_t node
    while position < end:
        node = trie.roles[tokens[position]].term
        if trie.has_children[node]:
            match = longest(trie, node, tokens + position, end - position)
            if match.phrase >= 0:
                length_at[position], phrase_at[position] = <uint8_t>match.length, match.phrase
                if not overlapping:
                    position += match.length - 1
        position += 1


cdef Match longest(
    const Trie* trie, int32_t node, const int32_t* tokens, int64_t n_left
) noexcept nogil:
    """The longest way to finish a phrase, given that tokens[0] has led to `node`."""
    cdef Match longer, best = Match(trie.phrase_at[node], 1)
    cdef int32_t step, edge, taken = -1
    if not trie.has_children[node]:
        return best
    for step in range(1, 3):
        if step < n_left and (
            adjoins(trie.roles, tokens) if step == 1 else links(trie.roles, tokens)
        ):
            edge = pairs_find(&trie.edges, node, trie.roles[tokens[step]].term)
            if edge >= 0 and edge != taken:  # twice down one edge, "of of of" is exponential
                taken = edge
                longer = longest(trie, trie.n_terms + edge, tokens + step, n_left - step)
                if longer.phrase >= 0 and (best.phrase < 0 or longer.length + step > best.length):
                    best = Match(longer.phrase, longer.length + step)
    return best


@cython.final
cdef class SpellingNumbers:
    """Numbers the distinct token sequences among spans, in the order that they first appear."""

    # Both hold pairs (head, next token), where a head is a first token or a longer prefix.
    cdef PairTable prefixes, wholes
    # Each phrase's latest short spelling, which usually comes again: number, length, tokens.
    cdef int32_t[:, ::1] latest

    def __cinit__(self, Py_ssize_t n_phrases):
        self.latest = np.zeros((n_phrases, 2 + SHORT), np.int32)
        pairs_grow(&self.prefixes)
        pairs_grow(&self.wholes)

    def __dealloc__(self):
        pairs_free(&self.prefixes)
        pairs_free(&self.wholes)

    def number(
        self,
        const int32_t[::1] tokens,
        const int64_t[::1] positions,
        const uint8_t[::1] lengths,
        const int32_t[::1] phrases,
    ):
        """Each span's number, and the spans that are the first with theirs."""
        cdef Py_ssize_t i, n_spans = positions.shape[0], n_known = self.wholes.size
        found = np.empty(n_spans, np.int32), np.empty(n_spans, np.intp)
        cdef int32_t[::1] numbers = found[0]
        cdef Py_ssize_t[::1] firsts = found[1]
        with nogil:
            for i in range(n_spans):
                prefetch(&self.latest[phrases[min(i + 16, n_spans - 1)], 0])
                firsts[self.wholes.size - n_known] = i
                numbers[i] = self.number_one(
                    &tokens[positions[i]], lengths[i], &self.latest[phrases[i], 0]
                )
        return found[0], found[1][:self.wholes.size - n_known]

    cdef inline int32_t number_one(
        self, const int32_t* words, int32_t length, int32_t* latest
    ) except -1 nogil:
        cdef int32_t k, number, head = words[0], differs = 0
        if latest[1] == length:
            for k in range(SHORT):  # always as many, or the loop's end would be mispredicted
                differs |= latest[2 + k] ^ words[min(k, length - 1)]
            if not differs:
                return latest[0]
        for k in range(1, length - 1):
            head = ~pairs_add(&self.prefixes, head, words[k])  # unlike any token
        number = pairs_add(&self.wholes, head, words[length - 1])
        if length <= SHORT:
            latest[0], latest[1] = number, length
            for k in range(SHORT):
                latest[2 + k] = words[min(k, length - 1)]
        return number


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


def are_nominative(
    const int32_t[::1] tokens,
    const int64_t[::1] positions,
    const uint8_t[::1] lengths,
    const uint8_t[::1] is_noun,
    const uint8_t[::1] is_nominative,
):
    """Whether each span's first noun, and all that precedes it, can be nominative."""
    cdef Py_ssize_t i
    cdef int64_t k
    result_array = np.zeros(positions.shape[0], np.uint8)
    cdef uint8_t[::1] result = result_array
    for i in range(positions.shape[0]):
        for k in range(positions[i], positions[i] + lengths[i]):
            if is_noun[tokens[k]] or not is_nominative[tokens[k]]:
                result[i] = is_nominative[tokens[k]] != 0
                break
    return result_array


def replace_spans(
    const int32_t[::1] tokens,
    const int64_t[::1] offsets,
    const int64_t[::1] positions,
    const uint8_t[::1] lengths,
    const int32_t[::1] replacements,
    int32_t[::1] out,
):
    """Write the tokens to `out` with each span as one, and return where each document ends."""
    cdef int64_t document, i, size = 0, span_end = 0
    ends_array = np.empty(offsets.shape[0] - 1, np.int64)
    cdef int64_t[::1] ends = ends_array
    cdef uint8_t[::1] length_at = np.zeros(tokens.shape[0], np.uint8)
    with nogil:
        memcpy(&out[0], &tokens[0], tokens.shape[0] * sizeof(int32_t))
        for i in range(positions.shape[0]):
            out[positions[i]], length_at[positions[i]] = replacements[i], lengths[i]
        for document in range(ends.shape[0]):
            for i in range(offsets[document], offsets[document + 1]):
                out[size] = out[i]
                size += i >= span_end
                span_end = max(span_end, i + length_at[i])
            ends[document] = size
    return ends_array
