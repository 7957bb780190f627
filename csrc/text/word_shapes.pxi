# Telling words from numbers, addresses and encoded data by their look.

cdef enum:
    LONGEST_WORD = 60

DOMAINS = frozenset(
    "ai au biz by ca cc ch cn co com de edu eu fi fr gov info int io jp kz ly me mil net nl nz org "
    "ru se su tv ua uk рф".split()
)
_CODE = re.compile(
    r"\d{3}\([a-zA-Z]\)(?:\(\w+\))*|\d{1,3}-(?:[A-Z]{1,2}|ФК?З)|(?i:401k|403b|501c3)"
)


cdef bint is_host(str form) except -1:
    cdef list parts = form.split(".")
    if len(parts) > 2 and max(map(len, parts)) > 2:  # not "U.S.A."
        return True
    return len(parts) > 1 and parts[len(parts) - 1] in DOMAINS


cpdef bint is_word(str form) except -1:
    """Whether a form could be a term: no address, number, ordinal, hash or lone letter."""
    cdef Py_ssize_t letters = 0, digit_changes = 0, case_changes = 0, repeats = 0
    cdef Py_UCS4 character, previous = 0
    cdef uint8_t bits, before = 0
    cdef bint dotted = False
    if len(form) > LONGEST_WORD or not form:
        return False
    for character in form:
        bits = class_of(character)
        if bits & IDEOGRAPH:
            return True
        if not bits & (ALNUM | MARK) and character not in "-'._&+#":
            return False
        letters += (bits & LETTER) != 0
        digit_changes += (bits | before) & ALNUM == ALNUM
        case_changes += bits & UPPER != 0 and before & (LETTER | UPPER) == LETTER
        repeats = repeats + 1 if character == previous and bits & LETTER else 0
        if repeats == 3:
            return False
        dotted |= character == "."
        previous, before = character, bits
    if not letters or digit_changes > 3 or case_changes > 4 or len(form.rstrip(".")) < 2:
        return False
    if class_of(form[0]) & DIGIT:  # "3D" and "32-bit", but not "2nd", "10km" or "1980-х"
        return len(form) <= 3 and form.isupper() or letters > 2
    return not (dotted and is_host(form))


cpdef bint is_code(str form) except -1:
    """Whether a form names a law, a plan or a filing, as "401(k)", "10-K" and "44-ФЗ" do."""
    return len(form) > 2 and "1" <= form[0] <= "9" and _CODE.fullmatch(form) is not None
