"""The records of word2vec and GloVe files.

The readers take any bytes. They stop before the first record that is unfinished or in any way
unusual, and leave it to the caller.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.float cimport FLT_MAX
from libc.stdint cimport uint64_t
from libc.string cimport memchr, memcpy

cdef enum:
    MOST_DIGITS = 19  # that a uint64 holds
    LARGEST_POWER = 70

cdef double[LARGEST_POWER + 1] POWERS = [float(f"1e{i}") for i in range(LARGEST_POWER + 1)]
cdef double[2] SIGNS = [1, -1]


def read_lines(bytes data, Py_ssize_t start, float[:, ::1] rows, list words):
    """Fill `rows` from lines of a word and numbers, adding to `words`. Returns where it stopped."""
    cdef const char* text = data
    cdef const char* line = text + min(max(start, 0), len(data))
    # Every scan below stops at a line feed, so this is the only bound that needs checking.
    cdef const char* end = text + data.rfind(b"\n") + 1
    cdef const char* word_end
    cdef const char* at
    cdef Py_ssize_t row, column
    for row in range(rows.shape[0]):
        if line >= end:
            break
        at = line
        while not is_blank(at[0]) and at[0] != c"\n":
            at += 1
        word_end = at
        for column in range(rows.shape[1]):
            if not is_blank(at[0]):
                return line - text
            while is_blank(at[0]):
                at += 1
            at = read_number(at, &rows[row, column])
            if at == NULL:
                return line - text
        while is_blank(at[0]) or at[0] == c"\r":
            at += 1
        if at[0] != c"\n" or word_end == line:
            break
        words.append(line[: word_end - line])
        line = at + 1
    return line - text


cdef inline bint is_blank(char character) noexcept nogil:
    return character == c" " or character == c"\t"


cdef inline bint is_digit(char character) noexcept nogil:
    return c"0" <= character <= c"9"


cdef inline const char* read_number(const char* at, float* number) noexcept nogil:
    """Returns the number's end, or NULL. Python's `float` gives the same float32."""
    cdef bint negative = at[0] == c"-", negative_power
    cdef uint64_t digits = 0
    cdef Py_ssize_t n_digits, power = 0, exponent = 0
    cdef double value
    at += negative
    cdef const char* first = at
    while is_digit(at[0]):
        digits = digits * 10 + (at[0] - c"0")
        at += 1
    n_digits = at - first
    if at[0] == c".":
        at += 1
        while is_digit(at[0]):
            digits = digits * 10 + (at[0] - c"0")
            at += 1
            power -= 1
        n_digits -= power
    if n_digits == 0:
        return NULL
    while n_digits > MOST_DIGITS and (first[0] == c"0" or first[0] == c"."):
        n_digits -= first[0] == c"0"
        first += 1
    if at[0] == c"e" or at[0] == c"E":
        at += 1
        negative_power = at[0] == c"-"
        at += negative_power or at[0] == c"+"
        if not is_digit(at[0]):
            return NULL
        while is_digit(at[0]) and exponent < 1000:
            exponent = exponent * 10 + (at[0] - c"0")
            at += 1
        power += -exponent if negative_power else exponent
    if n_digits > MOST_DIGITS or not -LARGEST_POWER <= power <= LARGEST_POWER:
        return NULL
    value = digits / POWERS[-power] if power < 0 else digits * POWERS[power]
    if value > FLT_MAX:
        return NULL
    number[0] = <float>(value * SIGNS[negative])
    return at


def read_records(bytes data, Py_ssize_t start, float[:, ::1] rows, list words):
    """As `read_lines`, for a word, a space and raw floats. Line feeds may come before a word."""
    cdef const char* text = data
    cdef const char* end = text + len(data)
    cdef const char* record = text + min(max(start, 0), len(data))
    cdef const char* word
    cdef const char* space
    cdef Py_ssize_t row, row_bytes = rows.shape[1] * sizeof(float)
    for row in range(rows.shape[0]):
        word = record
        while word < end and word[0] == c"\n":
            word += 1
        space = <const char*>memchr(word, c" ", end - word)
        if space == NULL or end - space <= row_bytes:
            break
        memcpy(&rows[row, 0], space + 1, row_bytes)
        words.append(word[: space - word])
        record = space + 1 + row_bytes
    return record - text


def write_records(list words, const float[:, ::1] rows):
    """Each word, a space, its row and a line feed."""
    cdef Py_ssize_t row, size = 0, row_bytes = rows.shape[1] * sizeof(float)
    cdef bytes word
    if len(words) != rows.shape[0]:
        raise ValueError("there must be a row for each word")
    for word in words:
        size += len(word) + row_bytes + 2
    cdef bytes result = PyBytes_FromStringAndSize(NULL, size)
    cdef char* at = PyBytes_AS_STRING(result)
    for row, word in enumerate(words):
        memcpy(at, <const char*>word, len(word))
        at += len(word)
        at[0] = c" "
        memcpy(at + 1, &rows[row, 0], row_bytes)
        at[row_bytes + 1] = c"\n"
        at += row_bytes + 2
    return result


def write_lines(list words, bytes table):
    """Lines of a word and numbers, from the numbers as a JSON list of lists."""
    cdef const char* source = table
    cdef const char* end = source + len(table)
    cdef const char* row_end
    cdef Py_ssize_t i, size = len(table)
    cdef bytes word
    for word in words:
        size += len(word)
    cdef bytes result = PyBytes_FromStringAndSize(NULL, size)
    cdef char* at = PyBytes_AS_STRING(result)
    for word in words:
        row_end = <const char*>memchr(source, c"]", end - source)
        if row_end == NULL or row_end - source < 2:
            raise ValueError("there must be a row for each word")
        source += 2  # "[[" or ",["
        memcpy(at, <const char*>word, len(word))
        at += len(word)
        at[0] = c" "
        size = row_end - source
        for i in range(size):
            at[i + 1] = c" " if source[i] == c"," else source[i]
        at[size + 1] = c"\n"
        at += size + 2
        source = row_end + 1
    return result[: at - PyBytes_AS_STRING(result)]
