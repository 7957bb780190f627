"""Recognising the columns that identify people. The lists of words are model-labelled."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

from plsasim.io.values import as_text
from plsasim.privacy.digits import FULL_PHONE
from plsasim.privacy.masking import find_details
from plsasim.privacy.names import count_names, is_name, is_ordinary

PERSONAL_VALUES = 0.4  # the share of distinct values that gives a column away
LONG_NUMBERS = 0.9  # the same where all are numbers, for amounts are sometimes long too
SAMPLE = 40


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


_PEOPLE = """
    customer cust client user usr (co)?authors? agent assignees? assigned owner sender recipients?
    receiver employee staff patient respondent reviewer speaker member contact caller manager
    operator reporter requeste?[eo]r submitter student teacher person participant interviewe[er]
    buyer seller guest passenger driver doctor physician nurse applicant candidate subscriber
    visitor creator commenter poster writer editor rep technician engineer supervisor salesperson
    (card|account|policy)?holder payee payer beneficiary donor tenant complainant consumer shopper
    worker advis[eo]r consultant moderator responder approver handler courier byline who your
    from to cc bcc by account acct card
    (клиент|автор|агент|оператор|менеджер|сотрудник|пациент|респондент|абонент|заказчик)[аы]?
    (участник|студент|контакт|врач|курьер|специалист|собеседник|адресат|аккаунт|работник)[аи]?
    (пользова|исполни|отправи|получа|покупа|заяви|води|руководи|созда|держа)тел[ьяи]
    владел[еь]ца? ответственн(ый|ого) лицо кого кому кто кем ваше?
"""
_DETAILS = """
    e?mails? (tele|cell)?phones? tel mobile fax msisdn whatsapp telegram skype twitter instagram
    facebook linkedin addr(ess)? street ip(v[46])? login nick handle profile signature avatar
    zip postal (zip|post|postal)code lat(itude)? lon(gitude)? lng latlo?ng? geo gps
    coord(inate)?s? geolocation ssn nino passport iban cvv password fio uid
    (first|last|full|sur|fore|given|family|middle|maiden|nick|screen|real|display|[fl])name
    почт[аы] е?мейл имейл телефона? тел мобильный адреса? улица индекс логин ник(нейм)? профиль
    карт[аы] координаты широта долгота снилс инн паспорта? пароль фио фамилия отчество
"""
# Words that add nothing to the one before: "customer" + "id", "phone" + "home".
_FILLERS = """
    names? id uuid guid key badge hash ref number num no nr code line url link info details? digits
    first last full given family middle maiden screen display real legal preferred
    home work primary secondary имя номера? ид идентификатор код данные ссылка
