"""Joining listed pairs of units: the strongest first (TopMine), or the nearest in a window."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from joints cimport Role, reaches
from simd cimport prefetch

import numpy as np


cdef struct Rule:
    int32_t result  # the unit that it makes; -1 if there is no rule
    int32_t rank  # the highest applies first, and 0 never does


cdef struct Slot:
    uint64_t pair  # all ones in an empty slot
    Rule rule


# Four slots, filled in order, make a bucket and a cache line. A full one spills into the next.
cdef struct Table:
    Slot* slots
    uint64_t n_buckets


cdef struct Unit:  # it lives at the index of its first word in the run
    int64_t following
    int64_t preceding
    int32_t number
    int32_t joined  # what it would make with the following one


cdef struct Run:
    int64_t start  # just before its first word
    int64_t size  # from there
    Unit* units
    uint64_t* bids  # a tournament: node i holds the greater of nodes 2i and 2i + 1
    int64_t newest  # of its units


cdef struct Job:
    Table table
    int32_t n_listed
    const int64_t* positions
    const int32_t* words
    const Rule* first_rules
    uint8_t* length_at
    int32_t* unit_at


cdef enum:
    LOOKAHEAD = 16
    RUNS_AT_ONCE = 32  # they take turns, so that one's look-ups load while the others work
    CELLS_PER_WORD = 5  # a Unit and two bids
    INDEX_BITS = 33


cdef class PairJoiner:
    """Unit lefts[i] followed by rights[i] makes results[i], or else i. The first listing counts."""

    cdef Table table
    cdef int32_t[:, ::1] slots

    def __cinit__(self, const int32_t[::1] lefts, const int32_t[::1] rights, results=None, ranks=0):
        cdef Py_ssize_t i, size = lefts.shape[0]
        cdef Slot* slot
        rule_rows = np.empty((size, 2), np.int32)
        rule_rows[:, 0], rule_rows[:, 1] = np.arange(size) if results is None else results, ranks
        cdef const int32_t[:, ::1] rules = rule_rows
        self.table.n_buckets = 2 * size // 3 + 1
        self.slots = np.tile(np.array([-1, -1, -1, 0], np.int32), (4 * self.table.n_buckets + 4, 1))
        self.table.slots = <Slot*>((<size_t>&self.slots[0, 0] + 63) // 64 * 64)
        for i in range(size):
            slot = find_slot(self.table, lefts[i], rights[i])
            if slot.rule.result < 0:
                slot -= 3
                while slot.rule.result >= 0:
                    slot += 1
                slot[0] = Slot(as_pair(lefts[i], rights[i]), Rule(rules[i, 0], rules[i, 1]))

    def join_all(self, const int32_t[::1] units):
        """What each unit makes with the next, or -1."""
        return np.asarray(self.find_rules(units))[:, 0].copy()

    cdef int32_t[:, ::1] find_rules(self, const int32_t[::1] units):
        cdef Py_ssize_t i, n_pairs = units.shape[0] - 1
        cdef int32_t[:, ::1] rows = np.empty((units.shape[0], 2), np.int32)
        cdef Rule* rules = <Rule*>&rows[0, 0]
        cdef Table table = self.table
        with nogil:
            for i in range(n_pairs):
                if i + LOOKAHEAD < n_pairs:
                    prefetch(home(table, units[i + LOOKAHEAD], units[i + LOOKAHEAD + 1]))
                rules[i] = find_slot(table, units[i], units[i + 1]).rule
            if n_pairs >= 0:
                rules[n_pairs] = Rule(-1, 0)
        return rows

    def join_strongest(
        self,
        const int64_t[::1] positions,
        const int32_t[::1] words,
        int32_t n_simple,
        int32_t n_listed,
    ):
        """Apply rules in each run, strongest and then leftmost first, until none fits.

        Two words numbered under `n_simple` that have no rule, even of rank 0, are taken to meet
        in no phrase. Returns the length and the number of the largest unit under `n_listed` that
        was made from each word on; a length of 0 means none.
        """
        cdef int32_t[:, ::1] rule_rows = self.find_rules(words)
        cdef const Rule* first_rules = <Rule*>&rule_rows[0, 0]
        cdef uint64_t[::1] scratch = np.empty(2 * CELLS_PER_WORD * words.shape[0], np.uint64)
        found = np.zeros(words.shape[0], np.uint8), np.empty(words.shape[0], np.int32)
        cdef uint8_t[::1] length_at = found[0]
        cdef int32_t[::1] unit_at = found[1]
        cdef Job job = Job(
            self.table, n_listed, &positions[0], &words[0], first_rules, &length_at[0], &unit_at[0]
        )
        cdef Run runs[RUNS_AT_ONCE]
        cdef int64_t i, n_runs = 0, size = 1, end = 0
        cdef bint goes_on
        with nogil:
            for i in range(words.shape[0] - 1):  # with no branch that would be mispredicted
                goes_on = (first_rules[i].result >= 0) | (
                    (max(words[i], words[i + 1]) >= n_simple) & ((words[i] | words[i + 1]) >= 0)
                )
                runs[n_runs].start, runs[n_runs].size = i - size, size + 1
                n_runs += (size > 1) > goes_on
                size = size * goes_on + 1
                if n_runs == RUNS_AT_ONCE:
                    join_runs(&job, runs, n_runs, &scratch[0])
                    n_runs = 0
            join_runs(&job, runs, n_runs, &scratch[0])
            for i in range(words.shape[0]):  # drop the phrases that are parts of larger ones
                length_at[i] *= positions[i] >= end
                end = max(end, (positions[i] + length_at[i]) * (length_at[i] != 0))
        return found

    def join_nearest(
        self,
        const int32_t[::1] tokens,
        const int64_t[::1] offsets,
        const Role[::1] roles,
        int reach,
    ):
        """From left to right, move each word's nearest free partner to just after it.

        Returns the reordered tokens, and the result of the pair that starts at each, or -1.
        """
        cdef Py_ssize_t i
        found = np.empty(tokens.shape[0], np.int32), np.full(tokens.shape[0], -1, np.int32)
        cdef int32_t[::1] moved = found[0], result_at = found[1]
        with nogil:
            for i in range(offsets.shape[0] - 1):
                pull_partners(
                    self.table, &roles[0], reach, &tokens[offsets[i]], offsets[i + 1] - offsets[i],
                    &moved[offsets[i]], &result_at[offsets[i]],
                )
        return found


cdef inline uint64_t as_pair(int32_t left, int32_t right) noexcept nogil:
    return <uint64_t><uint32_t>left << 32 | <uint32_t>right


cdef inline Slot* home(Table table, int32_t left, int32_t right) noexcept nogil:
    cdef uint64_t mixed = as_pair(left, right) * 0x9E3779B97F4A7C15ULL
    mixed = (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15ULL >> 32
    return table.slots + 4 * (mixed * table.n_buckets >> 32)


cdef inline Slot* find_slot(Table table, int32_t left, int32_t right) noexcept nogil:
    """The pair's slot, or the empty last one of its bucket. No branch tells a hit from a miss."""
    cdef Slot* bucket = home(table, left, right)
    cdef Slot* slot
    cdef uint64_t pair = as_pair(left, right)
    while True:
        # Only (-1, -1) can match several slots, which are empty. It gets the first of them.
        slot = bucket + 3 - (
            3 * (bucket[0].pair == pair)
            | 2 * (bucket[1].pair == pair)
            | ((bucket[2].pair == pair) > (bucket[1].pair == pair))
        )
        if not min(slot.pair ^ pair, ~slot.pair):
            return slot
        bucket = bucket + 4 if bucket + 4 < table.slots + 4 * table.n_buckets else table.slots


