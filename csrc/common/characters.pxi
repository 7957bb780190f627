# The classes of Unicode characters, looked up once each, when first met.

from libc.stdint cimport uint8_t

from unicodedata import category, name

cdef enum:
    SEEN = 1
    LETTER = 2
    UPPER = 4
    DIGIT = 8
    MARK = 16  # belongs to the character before it
    SPACE = 32
    NEWLINE = 64
    IDEOGRAPH = 128  # a word by itself, in a script that is written without spaces
    ALNUM = LETTER | DIGIT

cdef uint8_t[0x110000] CLASSES


cdef uint8_t classify(Py_UCS4 character) except 0:
    cdef str kind = category(character)
    cdef uint8_t bits = SEEN
    if character in "\n\r\x0b\x0c\x85\u2028\u2029":
        bits |= SPACE | NEWLINE
    elif kind in ("Zs", "Cc", "Cs") or character == "\u200b":
        bits |= SPACE
    elif kind[0] == "M" or kind == "Cf":
        bits |= MARK
    elif kind == "Nd":
        bits |= DIGIT
    elif kind[0] == "L" and name(character, "").startswith("CJK"):
        bits |= IDEOGRAPH
    elif kind[0] == "L":
        bits |= LETTER | (UPPER if kind in ("Lu", "Lt") else 0)
    CLASSES[<unsigned int>character] = bits
    return bits


cdef inline uint8_t class_of(Py_UCS4 character) except 0:
    return CLASSES[<unsigned int>character] or classify(character)