"""
_FILLER = _any_of(_FILLERS + r" \d+")
_HEAD = _any_of(_PEOPLE + _DETAILS)
_RUN_TOGETHER = re.compile(rf"(?:{_HEAD.pattern})(?:name|id|number|no|e?mail|phone|addr(ess)?)")
_ANYWHERE = re.compile(
    r"birth|\bdob\b|\bborn\b|рождени|зовут|\bф и о\b|social security|credit card|post code"
    r"|\b(card|licen[cs]e|tax|national|insurance|device|policy|plate) (id|n[ou]|last)"
    r"|\bномер (карт|счет|полис)|\b(your|ваш\w*) (full |first |last )?(name|имя|e ?mail|phone)"
)
_RUSSIAN_ADJECTIVE = re.compile(r"\w+(?:[ыи]й|ая|ое|ые|ого|ой)")
_WORD = re.compile(r"[A-ZА-ЯЁ]+(?![a-zа-яё])|[A-ZА-ЯЁ]?[a-zа-яё]+|\d+")
_ANSWER = _any_of("true false yes no y n да нет [01](.0)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
# Headers of what may well be an everyday word, and still be somebody's own.
_ANY_WORD = re.compile(r"name|login|nick|handle|password|street|имя|фамили|логин|\bник|пароль|улиц")
_PERSON = _any_of(_PEOPLE)
_PERSONS_CODE = re.compile(r"[A-Z]{0,3}-?(?!(?:19|20)\d\d$)\d{4,}(?<!000)")
# The forms of an id that no phone or card has: a hash or UUID, or a serial number, perhaps dated.
_SERIAL = re.compile(
    r"""(?<![^\W_])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-f]*\d+[a-f])[\da-f]{8,})
      (?![^\W_])
    | (?<![\d+])(?<!\d[\W_])(?<!\d\W\W)(?:(?:19|20)\d\d(?:-?[01]\d-?[0-3]\d)?[-/_])?\d{1,9}
      (?![\W_]{0,2}\d)""",
    re.IGNORECASE | re.VERBOSE,
)


def header_words(header: str) -> list[str]:
    """In lower case, however they were joined, and without a remark in brackets."""
    header = re.sub(r"(?<=\w)\s*\(.*\)", "", header)
    return [word.lower().replace("ё", "е") for word in _WORD.findall(header)]


def is_personal_header(header: str) -> bool:
    """It is the head noun that decides: "support agent" is a person, and "agent team" is not."""
    words = header_words(header)
    if _ANYWHERE.search(" ".join(words)):
        return True
    if not "".join(words).isascii():  # the head comes first: "тип клиента"
        words = [w for w in words if _HEAD.fullmatch(w) or not _RUSSIAN_ADJECTIVE.fullmatch(w)]
        words.reverse()
    elif "of" in words:
        words = words[words.index("of") + 1 :] + words[: words.index("of")]
    telling = [word for word in words if not _FILLER.fullmatch(word)]
    if not telling:
        return not {"name", "names", "имя"}.isdisjoint(words)
    return bool(_HEAD.fullmatch(telling[-1]) or _RUN_TOGETHER.fullmatch(telling[-1]))


def identifies_people(header: str, values: Sequence[Any], *, is_id: bool = False) -> bool:
    """By its header or by a sample of its distinct values. A document's id may be a number."""
    keys: list[str] = []
    texts = [text for value in _distinct(values) for text in _leaves(value, keys)]
    texts = list(dict.fromkeys(texts))[: 4 * SAMPLE]
    if all(_ANSWER.fullmatch(text.lower()) for text in texts):  # "has_email", "verified_user"
        return False
    if any(is_personal_header(h) and not _are_kinds(h, texts) for h in {header, *keys}):
        return True
    enough, cue = PERSONAL_VALUES * len(texts), " ".join(header_words(header))
    texts = [text.removesuffix(".0") for text in texts]
    if _are_codes_of_people(cue, texts) or sum(_is_cued(cue, text) for text in texts) >= enough:
        return True
    details = [text for text in texts if _has_details(text, is_id)]
    if all(map(_NUMBER.fullmatch, texts)):
        # Amounts that run to the length of a phone number are more often a little shorter.
        lengths = [len(text) for text in details if text.isdecimal()]
        n_phones = sum(length >= FULL_PHONE for length in lengths)
        return len(details) >= LONG_NUMBERS * len(texts) or 2 * n_phones > len(lengths)
    return len(details) + count_names([text for text in texts if text not in details]) >= enough


def without_serials(text: str) -> str:
    """An id, with blanks for the parts that would be masked though they are only its number."""
    return _SERIAL.sub(lambda serial: "~" * len(serial[0]), text)


def texts_in(value: Any) -> list[str]:
    """A value as text; for a list or a record, each value inside it."""
    return list(_leaves(value, []))


def _are_kinds(header: str, texts: list[str]) -> bool:
    """Whether the values belie their header, as "phone", "app" and "chat" do "contact"."""
    if len(texts) >= SAMPLE or _ANY_WORD.search(" ".join(header_words(header))):
        return False
    odd = [text for text in texts if not is_ordinary(text)]
    may_be_person = (not (t.isalpha() and t.islower()) or is_name(t) for t in odd)
    return len(odd) < PERSONAL_VALUES * len(texts) and not any(may_be_person)


def _are_codes_of_people(header: str, texts: list[str]) -> bool:
    """As under "patient_nhs": the header tells whose they are, and quantities vary in length."""
    are_codes = all(map(_PERSONS_CODE.fullmatch, texts)) and len(set(map(len, texts))) == 1
    return are_codes and any(map(_PERSON.fullmatch, header.split()))


def _is_cued(header: str, text: str) -> bool:
    """Whether the header gives a value away as it would in running text: "expiry: 12/27"."""
    return bool(find_details(f"{header}: {text}")) and not find_details(text)


def _has_details(text: str, is_id: bool = False) -> bool:
    label = re.fullmatch(r"([^\W\d_]{3,})[\s_#-]*\d+", text)
    if label and is_personal_header(label[1]):
        return True  # "user_17"
    return bool(find_details(without_serials(text) if is_id else text))


def _distinct(values: Sequence[Any]) -> list[Any]:
    try:
        distinct = list(dict.fromkeys(values))
    except TypeError:  # lists or records
        distinct = list(filter(None, values))
    # Not at even steps, which may fall in with a pattern in the rows.
    return random.Random(0).sample(distinct, min(len(distinct), 2 * SAMPLE))


def _leaves(value: Any, keys: list[str]) -> Iterator[str]:
    if isinstance(value, dict):
        keys += map(str, value)
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value[:SAMPLE]:
            yield from _leaves(item, keys)
    elif text := as_text(value).strip():
        yield text
