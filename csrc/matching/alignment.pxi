# Finding each token's counterpart in the other text. A part of pair_features.pyx.

cdef void load(const Text* text, int dim, Side* side) noexcept nogil:
    cdef int i
    cdef int64_t form
    side.n = <int>min(text.length, <int64_t>MAX_TOKENS)
    for i in range(side.n):
        form = text.tokens[i]
        side.word[i] = &text.words[form]
        side.vector[i] = text.vectors + form * dim
        side.lemma[i] = text.words[form].lemma
        side.weight[i] = text.weights[form]
        side.id[i] = text.ids[form]
        side.run[i] = side.gap[i] = side.same_form[i] = 0
        side.spelt[i] = side.related[i] = side.near[i] = 0
        side.partner[i] = -1


cdef inline void note_twin(Side* side, int i, int j, int run, bint same_form) noexcept nogil:
    side.spelt[i] = side.related[i] = side.near[i] = 1
    side.same_form[i] |= same_form
    if run > side.run[i]:
        side.run[i], side.partner[i] = run, j


cdef void match_lemmas(Side* a, Side* b, Scratch* scratch, float* out) noexcept nogil:
    """Also fills the table of longest common subsequences."""
    cdef int i, j, run
    cdef uint16_t* above
    cdef uint16_t* row
    for i in range(a.n):
        above, row = scratch.table[i], scratch.table[i + 1]
        for j in range(b.n):
            if a.lemma[i] != b.lemma[j]:
                row[j + 1] = max(row[j], above[j + 1])
                continue
            row[j + 1] = above[j] + 1
            run = 1
            while run <= min(i, j) and a.lemma[i - run] == b.lemma[j - run]:
                run += 1
            note_twin(a, i, j, run, a.word[i].form == b.word[j].form)
            note_twin(b, j, i, run, a.word[i].form == b.word[j].form)
            out[LONGEST_RUN] = max(out[LONGEST_RUN], <float>run)


cdef inline void note_likeness(Side* side, int i, int j, float spelt, float related) noexcept nogil:
    side.spelt[i] = max(side.spelt[i], spelt)
    if related > side.related[i]:
        side.related[i], side.partner[i] = related, j


cdef void match_joined(Side* a, Side* b) noexcept nogil:
    """Words of `a` that `b` writes apart ("healthcare") or in full ("UK")."""
    cdef int i, j, k, end
    for i in range(a.n):
        if a.run[i] or a.word[i].length < 2 or not a.word[i].kind & CONTENT:
            continue
        for j in range(b.n - 1):
            if b.word[j].letters[0] == a.word[i].letters[0]:
                end = spelt_out(a.word[i], b, j)
                for k in range(j, end):
                    note_likeness(a, i, k, 0.95, 0.95)
                    note_likeness(b, k, i, 0.95, 0.95)


cdef int spelt_out(const Word* word, const Side* side, int start) noexcept nogil:
    """The end of the tokens from `start` on that make up `word`, or 0."""
    cdef const Word* head = side.word[start]
    cdef const Word* tail = side.word[start + 1]
    cdef int end = start, found = 0
    if (
        head.length + tail.length == word.length
        and not memcmp(word.letters, head.letters, 2 * head.length)
        and not memcmp(&word.letters[head.length], tail.letters, 2 * tail.length)
    ):
        return start + 2
    while word.kind & NAME and end < side.n and found < word.length:
        if side.word[end].letters[0] == word.letters[found] and side.word[end].kind & CONTENT:
            found += 1
        elif side.word[end].kind & CONTENT or not found or end > start + 2 * found:
            break
        end += 1
    return end if found == word.length else 0


cdef void match_loosely(
    Side* a, Side* b, int dim, const uint64_t* bonds, float* out
) noexcept nogil:
    cdef int i, j, bond
    cdef float spelt, related, near
    for i in range(a.n):
        for j in range(b.n):
            if a.run[i] and b.run[j] or (a.word[i].kind | b.word[j].kind) & SYMBOL:
                continue
            if (a.word[i].kind ^ b.word[j].kind) & CONTENT and (a.run[i] or b.run[j]):
                continue
            bond = find_bond(a.word[i], b.word[j], bonds)
            if bond == OPPOSITE:
                out[OPPOSITES] += not (a.run[i] or b.run[j])
                continue
            spelt = spelling_likeness(a.word[i], b.word[j])
            related = max(spelt, <float>0.009 * bond)
            note_likeness(a, i, j, spelt, related)
            note_likeness(b, j, i, spelt, related)
            near = max(related, dot(a.vector[i], b.vector[j], dim))
            a.near[i], b.near[j] = max(a.near[i], near), max(b.near[j], near)


