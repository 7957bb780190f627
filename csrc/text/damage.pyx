"""One quick pass that finds where a text may need repairs, so that clean text costs no more.

A sign is only a reason to look: the repair of that name in plsasim.text.cleaning decides.
"""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint16_t, uint32_t

include "characters.pxi"

cdef enum:
    UUENCODED, ESCAPES, TRANSPORT, MOJIBAKE, INVISIBLE, LOOK_ALIKES, APOSTROPHES, HYPHENS
    PLACEHOLDERS, SOCIAL, N_SIGNS

SIGNS = (
    "uuencoded", "escapes", "transport", "mojibake", "invisible", "look_alikes", "apostrophes",
    "hyphens", "placeholders", "social",
)

# A character's traits. A twin looks like a letter of the other script.
cdef enum:
    LATIN = 1
    LATIN_TWIN = 2
    CYRILLIC = 4
    CYRILLIC_TWIN = 8
    GREEK = 16
    WATCHED = 32
    KNOWN = 64
    CONTINUES = 128  # it is how a legacy encoding shows a later byte of a UTF-8 character
    ANY_LATIN = LATIN | LATIN_TWIN
    NOT_LATIN = CYRILLIC | CYRILLIC_TWIN | GREEK

LATIN_TWINS = "aceopxyABCEHKMOPTXYijsIJS"
CYRILLIC_TWINS = "асеорхуАВСЕНКМОРТХУіјѕІЈЅ"
ODD_APOSTROPHES = "`´‘‛′‵ʹʻʼʽʾˈˊ᾽᾿ꞌ＇՚"
# Besides controls, those that Unicode calls default-ignorable and a word may hold.
UNSEEN = "".join(
    chr(point)
    for first, last in [
        (0, 8), (0x0E, 0x1F), (0x7F, 0x7F), (0x34F, 0x34F), (0x61C, 0x61C), (0x115F, 0x1160),
        (0x17B4, 0x17B5), (0x180B, 0x180F), (0x200B, 0x200F), (0x202A, 0x202E), (0x2060, 0x206F),
        (0x3164, 0x3164), (0xFE00, 0xFE0F), (0xFEFF, 0xFEFF), (0xFFA0, 0xFFA0), (0xFFF9, 0xFFFC),
        (0xFFFE, 0xFFFF), (0xE0000, 0xE007F),
    ]
    for point in range(first, last + 1)
)
cdef str CONTINUATIONS = (
    "".join(map(chr, range(0x80, 0xC0))) + "€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ\ufffd"  # Western
    "ЂЃѓЉЊЌЋЏђљњќћџЎўЈҐЁЄЇІіґё№єјЅѕї" "ŚŤŹśťźˇ˘ŁĄŞŻ˛łąşĽ˝ľż"  # cp1251, cp1250
)
cdef str ALSO_WATCHED = "\n\\&_<[{=%@＠#T:/'\"’?;-‐‑¬√├Γ"

cdef uint8_t[0x110000] TRAITS
cdef uint8_t[64] IS_EVENT  # by the traits of two neighbours, of which only the second is WATCHED
IS_EVENT[:] = [bool(both & WATCHED or both & ANY_LATIN and both & NOT_LATIN) for both in range(64)]


cdef uint8_t describe(Py_UCS4 character) except 0:
    cdef uint8_t traits = KNOWN
    cdef uint32_t point = character
    if class_of(character) & LETTER:
        if point < 0x250:
            traits |= LATIN_TWIN if character in <str>LATIN_TWINS else LATIN
        elif 0x370 <= point < 0x400:
            traits |= GREEK
        elif 0x400 <= point < 0x530:
            traits |= CYRILLIC_TWIN if character in <str>CYRILLIC_TWINS else CYRILLIC
    if character in CONTINUATIONS:
        traits |= CONTINUES | WATCHED
    if 0xC0 <= point <= 0xFF or character in ALSO_WATCHED + ODD_APOSTROPHES + UNSEEN:
        traits |= WATCHED
    TRAITS[point] = traits
    return traits


cdef inline uint8_t traits_of(Py_UCS4 character) except 0:
    return TRAITS[<uint32_t>character] or describe(character)


ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t