cdef void join_runs(const Job* job, Run* runs, int64_t n_runs, uint64_t* cells) noexcept nogil:
    cdef int64_t i, n_left
    for i in range(n_runs):
        set_up(job, &runs[i], cells)
        cells += CELLS_PER_WORD * (runs[i].size + 1)
    while n_runs:
        n_left = 0
        for i in range(n_runs):
            runs[n_left] = runs[i]
            n_left += runs[i].bids[1] >> INDEX_BITS != 0
        n_runs = n_left
        for i in range(n_runs):
            join_best(job, &runs[i])
        for i in range(n_runs):
            bid_again(job, &runs[i], runs[i].newest)
            bid_again(job, &runs[i], runs[i].units[runs[i].newest].preceding)


cdef inline void set_up(const Job* job, Run* run, uint64_t* cells) noexcept nogil:
    """A unit numbered -1, which joins nothing, stands at each end and spares the checks."""
    cdef const Rule* rules = job.first_rules + run.start
    cdef const int32_t* words = job.words + run.start
    cdef int64_t i, size = run.size
    cdef Unit* units = <Unit*>(cells + 2 * size)
    run.bids, run.units = cells, units
    units[0], units[size] = Unit(1, 0, -1, -1), Unit(0, 0, -1, -1)
    cells[size] = 0
    for i in range(1, size):
        units[i] = Unit(i + 1, i - 1, words[i], rules[i].result)
        cells[size + i] = bid(rules[i], i)
    for i in range(size - 1, 0, -1):
        cells[i] = max(cells[2 * i], cells[2 * i + 1])


