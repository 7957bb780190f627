"""Recognising the columns that identify people. The lists of words are model-labelled."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from plsasim.io.values import as_text
from plsasim.report.masking import find_details
from plsasim.report.names import is_name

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
    from to cc bcc by account acct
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
    координаты широта долгота снилс инн паспорта? пароль фио фамилия отчество
"""
# Words that add nothing to the one before: "customer" + "id", "phone" + "home".
_FILLERS = """
    names? id uuid guid key hash ref number num no nr code line url link info details? digits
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
    if any(map(is_personal_header, [header, *dict.fromkeys(keys)])):
        return True
    if all(map(_NUMBER.fullmatch, texts)):
        long = [text for text in texts if len(text.removesuffix(".0")) > 9 or not is_id]
        return sum(bool(find_details(text)) for text in long) >= LONG_NUMBERS * len(texts)
    return sum(_is_personal(text, is_id) for text in texts) >= PERSONAL_VALUES * len(texts)


def texts_in(value: Any) -> list[str]:
    """A value as text; for a list or a record, each value inside it."""
    return list(_leaves(value, []))


def _is_personal(text: str, is_id: bool) -> bool:
    label = re.fullmatch(r"([^\W\d_]{3,})[\s_#-]*\d+", text)
    if label and is_personal_header(label[1]):
        return True  # "user_17"
    is_code = is_id and re.fullmatch(r"(?=.*[a-zA-Z])[\w/.-]+", text)  # such as a hash
    return is_name(text) or bool(not is_code and find_details(text))


def _distinct(values: Sequence[Any]) -> list[Any]:
    try:
        distinct = list(dict.fromkeys(values))
    except TypeError:  # lists or records
        distinct = list(filter(None, values))
    return distinct[:: max(1, len(distinct) // SAMPLE)]


def _leaves(value: Any, keys: list[str]) -> Iterator[str]:
    if isinstance(value, dict):
        keys += map(str, value)
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value[:SAMPLE]:
            yield from _leaves(item, keys)
    elif text := as_text(value).strip():
        yield text