cdef class Scan:
    cdef void* data
    cdef int kind
    cdef Py_ssize_t length
    cdef dict found
    cdef Py_ssize_t[N_SIGNS] noted  # the end of the last chunk with each sign

    cdef inline Py_UCS4 at(self, Py_ssize_t i) noexcept:
        return PyUnicode_READ(self.kind, self.data, i) if 0 <= i < self.length else 32

    cdef inline uint8_t bits(self, Py_ssize_t i) except 0:
        return class_of(self.at(i))

    cdef inline bint is_lower(self, Py_ssize_t i) except -1:
        return self.bits(i) & (LETTER | UPPER) == LETTER

    cdef inline bint is_hex(self, Py_ssize_t i) noexcept:
        return self.at(i) in "0123456789ABCDEFabcdef"

    cdef inline bint continues(self, Py_ssize_t i) except -1:
        return traits_of(self.at(i)) & CONTINUES != 0

    cdef inline bint is_gap(self, Py_ssize_t i) noexcept:
        return self.at(i) in " \t\r\n\xa0"

    cdef int read(self, const Unit* text) except -1:
        cdef Py_ssize_t i, length = self.length
        cdef uint8_t traits, script = 0, seen = 0
        for i in range(length):
            traits = traits_of(text[i])
            if IS_EVENT[(traits | script) & 63]:
                if IS_EVENT[(traits | script) & 31]:
                    self.note(LOOK_ALIKES, i)
                # The middle of a ruled line is no sign.
                if traits & WATCHED and not (
                    text[i] < 128 and 0 < i < length - 1 and text[i - 1] == text[i] == text[i + 1]
                ):
                    self.look(i, text[i])
            script = traits & 31
            seen |= traits
        # Twins and no other letter of their script: whole words may be in the wrong one.
        if seen & (LATIN | CYRILLIC | CYRILLIC_TWIN) == LATIN | CYRILLIC_TWIN:
            script = CYRILLIC_TWIN
        elif seen & (CYRILLIC | LATIN | LATIN_TWIN) == CYRILLIC | LATIN_TWIN:
            script = LATIN_TWIN
        else:
            return 0
        if self.found:
            self.found.pop(SIGNS[LOOK_ALIKES], None)
        self.noted[LOOK_ALIKES] = 0
        for i in range(length):
            if traits_of(text[i]) & (script | GREEK):
                self.note(LOOK_ALIKES, i)
        return 0

    cdef int look(self, Py_ssize_t i, Py_UCS4 character) except -1:
        cdef Py_UCS4 before = self.at(i - 1), after = self.at(i + 1)
        cdef uint8_t left = class_of(before), right = class_of(after)
        if character in "-‐‑\xad¬":
            if left & LETTER and (self.is_gap(i + 1) or character == "¬"):
                self.note(HYPHENS, i)
        elif character == "\n":
            if after == "M" and not (self.is_lower(i + 2) or self.is_lower(i + 3)):
                self.note(UUENCODED, i + 1)
        elif character in "'\"’":
            if before in "bu" and not self.bits(i - 2) & ALNUM:
                self.note(ESCAPES, i)
            if after == character and left & LETTER and self.bits(i + 2) & LETTER or (
                before == "n" and after == " " and self.at(i + 2) == "t"
                or before == " " and self.at(i - 2) == "n" and after in "t "
            ):
                self.note(APOSTROPHES, i)
        elif character in "?;":
            if left & right & LETTER:
                self.note(APOSTROPHES, i)
            if character == ";" and before == "t" and self.at(i - 3) == "u":
                self.note(ESCAPES, i)  # "quot;" has lost its "&"
        elif character == "\\":
            if right & ALNUM or after in "'\"" or after == "/" and self.bits(i + 2) & ALNUM:
                self.note(ESCAPES, i)
        elif character == "&":
            if after == "#" or right & self.bits(i + 2) & LETTER:
                self.note(ESCAPES, i)
        elif character == "_":
            if after == "x" and self.is_hex(i + 2):
                self.note(ESCAPES, i)
        elif character in "<[{":
            if character == "<" and (
                self.at(i + 2) == "+" or self.is_hex(i + 1) and self.at(i + 3) == ">"
            ):
                self.note(ESCAPES, i)
            elif right & LETTER or character != "<" and after in "/{":
                self.note_bracketed(i)
        elif character in "=%":
            if self.is_hex(i + 1) and self.is_hex(i + 2) or after in "?u" or (
                left & ALNUM and right & NEWLINE and character == "="
            ):
                self.note(TRANSPORT, i)
        elif character in "@＠#":
            if character == "#" and after in "138" and self.bits(i + 2) & DIGIT:
                self.note(ESCAPES, i - 2 if i > 1 else 0)  # "it #39;s" has too
            if right & ALNUM and not left & ALNUM:
                self.note(SOCIAL, i)
        elif character == "T":
            if before == "R" and not (self.bits(i - 2) | right) & ALNUM and (
                i == 1 or self.is_gap(i + 1) and self.at(i + 2) in "itp" or self.at(i - 3) in "esz"
            ):
                self.note(SOCIAL, i)
        elif character == ":":
            if left & SPACE and self.is_lower(i + 1):
                self.note(PLACEHOLDERS, i)
        elif character == "/":
            if before == "X" and after in "X12":
                self.note(PLACEHOLDERS, i)
            elif before == "u" and not self.bits(i - 2) & ALNUM:
                self.note(SOCIAL, i)
        elif character in <str>ODD_APOSTROPHES or character in "íâÕ¹\ufffd" and after in "stmdrvl":
            if left & ALNUM and right & LETTER:
                self.note(APOSTROPHES, i)
        elif not traits_of(character) & CONTINUES and character in <str>UNSEEN:
            if character != "\ufe0f" or left & LETTER:  # it mostly follows an emoji
                self.note(INVISIBLE, i)
        if character > 127 and self.is_mojibake(i, before, character, after):
            self.note(MOJIBAKE, i)
        return 0

    cdef int note_bracketed(self, Py_ssize_t start) except -1:
        cdef Py_ssize_t i, end = start + 1
        cdef bint is_tag = self.at(start) == "<"  # one word, which goes as markup
        while end < self.length and self.at(end) not in "<>[]{}\n":
            is_tag &= self.bits(end) & ALNUM != 0
            end += 1
        if self.at(end) in ">]}" and not is_tag or self.at(start) == self.at(end) == "{":
            for i in range(start, end + 1):
                self.note(PLACEHOLDERS, i)
        return 0

    cdef bint is_mojibake(
        self, Py_ssize_t i, Py_UCS4 before, Py_UCS4 character, Py_UCS4 after
    ) except -1:
        """Whether this is how UTF-8 looks in a legacy encoding, or Cyrillic in a Western one."""
        if self.continues(i):
            if character < 0xA0 and character != 0x85 or before in "ÂÃÄÅÎÏÐÑØÙ×ĂĹĐ":
                return True
            if "à" <= before <= "ð" and (character == "€" or self.continues(i + 1)):
                return character not in "…\xa0»" or after not in "…\xa0»"
            if before in "РС" and after in "РС" and self.continues(i + 2):
                return True
            if before in "ВГ" and character not in "»”’…\xa0ЁёІіЇїЄє":
                return True
            if before == "в" and character in "Ђ„" or before == "р" and character == "џ":
                return True
        if character in "ÂÃ" and (self.is_lower(i - 1) or character == "Â" and self.is_gap(i + 1)):
            return True
        if character in "√├" and after > 127 or character == "¬" and after == "†":
            return True
        if character == "‚" and after == "Ä" or character == "Γ" and after == "Ç":
            return True
        return (
            "À" <= before <= "ÿ" and "À" <= character <= "ÿ" and "À" <= after <= "ÿ"
            and "À" <= self.at(i + 2) <= "ÿ"
        )

    cdef int note(self, int sign, Py_ssize_t i) except -1:
        """Add a span from the start of the chunk at `i` to the end of the next chunk."""
        cdef Py_ssize_t start = i, end = i + 1
        cdef list spans
        if i < self.noted[sign]:
            return 0
        while start > self.noted[sign] and not self.is_gap(start - 1):
            start -= 1
        if sign == SOCIAL or sign == APOSTROPHES:  # "via @ann" and "don ' t" start a chunk sooner
            while start > self.noted[sign] and self.is_gap(start - 1):
                start -= 1
            while start > self.noted[sign] and not self.is_gap(start - 1):
                start -= 1
        while not self.is_gap(end):
            end += 1
        self.noted[sign] = end
        while end < self.length and self.is_gap(end):
            end += 1
        while not self.is_gap(end):
            end += 1
        if self.found is None:
            self.found = {}
        spans = self.found.setdefault(SIGNS[sign], [])
        if spans and start <= spans[len(spans) - 1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
        return 0


def find_signs(str text not None):
    """For each sign in the text, the spans around it, in order and apart. None if there is none."""
    cdef Scan scan = Scan.__new__(Scan)
    scan.data, scan.kind, scan.length = PyUnicode_DATA(text), PyUnicode_KIND(text), len(text)
    if scan.kind == 1:
        scan.read(<const uint8_t*>scan.data)
    elif scan.kind == 2:
        scan.read(<const uint16_t*>scan.data)
    else:
        scan.read(<const uint32_t*>scan.data)
    return scan.found
