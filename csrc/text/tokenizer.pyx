"""Splitting text into tokens, each given the number of its written form."""

from cpython cimport array
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Realloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

import re
from unicodedata import normalize

include "characters.pxi"
include "word_shapes.pxi"

cdef extern from "Python.h":
    Py_UCS4* PyUnicode_AsUCS4(object, Py_UCS4*, Py_ssize_t, int) except NULL

cdef enum:
    LONGEST_FORM = 256  # longer tokens are never words, and are cut to keep the table small
    SHORTEST_BLOB = 32
    LONGEST_MAILBOX = 64
    LONGEST_CLAUSE = 3  # as in "501(c)(iii)"
    NARROWEST_PAGE = 25  # the widths at which people wrap lines
    WIDEST_PAGE = 130

TITLES = frozenset("Mr Mrs Ms Dr Prof St Jr Sr Mt Gen Sen Rep Gov Inc Corp Ltd vs".split())
CLITICS = frozenset("s re ve ll d m".split())
ELISIONS = frozenset("l d j m n s t c qu un all dell nell sull dall jusqu lorsqu".split())
# These start a sentence more often than they end the name of a file or a host.
OPENERS = frozenset("all and but for he how if my no not our she the was we why you".split())

_UNUSUAL = re.compile("[^ -~À-ÿА-яЁё]")
# Stress marks, invisible characters, and typographic variants of ASCII.
_STRESS = re.compile("(?<=[аеёиоуыэюяАЕЁИОУЫЭЮЯ])[\u0300\u0301]+")
_PLAIN = {
    **dict.fromkeys([0xAD, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, 0xFEFF]),
    **str.maketrans("’ʼ‐‑", "''--"),
    **{
        letter: normalize("NFKC", chr(letter))  # ligatures, full-width and "bold" letters
        for letter in (*range(0xFB00, 0xFB07), *range(0xFF21, 0xFF5B), *range(0x1D400, 0x1D6A4))
    },
}


cpdef str normalize_form(str form):
    """NFC, without stress marks, soft hyphens, ligatures and curly apostrophes."""
    if form.isascii() or not _UNUSUAL.search(form):
        return form
    return normalize("NFC", _STRESS.sub("", normalize("NFD", form.translate(_PLAIN))))


cdef inline bint is_apostrophe(Py_UCS4 character) noexcept:
    return character in "'’"


cdef struct Slot:
    int64_t start  # of the spelling in Tokenizer.spellings
    int32_t length  # 0 in an empty slot
    int32_t number
    uint64_t hash


cdef void* resized(void* memory, size_t size) except NULL:
    memory = PyMem_Realloc(memory, size)
    if memory == NULL:
        raise MemoryError()
    return memory