cdef inline void join_best(const Job* job, Run* run) noexcept nogil:
    cdef Unit* units = run.units
    cdef int64_t left = ~run.bids[1] & ((1ULL << INDEX_BITS) - 1)
    cdef int64_t right = units[left].following, end = units[right].following
    cdef const int64_t* positions = job.positions + run.start
    cdef int32_t made = units[left].joined
    run.newest, units[left].number, units[left].following = left, made, end
    if made < job.n_listed:
        job.unit_at[run.start + left] = made
        job.length_at[run.start + left] = <uint8_t>(positions[end - 1] - positions[left] + 1)
    units[end].preceding = left
    prefetch(home(job.table, made, units[end].number))
    prefetch(home(job.table, units[units[left].preceding].number, made))
    replay(run, right, 0)


cdef inline void bid_again(const Job* job, Run* run, int64_t index) noexcept nogil:
    cdef Unit* unit = run.units + index
    cdef Rule rule = find_slot(job.table, unit.number, run.units[unit.following].number).rule
    unit.joined = rule.result
    replay(run, index, bid(rule, index))


cdef inline uint64_t bid(Rule rule, int64_t index) noexcept nogil:
    """The rank above the complement of the index: the greatest is the strongest, then leftmost."""
    return ((<uint64_t>rule.rank + 1) << INDEX_BITS) - 1 - index


cdef inline void replay(Run* run, int64_t index, uint64_t value) noexcept nogil:
    cdef uint64_t* bids = run.bids
    cdef int64_t node = run.size + index
    bids[node] = value
    while node > 1:
        value = max(value, bids[node ^ 1])
        node >>= 1
        bids[node] = value


cdef void pull_partners(
    Table table, const Role* roles, int reach, const int32_t* tokens, int64_t size,
    int32_t* moved, int32_t* result_at,
) noexcept nogil:
    cdef int64_t i, n_moved = 0
    cdef int distance
    cdef int32_t first, result
    cdef unsigned int taken = 0  # bit k: the token k places ahead has been moved already
    for i in range(size):
        taken >>= 1
        if taken & 1:
            continue
        moved[n_moved] = tokens[i]
        n_moved += 1
        if not roles[tokens[i]].first:
            continue
        for distance in range(1, <int>min(reach, size - 1 - i) + 1):
            if taken >> distance & 1 or not reaches(roles, tokens + i, distance):
                continue
            first = roles[tokens[i]].term
            result = find_slot(table, first, roles[tokens[i + distance]].term).rule.result
            if result >= 0:
                taken |= 1U << distance
                result_at[n_moved - 1], moved[n_moved] = result, tokens[i + distance]
                n_moved += 1
                break
