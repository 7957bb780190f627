# Which neighbouring tokens may be parts of one phrase.

from libc.stdint cimport int32_t, uint32_t


# One for each analysis. Bit i is set where it fits that place of pattern i.
# The top bit is a veto: two neighbours that both have it are never joined.
cdef packed struct Role:
    int32_t term
    uint32_t first
    uint32_t second  # straight after the first
    uint32_t link  # the "of" in "rate of interest"
    uint32_t linked  # after the link


cdef inline bint adjoins(const Role* roles, const int32_t* tokens) noexcept nogil:
    return <int32_t>(roles[tokens[0]].first & roles[tokens[1]].second) > 0


cdef inline bint links(const Role* roles, const int32_t* tokens) noexcept nogil:
    return (roles[tokens[0]].first & roles[tokens[1]].link & roles[tokens[2]].linked) != 0


cdef inline bint reaches(const Role* roles, const int32_t* tokens, int distance) noexcept nogil:
    """`adjoins` at distance 1, `links` at 2, and further with more links."""
    cdef uint32_t fitting = roles[tokens[0]].first
    cdef int between
    if distance == 1:
        return adjoins(roles, tokens)
    for between in range(1, distance):
        fitting &= roles[tokens[between]].link
    return (fitting & roles[tokens[distance]].linked) != 0
