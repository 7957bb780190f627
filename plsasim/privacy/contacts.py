"""How people write contact and card details, apart from long numbers.

The patterns are verbose and ignore case. They allow the spaces that text gains when it is rebuilt
from tokens, as in "ann. smith". Repeats are bounded, which keeps the time linear in the text.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from plsasim.privacy.names import is_ordinary
from plsasim.privacy.words import is_stop_word, may_be_predicate

# Where no "@" or "://" vouches for a host, its ending must. None of these is a common word.
_ENDING = r"(?:com|org|net|edu|gov|mil|info|biz|io|co|uk|ru|su|ua|kz|de|fr|ca|au|nl|рф|ру|ком)\b"
_DOT = r"(?:dot|точка)"
_HIDDEN_DOT = rf"(?:\s?[\[({{<]\s?(?:{_DOT}|\.)\s?[\])}}>]\s?|\s{_DOT}\s)"
_BRACKETED_AT = r"\s?[\[({<]\s?(?:at|собака|@)\s?[\])}>]\s?"
_LABEL = r"\w[\w-]{0,62}"
_HOST = rf"""(?:{_LABEL}(?:\.|\s?\.\s|{_HIDDEN_DOT})){{0,3}}{_LABEL}
    (?:(?:\.|{_HIDDEN_DOT})[^\W\d_]{{2,12}}\b|\s?\.\s?{_ENDING})(?:\.[a-z]{{2}}\b)?"""
_MAIL = rf"""(?<![\w+-])\w[\w%+'’!-]{{0,255}}(?:(?:\.|{_HIDDEN_DOT})[\w%+'’-]{{1,64}}){{0,6}}
    [@＠](?![\d.]+\b(?![\w-])){_LABEL}(?:(?:[.@]|{_HIDDEN_DOT}|\.\s(?={_ENDING})){_LABEL}){{0,6}}"""
_MAILBOX = rf"""(?<![\w+-])\w[\w%+'’-]{{0,63}}
    (?:(?:\.|\.\s(?=(?-i:[a-zа-я]))|\s\+\s|{_HIDDEN_DOT})[\w%+'’-]{{1,64}}){{0,3}}"""
_HIDDEN_MAIL = rf"""{_MAILBOX}(?:
    (?:{_BRACKETED_AT}|\sсобака\s|\s?[@＠]\s|%\s?40){_HOST}
    | \sat\s(?:{_LABEL}{_HIDDEN_DOT}){{1,4}}[a-z]{{2,6}}\b
    | \sat\s(?:gmail|yahoo|hotmail|outlook|icloud|aol|yandex|mail)\.\s?{_ENDING}
    | \s[@＠]{_LABEL}\.\s?{_ENDING}(?:\.[a-z]{{2}}\b)?
)"""
# The mailbox tells these from "look at example.com" and "ask @ann.lee".
_DOUBTFUL_MAIL = rf"(?P<doubt>{_MAILBOX})\s(?:at\s(?!www\.|ftp\.)|[@＠]){_HOST}(?!/)"
_SENDER = r"""\b(?P<doubt>(?-i:[A-ZА-ЯЁ][\w'’-]{1,30}(?:\s[A-ZА-ЯЁ][\w'’.-]{0,30}){1,2}))
    (?="?\s?<\s?[\w.'+-]{1,64}\s?@)"""
_PATH = r"[^\s<>\"«»“”]*[^\s<>\"«»“”.,;:!?)\]']"
_LINK = rf"""(?<![\w.-])(?:
    [a-z]{{2,10}}://{_PATH}
    | (?:{_LABEL}\.){{1,5}}(?-i:{_ENDING}|me|ly|gg|tv|be|app)/{_PATH}
)"""
_REST_OF_A_LOGIN = r"(?:(?:[.@-]|\.\s(?=(?-i:[a-z])))\w+){0,3}"
_HANDLE = rf"(?<!\w)(?:[@＠]|/?u/)(?=[^\W\d]|\d{{1,9}}[^\W\d]{{4}})\w+{_REST_OF_A_LOGIN}"
_PASSWORDS = "password|passcode|passphrase|pwd|пароль"
_LOGINS = "skype|telegram|instagram|twitter|discord|login|username|nickname|скайп|логин|ник"
_LOGIN = rf"""\b(?:{_LOGINS}|{_PASSWORDS}|user\s(?:name|id))(?:\s(?:id|name|handle))?
    (?:\s?[:=—-]\s?|\sis:?\s|(?<=skype)\s
      |\s(?=[a-z]{{1,30}}(?:\d|[_.]\w|\.\s[a-z]{{1,30}}\d)))["'“«]?
    (?P<detail>(?P<doubt>(?:live:\s?)?[a-z]\w*{_REST_OF_A_LOGIN}))"""
_SECRET = r"""["'“«]?(?P<detail>(?P<doubt>\w+)
    (?:[-.@&#$%*!^+]{1,4}\w+|\s?[@&#$%*^+]{1,4}\s?\w+){0,4})"""
_PASSWORD = rf"\b(?:{_PASSWORDS})(?:\sis)?\s?[:=]\s?{_SECRET}"
_PASSWORD_IN_WORDS = rf"\b(?:{_PASSWORDS})\sis\s{_SECRET}"

_BYTE = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_HEX = r"[\da-f]{1,4}"
_IP = rf"""(?<![\w.:])(?:
    (?<!version\s)(?<!версия\s){_BYTE}(?:\.{_BYTE}){{3}}(?!\.?\d)
    | {_HEX}(?::\s?{_HEX}){{7}}\b
    | (?:\d[\da-f]{{3}}|f[\da-f]\d\d)(?::\s?{_HEX}){{0,6}}\s?::\s?{_HEX}(?::\s?{_HEX}){{0,6}}\b
    | (?=[\d:\s]{{0,20}}[a-f])[\da-f]{{2}}(?:(?::\s?|-)[\da-f]{{2}}){{5}}\b
)"""
_CODE = r"""\b(?:
    (?=(?:[a-z -]{0,6}\d){10})[a-z]{2}\d\d[ -]?[a-z\d]{4}    # an IBAN
        (?:[ -]?(?=[a-z]{0,3}\d)[a-z\d]{4}){1,6}(?:[ -]?(?=[a-z]{0,2}\d)[a-z\d]{1,3})?
    | (?-i:[A-Z]{1,5}\d{6}[A-Z\d]{0,20}|[A-Z]{2}(?:\s\d\d){3}\s[A-D])   # a passport, say
    | (?:\d{4,6}[ -]?)?(?:x{4}[ -]?x{0,4}){1,3}\d{4}    # what is left of a card
)\b | (?:\b\d{4,6}[ \d-]{0,4})?(?:[*•]{2,12}[ -]?){1,3}\d{4}\b"""
# Short numbers, which only the words before them give away.
_AFTER_A_CUE = r"""\b(?:
    (?:cv[vc]2?|security\scode|pin(?:.code)?(?=\D{1,4}\d{4})|sort\scode|ext|zip\s?code|tel
      |(?:phone|card|account|passport)\s?(?:number|no|\#|:)|mrn
      |last\s?(?:4|four)(?:\sdigits|(?=\s?:))
      |(?:card|visa|mastercard|amex|карта)(?=\W{1,3}(?!19|20|\d000)\d{4}(?![\w/-]|[.,\s]\d))
      |(?:card|visa|mastercard|amex|account)\s(?:\w+\s)?end(?:s|ing)(?:\sin|\swith)?
      |пин(?:.код)?|доб|тел|телефон[у:]|(?:по)?звоните|паспорт|номер\s(?:карты|сч[её]та|телефона))
      (?=\D{1,12}\d(?:[ -]?\d){2})
    | (?:exp(?:iry|ires|iration)?(?:\sdate)?|valid\s(?:thru|until)|срок(?:\sдействия)?(?:\sдо)?)
      (?=\D{1,6}(?:[01]\d/(?:20)?\d\d|20\d\d-[01]\d)(?![-/\d]))
    | (?:dob|date\sof\sbirth|дата\sрождения)(?=\D{1,4}\d{1,4}[-./])
)(?:[\s.:\#№—-]|\b(?:is|are)\b){1,6}(?P<detail>\d+(?:[-/.]\d+|\s\d\d+)*)"""
_COORDINATES = r"(?<![\w.])-?\s?[1-9]\d?\.\d{4,15},\s?-?\s?\d{1,3}\.\d{4,15}\b"

_STREETS = "street|st|avenue|ave|road|rd|lane|ln|boulevard|blvd|terrace|parkway|pkwy|crescent"
# These are ordinary words too, so they need a capital, and no year in front.
_ALSO_STREETS = "Drive|Dr|Way|Court|Ct|Place|Pl|Close|Square|Circle|Highway|Gardens"
_UK_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]?\s\d[ABD-HJLNP-UW-Z]{2}(?<!GB|TB|HZ)\b"
_POSTCODE = rf"(?:{_UK_POSTCODE}|[A-Z]{{2}},?\s\d{{5}}(?:-\d{{4}})?\b)"
_ROOM = r"(?i:apt|apartment|flat|suite|unit)\.?\s\#?\d\w{0,4}"
_TOWN = r"\.?,?\s(?:[a-z]{2,20},?\s){0,3}"
_REST_OF_AN_ADDRESS = rf"(?:\.?,?\s{_ROOM})?(?i:{_TOWN}{_POSTCODE})?"
_STREET_ADDRESS = rf"""\b(?-i:
    (?:{_ROOM},?\s)?(?!(?:19|20)\d\d\s(?:\w+\s){{1,3}}(?:{_ALSO_STREETS})\b)
    (?<!\d,)\d{{1,5}}[A-Za-z]?,?\s(?![MGT][Bb]\b|Hard\s)
    (?:(?:[A-Z][\w']{{0,20}}|[NSEW]\.|\d{{1,3}}[a-z]{{2}})\s){{1,3}}
    (?:(?i:{_STREETS})|{_ALSO_STREETS})\b{_REST_OF_AN_ADDRESS}
    | (?i:p\.?\s?o\.?\sbox)\s\d+ | {_UK_POSTCODE} | (?!\w+\s\d(?:st|nd|rd|th))(?i:{_UK_POSTCODE})
)"""
# With no capitals to go by, "a 2 lane road" and "3 miles down the road" must be told apart.
_NO_STREET_NAME = r"""an?|the|this|that|my|of|on|in|to|at|by|for|from|and|or|per|more|other
    |km|kilomet\w+|miles?|met(?:er|re)s?|f[eo]+t|lanes?|min(?:ute)?s?|hours?|days?|years?
    |[mb]illion|[ap]m"""
_LOWER_CASE_ADDRESS = rf"""\b(?:{_ROOM},?\s)?(?<!\d[,.])(?!(?:19|20)\d\d\b)\d{{1,5}}[a-z]?\s
    (?:(?!(?:{_NO_STREET_NAME})\b)(?:[a-z][a-z']{{0,20}}|[nsew]\.|\d{{1,3}}[a-z]{{2}})\s){{1,2}}
    (?:{_STREETS}|(?:{_ALSO_STREETS})(?=\.?,?\s{_ROOM}|{_TOWN}{_UK_POSTCODE}))\b
    {_REST_OF_AN_ADDRESS}"""
_STREET_WORDS_RU = (
    "ул|улица|улице|улицу|улицы|пр-кт|пр-т|пр|просп|проспект|проспекта|проспекте|б-р|бул|бульвар"
    "|бульвара|бульваре|пер|переулок|переулка|переулке|проезд|проезда|проезде|наб|пл|ш|шоссе|мкр"
)
_STREETS_RU = rf"(?:{_STREET_WORDS_RU})\b\.?"
_NAME_RU = r"(?:\d\d?(?:-\w\w?)?\s)?(?-i:[А-ЯЁ])[\w.-]{1,30}"
_STREET_ADDRESS_RU = rf"""\b(?:\d{{6}},?\s(?:г\.?\s?)?{_NAME_RU},?\s)?
    (?:{_STREETS_RU}\s?{_NAME_RU}(?:\s{_NAME_RU})?|{_NAME_RU}(?<=ая|ий|ый|ое|ой|ом)\s{_STREETS_RU}
      | ул\b\.?\s?[а-яё-]{{3,30}} | {_STREETS_RU}\s?[а-яё-]{{3,30}}(?=,?\sд(?:ом)?\b))
    (?:,?\s?д(?:ом)?\.?\s?|,\s?|\s)\d{{1,3}}[а-я]?(?:[-/]\d{{1,3}})?\b
    (?:,?\s?(?:корп(?:ус)?|к|стр|кв(?:артира)?|оф(?:ис)?)\.?\s?\d{{1,4}}){{0,3}}
    | \b(?:{_NAME_RU},?\s)?(?:д(?:ом)?\.?\s?)?\d{{1,3}}[а-я]?,?\s?кв(?:артира)?\.?\s?\d{{1,3}}\b"""


class Kind(NamedTuple):
    mask: str
    hint: str  # a quick test that most text fails
    pattern: str  # a group "detail" narrows the match
    spares: Callable[[str], bool] | None = None  # a match, by its group "doubt"


def _is_ordinary(words: str) -> bool:
    words = re.sub("['’](?:s|re|m)$", "", words)
    return is_stop_word(words) or ("_" not in words and is_ordinary(words))


_HIDDEN_MAIL_HINT = r"[@＠]|% ?40|dot\b|DOT|собака|(?:at|AT) ?[\])}>]|at \w+\. ?[a-z]"
_PASSWORD_HINT = r"(?:ass|ASS)(?i:word|code|phrase)|wd\b|WD\b|ароль|АРОЛЬ"
KINDS = [
    Kind("[link]", r"/(?<=[\w:]/)", _LINK),
    Kind("[e-mail]", r"[@＠]", _MAIL),
    Kind("[e-mail]", _HIDDEN_MAIL_HINT, _HIDDEN_MAIL),
    Kind("[e-mail]", r"[@＠]|(?:at|AT) [\w-]+\.\w", _DOUBTFUL_MAIL, _is_ordinary),
    Kind("[name]", "<", _SENDER, _is_ordinary),
    Kind("[handle]", r"[@＠]|u/", _HANDLE),
    Kind("[handle]", r"[:=—-]|is\b|kype|[\d_.](?<=[a-z].)(?<!\.(?!\w))", _LOGIN, _is_ordinary),
    Kind("[handle]", _PASSWORD_HINT, _PASSWORD, is_stop_word),
    Kind("[handle]", _PASSWORD_HINT, _PASSWORD_IN_WORDS, may_be_predicate),
    Kind("[address]", r"\d[A-Za-z]?,?\s[A-Z\d]|\d(?<=[xX]\s\d)", _STREET_ADDRESS),
    Kind("[address]", r"\d[a-z]?\s[a-z\d]", _LOWER_CASE_ADDRESS),
    Kind("[address]", r"[а-я](?:\.?,? ?)\d", _STREET_ADDRESS_RU),
    Kind("[address]", r"\d\.\d{4}", _COORDINATES),
    Kind("[number]", r"\d\.\d+\.\d|:[^:]{0,5}:|-\w\w-\w\w-", _IP),
    Kind("[number]", r"\d(?:\d\d\d|\d \d\d)", _CODE),
    Kind("[number]", r"\d[-./ ]?\d[-./ ]?\d", _AFTER_A_CUE),
]
FLAGS = re.IGNORECASE | re.VERBOSE
# Every kind has one of these.
SIGN = re.compile(r"[\d@＠/_:=—\[({<]|\.\w|dot\b|DOT|собака|kype|\s(?:is|IS|-)\s")
REACH = 8  # tokens: a word with no sign in it is part of a detail only so near to a cue
_CUES = frozenset(
    f"{_LOGINS}|{_PASSWORDS}|{_STREETS}|{_ALSO_STREETS}|{_STREET_WORDS_RU}"
    "|user|u|com|info|dot|точка|собака|box|кв|квартира|xxxx".lower().split("|")
)
_CUE_SHAPE = re.compile(r"[@＠]|\w\.[^\W\d]{2}|^[A-Za-z]{1,2}\d\w?$")  # a host, an IBAN's start


def is_cue(form: str) -> bool:
    """For a token or a phrase."""
    if form.isalpha():
        return form.lower() in _CUES
    return bool(_CUE_SHAPE.search(form)) or not _CUES.isdisjoint(form.lower().rstrip(".").split())