cdef class Tokenizer:
    """With `repairs`, "@name" and "401(k)" are tokens, and so is each of `whole` in any case.

    `unbreak` gives the spelling of a form that has a hyphen before a lower-case letter.
    """

    cdef readonly list forms
    cdef readonly dict numbers

    cdef bint repairs, has_whole
    cdef frozenset whole
    cdef list whole_lengths
    cdef str whole_starts
    cdef object unbreak

    # A cache in front of `numbers`, so that a spelling seen before makes no Python object.
    cdef Slot* slots
    cdef int64_t n_slots, n_used
    cdef Py_UCS4* spellings
    cdef readonly int64_t spellings_size
    cdef int64_t spellings_capacity

    # The text at hand. Both arrays end in a space, so looking one character ahead is safe.
    cdef Py_UCS4* text
    cdef uint8_t* classes
    cdef Py_ssize_t length, capacity
    cdef int* out

    def __cinit__(self, bint repairs=False, frozenset whole=frozenset(), unbreak=None):
        self.repairs, self.whole, self.unbreak = repairs, whole, unbreak
        self.has_whole = bool(whole)
        self.whole_lengths = sorted(set(map(len, whole)), reverse=True)
        self.whole_starts = "".join({entry[0] + entry[0].upper() for entry in whole})
        self.forms = []
        self.numbers = {}
        self.grow_slots()

    def __dealloc__(self):
        PyMem_Free(self.slots)
        PyMem_Free(self.spellings)
        PyMem_Free(self.text)
        PyMem_Free(self.classes)

    def split(self, str text, array.array tokens):
        """Append the tokens of `text`. A break between paragraphs is the token "\\n"."""
        cdef Py_ssize_t start = 0, end, line_start = 0, size = len(tokens)
        cdef uint8_t common
        self.load(text)
        array.resize_smart(tokens, size + self.length)
        self.out = tokens.data.as_ints + size
        while start < self.length:
            end = start
            if self.classes[start] & SPACE:
                common = 0
                while end < self.length and self.classes[end] & SPACE:
                    common |= self.classes[end]
                    end += 1
                if common & NEWLINE:
                    if 0 < start and end < self.length and self.is_break(line_start, start, end):
                        self.text[start] = "\n"
                        self.emit(start, start + 1)
                    line_start = end
            else:
                common = LETTER
                while not self.classes[end] & SPACE:
                    common &= self.classes[end]
                    end += 1
                if common or self.is_uuencoded(start, end) or self.introduces_quote(start, end):
                    self.emit(start, end)
                else:
                    self.split_chunk(start, end)
            start = end
        array.resize_smart(tokens, self.out - tokens.data.as_ints)

    cdef int load(self, str text) except -1:
        cdef Py_ssize_t i
        self.length = len(text)
        if self.length >= self.capacity:
            self.text = <Py_UCS4*>resized(self.text, 2 * (self.length + 1) * sizeof(Py_UCS4))
            self.classes = <uint8_t*>resized(self.classes, 2 * (self.length + 1))
            self.capacity = 2 * (self.length + 1)
        PyUnicode_AsUCS4(text, self.text, self.capacity, True)
        cdef const Py_UCS4* characters = self.text
        cdef uint8_t* classes = self.classes
        for i in range(self.length + 1):
            classes[i] = class_of(characters[i])
        return 0

    cdef bint is_break(self, Py_ssize_t line_start, Py_ssize_t start, Py_ssize_t end) noexcept:
        """Whether the white space from `start` to `end` does more than wrap a long line."""
        cdef Py_ssize_t i, newlines = 0, width = start - line_start, next_end = end
        for i in range(start, end):
            if self.classes[i] & NEWLINE and not (self.text[i] == "\r" and self.text[i+1] == "\n"):
                newlines += 1
        if newlines > 1:
            return True
        if self.classes[end] & (LETTER | UPPER) == LETTER:
            return False
        while next_end < self.length and not self.classes[next_end] & NEWLINE:
            next_end += 1
        return not NARROWEST_PAGE <= width <= WIDEST_PAGE or next_end - end > width + width // 2

    cdef int split_chunk(self, Py_ssize_t start, Py_ssize_t limit) except -1:
        """Split text with no white space in it."""
        cdef Py_ssize_t end, i, plain_until = start if limit - start >= SHORTEST_BLOB else limit
        cdef bint has_at = False
        for i in range(start, limit):
            has_at |= self.text[i] == "@"
        while start < limit:
            end = self.whole_end(start, limit) if self.has_whole else start
            if end == start and has_at and self.repairs:
                end = self.handle_end(start)
            if end > start:
                self.emit(start, end)
                start = end
                continue
            end = start + 1
            if not self.classes[start] & ALNUM:
                while end < limit and (
                    self.classes[end] & MARK
                    or self.text[end] == self.text[start] and not self.classes[end] & IDEOGRAPH
                ):
                    end += 1
                if not self.classes[start] & MARK:
                    self.emit(start, end)
                start = end
                continue
            end = self.mail_end(start) if has_at else start
            if end == start and start >= plain_until:
                plain_until = self.base64_end(start)
                if self.is_scrambled(start, plain_until):
                    end = plain_until
            if end > start:
                self.emit(start, end)
            else:
                end = self.word_end(start)
                if self.starts_url(start, end):
                    end = self.url_end(end, limit)
                    self.emit(start, end)
                else:
                    if self.repairs and self.text[end] == "(":
                        end = self.clause_end(start, end)
                    self.emit_word(start, end)
            start = end
        return 0

    cdef Py_ssize_t whole_end(self, Py_ssize_t start, Py_ssize_t limit) except -1:
        cdef Py_ssize_t length
        if self.text[start] in self.whole_starts:
            for length in self.whole_lengths:
                if start + length <= limit and not self.goes_on(start + length) and (
                    self.substring(start, start + length).lower().replace("ё", "е") in self.whole
                ):
                    return start + length
        return start

    cdef inline bint goes_on(self, Py_ssize_t end) noexcept:
        return self.classes[end] & ALNUM or self.text[end] in "_-" and self.classes[end + 1] & ALNUM

    cdef Py_ssize_t handle_end(self, Py_ssize_t start) noexcept:
        """The end of "@ann_lee" or "@ann@host.social", or `start` if there is none."""
        cdef Py_ssize_t end = start + 1
        cdef uint8_t held = 0
        if self.text[start] != "@" or start and self.classes[start - 1] & ALNUM:
            return start
        while self.classes[end] & (ALNUM | MARK) or self.text[end] == "_" or (
            held and self.text[end] in ".-@" and self.classes[end + 1] & ALNUM
            and not (self.text[end] == "." and self.classes[end + 1] & UPPER)
        ):
            held |= self.classes[end] & ALNUM
            end += 1
        return end if held & LETTER else start

    cdef Py_ssize_t clause_end(self, Py_ssize_t start, Py_ssize_t end) noexcept:
        """The end of "501(c)(3)", given that of a word that a bracket follows."""
        cdef Py_ssize_t i
        for i in range(start, end):
            if not self.classes[i] & DIGIT:
                return end
        if not (self.classes[end + 1] & LETTER and self.text[end + 2] == ")"):
            return end
        while self.text[end] == "(":
            i = end + 1
            while self.classes[i] & ALNUM and i - end <= LONGEST_CLAUSE:
                i += 1
            if self.text[i] != ")" or i == end + 1:
                break
            end = i + 1
        return end

    cdef inline bint introduces_quote(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Whether it is a newsreader's "writes:", which as one token is no term."""
        cdef Py_ssize_t i = end
        if not (self.repairs and self.text[end - 1] == ":" and self.classes[end] & NEWLINE):
            return False
        while i < self.length and self.classes[i] & SPACE:
            i += 1
        return self.text[i] in ">|:" and self.substring(start, end) in ("writes:", "wrote:")

    cdef bint is_uuencoded(self, Py_ssize_t start, Py_ssize_t end) noexcept:
        cdef Py_ssize_t i, symbols = 0
        if end - start < SHORTEST_BLOB:
            return False
        for i in range(start, end):
            if self.text[i] > "`":
                return False
            symbols += not self.classes[i] & ALNUM and self.text[i] not in ",.;-/_"
        return symbols * 12 > end - start

    cdef Py_ssize_t base64_end(self, Py_ssize_t end) noexcept:
        while self.classes[end] & ALNUM and self.text[end] <= "z" or self.text[end] in "+/=":
            end += 1
        return end

    cdef bint is_scrambled(self, Py_ssize_t start, Py_ssize_t end) noexcept:
        """Whether letters change case, or give way to digits, more often than words' do."""
        cdef Py_ssize_t i, changes = 0
        for i in range(start + 1, end):
            if self.classes[i - 1] & LETTER and self.classes[i] & ALNUM:
                changes += self.classes[i] & DIGIT or self.classes[i] > self.classes[i - 1]
        return end - start >= SHORTEST_BLOB and changes * 8 > end - start

    cdef Py_ssize_t mail_end(self, Py_ssize_t start) noexcept:
        """The end of the e-mail address at `start`, or `start` if there is none."""
        cdef Py_ssize_t end = start
        while end - start < LONGEST_MAILBOX and (
            self.classes[end] & ALNUM or self.text[end] in "._%+-!"
        ):
            end += 1
        if self.text[end] != "@" or not self.classes[end + 1] & ALNUM:
            return start
        while self.classes[end] & ALNUM or (
            self.text[end] in "@._-" and self.classes[end + 1] & ALNUM
        ):
            end += 1
        return end

    cdef bint starts_url(self, Py_ssize_t start, Py_ssize_t end) except -1:
        if self.text[end] == ":":
            return self.text[end + 1] == "/" and self.text[end + 2] == "/"
        return self.text[end] == "/" and is_host(self.substring(start, end))

    cdef Py_ssize_t url_end(self, Py_ssize_t end, Py_ssize_t limit) noexcept:
        while end < limit and self.text[end] not in '<>"«»“”':
            end += 1
        while self.text[end - 1] in ".,;:!?)]'":
            end -= 1
        return end

    cdef Py_ssize_t word_end(self, Py_ssize_t start) except -1:
        cdef Py_ssize_t end = start
        while True:
            while self.classes[end] & (ALNUM | MARK):
                end += 1
            if self.classes[end] & SPACE or not self.joins(end):
                break
            end += 1
        if self.text[end] == "." and self.is_abbreviation(start, end):
            return end + 1
        if end - start == 1 and self.classes[start] & LETTER:  # C++, F#
            if self.text[end] == "+" and self.text[end + 1] == "+":
                return end + 2
            return end + (self.text[end] == "#" and self.text[start] in "CFcf")
        return end

    cdef bint joins(self, Py_ssize_t i) except -1:
        """Whether the punctuation mark at `i` is inside a word or a number."""
        cdef uint8_t before = self.classes[i - 1], after = self.classes[i + 1]
        cdef Py_UCS4 mark = self.text[i]
        cdef Py_ssize_t end = i + 1
        if not after & ALNUM:
            return False
        if mark in "-‐‑_":
            return True
        if is_apostrophe(mark):
            return after & LETTER
        if mark == "&":
            return before & after & UPPER
        if before & after & DIGIT:
            return mark in ".,:"
        if mark != "." or after & UPPER and not before & UPPER:
            return False
        # "U.S", "config.sys" and "news.example.org", but not two sentences run together.
        while self.classes[end] & ALNUM or self.text[end] == "-":
            end += 1
        if self.text[end] == "." and self.classes[end + 1] & LETTER:
            return True
        return end - i <= 4 and not (
            self.repairs and self.text[end] != "/" and self.substring(i + 1, end).lower() in OPENERS
        )

    cdef bint is_abbreviation(self, Py_ssize_t start, Py_ssize_t end) except -1:
        if end - start == 1:
            return self.classes[start] & UPPER and self.text[start] not in "IЯ"
        if self.text[end - 2] == "." and self.text[start + 1] == ".":
            return self.classes[end - 1] & LETTER
        return end - start <= 4 and self.substring(start, end) in TITLES

    cdef int emit_word(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Emit a word, apart from its English clitic ("do n't") or elided article ("l' eau")."""
        cdef Py_ssize_t cut = end - 1
        while cut > start and not is_apostrophe(self.text[cut]):
            cut -= 1
        if cut > start:
            ending = self.substring(cut + 1, end).lower()
            if ending == "t" and self.text[cut - 1] in "nN":
                cut -= 1
            elif ending not in CLITICS:
                cut = cut + 1 if self.substring(start, cut).lower() in ELISIONS else start
        if cut > start:
            self.emit(start, cut)
        return self.emit(cut, end)

    cdef str substring(self, Py_ssize_t start, Py_ssize_t end):
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.text + start, end - start)

    cdef int emit(self, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef int32_t i, length = <int32_t>min(end - start, <Py_ssize_t>LONGEST_FORM)
        cdef const Py_UCS4* spelling = self.text + start
        cdef uint64_t index, code = 0
        cdef uint32_t bits = 0
        cdef Slot* slot
        for i in range(length):
            code = code << 7 ^ <uint32_t>spelling[i]
            bits |= <uint32_t>spelling[i]
        # Most tokens are short and ASCII. They fit in their hash, which saves comparing spellings.
        if bits < 128 and length <= 9:
            code = code * 0x9E3779B97F4A7C15ULL << 1 | 1
        else:
            for i in range(length):
                code = (code ^ <uint32_t>spelling[i]) * 0x9E3779B97F4A7C15ULL
            code &= ~1ULL
        index = code >> 32
        while True:
            slot = &self.slots[index & (self.n_slots - 1)]
            if slot.length == 0:
                self.out[0] = self.add(slot, code, start, length)
                break
            if slot.hash == code and slot.length == length and (code & 1 or not memcmp(
                self.spellings + slot.start, spelling, length * sizeof(Py_UCS4)
            )):
                self.out[0] = slot.number
                break
            index += 1
        self.out += 1
        return 0

    cdef int32_t add(self, Slot* slot, uint64_t code, Py_ssize_t start, int32_t length) except -1:
        cdef Py_ssize_t i
        form = normalize_form(self.substring(start, start + length))
        if self.unbreak is not None:
            for i in range(start + 1, start + length - 1):
                if self.text[i] in "-‐‑" and self.classes[i + 1] & (LETTER | UPPER) == LETTER:
                    form = self.unbreak(form)
                    break
        cdef int32_t number = self.numbers.setdefault(form, len(self.forms))
        if number == len(self.forms):
            self.forms.append(form)
        if self.spellings_size + length > self.spellings_capacity:
            self.spellings = <Py_UCS4*>resized(
                self.spellings, 2 * (self.spellings_size + LONGEST_FORM) * sizeof(Py_UCS4)
            )
            self.spellings_capacity = 2 * (self.spellings_size + LONGEST_FORM)
        memcpy(self.spellings + self.spellings_size, self.text + start, length * sizeof(Py_UCS4))
        slot[0] = Slot(self.spellings_size, length, number, code)
        self.spellings_size += length
        self.n_used += 1
        if 2 * self.n_used > self.n_slots:
            self.grow_slots()
        return number

    cdef int grow_slots(self) except -1:
        cdef int64_t old, n_slots = max(2 * self.n_slots, 512)
        cdef uint64_t index
        cdef Slot* slots = <Slot*>PyMem_Calloc(n_slots, sizeof(Slot))
        if slots == NULL:
            raise MemoryError()
        for old in range(self.n_slots):
            if self.slots[old].length:
                index = self.slots[old].hash >> 32
                while slots[index & (n_slots - 1)].length:
                    index += 1
                slots[index & (n_slots - 1)] = self.slots[old]
        PyMem_Free(self.slots)
        self.slots = slots
        self.n_slots = n_slots
        return 0
