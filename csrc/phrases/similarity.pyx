"""PLSA-SIM's counts: each term gains from the terms of its document that share a component."""

from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, malloc

import numpy as np


cdef struct Holder:  # a link in the list of a document's cells that hold one component
    int64_t cell
    int64_t next


cdef struct Components:  # those of term w are ids[starts[w]:starts[w + 1]]
    const int64_t* starts
    const int32_t* ids
    bint links_phrases


def boost(
    const int64_t[::1] indptr,
    const int32_t[::1] terms,
    const float[::1] counts,
    const int64_t[::1] component_starts,
    const int32_t[::1] component_ids,
    Py_ssize_t n_components,
    float weight,
    bint links_phrases,
    int n_threads,
):
    """counts + weight * (the counts of the document's other terms with a shared component).

    Without `links_phrases`, two terms that both have several components add nothing to each other.
    """
    cdef Py_ssize_t row, n_failed = 0
    cdef Components components = Components(&component_starts[0], &component_ids[0], links_phrases)
    cdef int64_t[:, ::1] heads = np.full((n_threads, n_components), -1, np.int64)
    boosted_array = np.empty(counts.shape[0], np.float32)
    cdef float[::1] boosted = boosted_array
    for row in prange(
        indptr.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=32
    ):
        n_failed += not boost_row(
            &terms[indptr[row]], &counts[indptr[row]], indptr[row + 1] - indptr[row], components,
            weight, &heads[threadid(), 0], &boosted[indptr[row]],
        )
    if n_failed:
        raise MemoryError()
    return boosted_array


cdef inline bint is_word(Components components, int32_t term) noexcept nogil:
    return components.starts[term + 1] - components.starts[term] == 1


cdef bint boost_row(
    const int32_t* terms, const float* counts, int64_t n_cells, Components components,
    float weight, int64_t* heads, float* boosted,
) noexcept nogil:
    cdef int64_t cell, other, k, link, n_links = 0
    cdef bint takes_all
    cdef double similar
    for cell in range(n_cells):
        n_links += components.starts[terms[cell] + 1] - components.starts[terms[cell]]
    cdef Holder* holders = <Holder*>malloc(n_links * sizeof(Holder) + n_cells * sizeof(int64_t) + 1)
    if holders == NULL:
        return False
    # The last cell that each cell was added to: two phrases may share several components.
    cdef int64_t* added_to = <int64_t*>(holders + n_links)
    n_links = 0
    for cell in range(n_cells):
        added_to[cell] = -1
        for k in range(components.starts[terms[cell]], components.starts[terms[cell] + 1]):
            holders[n_links] = Holder(cell, heads[components.ids[k]])
            heads[components.ids[k]] = n_links
            n_links += 1
    for cell in range(n_cells):
        added_to[cell] = cell
        similar = 0
        takes_all = components.links_phrases or is_word(components, terms[cell])
        for k in range(components.starts[terms[cell]], components.starts[terms[cell] + 1]):
            link = heads[components.ids[k]]
            while link >= 0:
                other = holders[link].cell
                if added_to[other] != cell and (takes_all or is_word(components, terms[other])):
                    added_to[other] = cell
                    similar += counts[other]
                link = holders[link].next
        boosted[cell] = <float>(counts[cell] + weight * similar)
    for cell in range(n_cells):
        for k in range(components.starts[terms[cell]], components.starts[terms[cell] + 1]):
            heads[components.ids[k]] = -1
    free(holders)
    return True
