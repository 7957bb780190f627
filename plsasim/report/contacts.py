"""How people write contact and card details, apart from long numbers.

The patterns are verbose and ignore case. They allow the spaces that text gains when it is rebuilt
from tokens, as in "ann. smith". Repeats are bounded, which keeps the time linear in the text.
"""

import re

# Where no "@" or "://" vouches for a host, its ending must. None of these is a common word.
_ENDING = r"(?:com|org|net|edu|gov|mil|info|biz|io|co|uk|ru|su|ua|kz|de|fr|ca|au|nl|рф|ру|ком)\b"
_DOT = r"(?:dot|точка)"
_HIDDEN_DOT = rf"(?:\s?[\[({{<]\s?(?:{_DOT}|\.)\s?[\])}}>]\s?|\s{_DOT}\s)"
_HIDDEN_AT = r"(?:\s?[\[({<]\s?(?:at|собака|@)\s?[\])}>]\s?|\sсобака\s|\s[@＠]\s?|[@＠]\s)"
_LABEL = r"\w[\w-]{0,62}"
_HOST = rf"(?:{_LABEL}(?:\.|\s?\.\s|{_HIDDEN_DOT})){{1,4}}{_ENDING}(?:\.[a-z]{{2}}\b)?"
_MAIL = rf"""(?<![\w+-])\w[\w%+'!-]{{0,255}}(?:(?:\.|{_HIDDEN_DOT})[\w%+'-]{{1,64}}){{0,6}}
    [@＠](?![\d.]+\b(?![\w-])){_LABEL}(?:(?:[.@]|{_HIDDEN_DOT}|\.\s(?={_ENDING})){_LABEL}){{0,6}}"""
_HIDDEN_MAIL = rf"""(?<![\w+-])\w[\w%+'-]{{0,63}}
    (?:(?:\.|\.\s(?=(?-i:[a-zа-я]))|{_HIDDEN_DOT})[\w%+-]{{1,64}}){{0,3}}(?:
        {_HIDDEN_AT}{_HOST}
        | \sat\s(?:{_LABEL}{_HIDDEN_DOT}){{1,4}}[a-z]{{2,6}}\b
        | \sat\s(?:gmail|yahoo|hotmail|outlook|icloud|aol|yandex|mail)\.\s?{_ENDING}
    )"""
_PATH = r"[^\s<>\"«»“”]*[^\s<>\"«»“”.,;:!?)\]']"
_LINK = rf"""(?<![\w.-])(?:
    [a-z]{{2,10}}://{_PATH}
    | (?:{_LABEL}\.){{1,5}}(?-i:{_ENDING}|me|ly|gg|tv|be|app)/{_PATH}
)"""
_HANDLE = r"""(?<!\w)(?:[@＠]|/?u/)(?=[^\W\d]|\d{1,9}[^\W\d]{4})
    \w+(?:(?:[.@-]|\.\s(?=(?-i:[a-z])))\w+){0,3}"""