cdef inline int find_bond(const Word* a, const Word* b, const uint64_t* bonds) noexcept nogil:
    if a.lemma > b.lemma:
        a, b = b, a
    cdef int32_t half, low = a.first_bond, size = a.last_bond - a.first_bond
    cdef uint32_t key = b.lemma >> 8
    if size == 0:
        return 0
    while size > 1:
        half = size // 2
        low += half * (<uint32_t>bonds[low + half] >> 8 <= key)
        size -= half
    return bonds[low] & 255 if <uint32_t>bonds[low] >> 8 == key else 0


cdef float spelling_likeness(const Word* a, const Word* b) noexcept nogil:
    """From 0 to 0.9: for a typo, a common beginning, or one word at the end of the other."""
    if a.length > b.length:
        a, b = b, a
    cdef int head = 0, tail = 0, n = a.length, m = b.length, common
    if n < 3 or (a.kind | b.kind) & NUMBER:
        return 0
    while head < n and a.letters[head] == b.letters[head]:
        head += 1
    while head + tail < n and a.letters[n - 1 - tail] == b.letters[m - 1 - tail]:
        tail += 1
    if n >= 4 and m - head - tail <= 1 + (n >= 7) and head:
        return 0.9 if n > 4 else 0.6
    if n >= 4 and n == m == head + tail + 2 and a.letters[head] == b.letters[head + 1]:
        if a.letters[head + 1] == b.letters[head]:
            return 0.9
    common = head if head >= min(n, 4) else tail if tail >= 5 and tail >= n - 2 else 0
    return min(<float>0.9, <float>2.2 * common / (n + m))


cdef inline float dot(const float* a, const float* b, int dim) noexcept nogil:
    """`dim` is a multiple of 8."""
    cdef float sums[8]
    cdef int _block, lane
    memset(sums, 0, sizeof(sums))
    for _block in range(dim // 8):
        for lane in range(8):
            sums[lane] += a[lane] * b[lane]
        a += 8
        b += 8
    return (sums[0] + sums[4] + (sums[1] + sums[5])) + (sums[2] + sums[6] + (sums[3] + sums[7]))


cdef void follow_subsequence(Side* a, Side* b, Scratch* scratch, float* out) noexcept nogil:
    cdef int i = a.n, j = b.n, end_a = a.n, end_b = b.n
    while i and j:
        if a.lemma[i - 1] == b.lemma[j - 1]:
            note_gap(a, i, end_a, b, j, end_b, out)
            end_a = i = i - 1
            end_b = j = j - 1
            out[IN_ORDER] += 2
            out[WEIGHT_IN_ORDER] += a.weight[i] + b.weight[j]
        elif scratch.table[i - 1][j] >= scratch.table[i][j - 1]:
            i -= 1
        else:
            j -= 1
    note_gap(a, 0, end_a, b, 0, end_b, out)


cdef void note_gap(Side* a, int i, int end_a, Side* b, int j, int end_b, float* out) noexcept nogil:
    out[GAPS] += i < end_a or j < end_b
    out[SUBSTITUTIONS] += i < end_a and j < end_b
    fill_gap(a, i, end_a, b, j, end_b)
    fill_gap(b, j, end_b, a, i, end_a)


cdef void fill_gap(
    Side* side, int start, int end, const Side* other, int other_start, int other_end
) noexcept nogil:
    """A token that is like no other is paired with the rarest unmatched one in its place."""
    cdef int i, rarest = -1
    for i in range(other_start, other_end):
        if not other.run[i] and (rarest < 0 or other.weight[i] > other.weight[rarest]):
            rarest = i
    for i in range(start, end):
        side.gap[i] = 4 * min(end - start, 4) + min(other_end - other_start, 3)
        if side.partner[i] < 0:
            side.partner[i] = rarest