_LOGIN = r"""\b(?:skype|telegram|instagram|login|user\s?name|password|скайп|логин|пароль|ник)
    (?:\s?[:=—-]|\sis)?\s?\b(?P<detail>[a-z]{1,30}(?:\d|[_.]\w|\.\s[a-z]{1,30}\d)(?:[\w.#!$-]*\w)?)"""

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
      |(?:phone|card|account|passport)\s?(?:number|no|\#|:)|last\s(?:4|four)\sdigits
      |(?:card|visa|mastercard|amex|account)\s(?:\w+\s)?end(?:s|ing)(?:\sin|\swith)?
      |пин(?:.код)?|доб|тел|телефон[у:]|(?:по)?звоните|паспорт|номер\s(?:карты|сч[её]та|телефона))
      (?=\D{1,12}\d(?:[ -]?\d){2})
    | (?:exp(?:iry|ires|iration)?(?:\sdate)?|valid\s(?:thru|until)|срок(?:\sдействия)?(?:\sдо)?)
      (?=\D{1,6}[01]\d/(?:20)?\d\d(?![/\d]))
    | (?:dob|date\sof\sbirth|дата\sрождения)(?=\D{1,4}\d{1,4}[-./])
)(?:[\s.:\#№—-]|\b(?:is|are)\b){1,6}(?P<detail>\d+(?:[-/.]\d+|\s\d\d+)*)"""
_COORDINATES = r"(?<![\w.])-?\s?[1-9]\d?\.\d{4,15},\s?-?\s?\d{1,3}\.\d{4,15}\b"

_STREETS = "street|st|avenue|ave|road|rd|lane|ln|boulevard|blvd|terrace|parkway|pkwy|crescent"
# These are ordinary words too, so they need a capital, and no year in front.
_ALSO_STREETS = "Drive|Dr|Way|Court|Ct|Place|Pl|Close|Square|Circle|Highway|Gardens"
_UK_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]?\s\d[ABD-HJLNP-UW-Z]{2}(?<!GB|TB|HZ)\b"
_POSTCODE = rf"(?:{_UK_POSTCODE}|[A-Z]{{2}},?\s\d{{5}}(?:-\d{{4}})?\b)"
_ROOM = r"(?i:apt|apartment|flat|suite|unit)\.?\s\#?\d\w{0,4}"
_STREET_ADDRESS = rf"""\b(?-i:
    (?:{_ROOM},?\s)?(?!(?:19|20)\d\d\s(?:\w+\s){{1,3}}(?:{_ALSO_STREETS})\b)
    (?<!\d,)\d{{1,5}}[A-Za-z]?,?\s(?![MGT][Bb]\b|Hard\s)
    (?:(?:[A-Z][\w']{{0,20}}|[NSEW]\.|\d{{1,3}}[a-z]{{2}})\s){{1,3}}
    (?:(?i:{_STREETS})|{_ALSO_STREETS})\b(?:\.?,?\s{_ROOM})?
    (?:\.?,?\s(?:[A-Z][a-z]{{1,20}},?\s){{0,3}}{_POSTCODE})?
    | (?i:p\.?\s?o\.?\sbox)\s\d+ | {_UK_POSTCODE}
)"""
_STREETS_RU = (
    r"(?:[Уу]л|пр(?:-к?т)?|[Пп]росп|пер|б-р|бул|наб|пл|ш|мкр|шоссе|[Уу]лиц[аеуы]"
    r"|(?:[Пп]роспект|бульвар|проезд)[ае]?|переул(?:ок|к[ае]))\b\.?"
)
_NAME_RU = r"(?:\d\d?(?:-\w\w?)?\s)?(?-i:[А-ЯЁ])[\w.-]{1,30}"
_STREET_ADDRESS_RU = rf"""\b(?:\d{{6}},?\s(?:г\.?\s?)?{_NAME_RU},?\s)?
    (?:{_STREETS_RU}\s?{_NAME_RU}(?:\s{_NAME_RU})?|{_NAME_RU}(?<=ая|ий|ый|ое|ой|ом)\s{_STREETS_RU})
    (?:,?\s?д(?:ом)?\.?\s?|,\s?|\s)\d{{1,3}}[а-я]?(?:[-/]\d{{1,3}})?\b
    (?:,?\s?(?:корп(?:ус)?|к|стр|кв(?:артира)?|оф(?:ис)?)\.?\s?\d{{1,4}}){{0,3}}
    | \b(?:{_NAME_RU},?\s)?(?:д(?:ом)?\.?\s?)?\d{{1,3}}[а-я]?,?\s?кв(?:артира)?\.?\s?\d{{1,3}}\b"""

# A mask, a quick test that most text fails, and the pattern. A group "detail" narrows the match.
KINDS = [
    ("[link]", r"/(?<=[\w:]/)", _LINK),
    ("[e-mail]", r"[@＠]", _MAIL),
    ("[e-mail]", r"[@＠]|dot\b|DOT|собака|(?:at|AT) ?[\])}>]|at \w+\. ?[a-z]", _HIDDEN_MAIL),
    ("[handle]", r"[@＠]|u/", _HANDLE),
    ("[handle]", r"[\d_.](?<=[a-z].)(?<!\.(?!\w))", _LOGIN),
    ("[address]", r"\d[A-Za-z]?,?\s[A-Z\d]|\d(?<=[xX]\s\d)", _STREET_ADDRESS),
    ("[address]", r"[а-я](?:\.?,? ?)\d", _STREET_ADDRESS_RU),
    ("[address]", r"\d\.\d{4}", _COORDINATES),
    ("[number]", r"\d\.\d+\.\d|:[^:]{0,5}:|-\w\w-\w\w-", _IP),
    ("[number]", r"\d(?:\d\d\d|\d \d\d)", _CODE),
    ("[number]", r"\d[-./ ]?\d[-./ ]?\d", _AFTER_A_CUE),
]
FLAGS = re.IGNORECASE | re.VERBOSE
# Every kind has one of these.
SIGN = re.compile(r"[\d@＠/_]|\.\w|dot\b|DOT|собака|[\[({<]")
