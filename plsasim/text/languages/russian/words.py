"""Model-labelled corrections to what the dictionary says of particular words."""

from plsasim.text.languages.russian.grammar import PREPOSITIONS

_MONTHS = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"

# Lemmas of a narrower kind than their tags show: (the tag's kind, the right kind, lemmas).
KINDS = [
    ("noun", "year", "год век столетие г гг"),
    ("noun", "month", _MONTHS),
    ("noun", "tense", "прошлое настоящее будущее"),
    ("verb", "auxiliary", "быть"),
    ("determiner", "pronoun", "который"),
    ("determiner", "numeral", "один"),
    ("determiner", "adjective", "другой иной самый сам остальной прочий данный"),
    ("that", "and", "и а но или либо да однако ни зато"),
    ("that", "adverb", "так"),
    *(("gent", cases, lemmas) for cases, lemmas in PREPOSITIONS.items()),
]

# Where the dictionary's lemma is not the word that people use.
LEMMAS = {
    "деньга": "деньги", "затрата": "затраты", "издержка": "издержки", "сливка": "сливки",
    "гг": "год", "тыс": "тысяча", "млн": "миллион", "млрд": "миллиард", "трлн": "триллион",
    "руб": "рубль", "долл": "доллар", "км": "километр", "мм": "миллиметр", "кг": "килограмм",
    "биткоина": "биткоин", "биткойна": "биткойн",
}  # fmt: skip

# Rare words that share forms with a common one, as "основный" does with "основной".
_RARE = """
больший бортовый воскресение временной выпалить главка грунтовой должный дослать занятой запасный
исковой корн лагер личной меньшой меря наслать оделить окружный основный отел отрезка парка парной
парок первоочередный переходной печение подводной подвижной покадить полок половый попалить
пропалить пустынь развитой риска рисковой родный роля снимка старшой текстовой троллей умести финна
ценовый честной языковый большое великое второе красное малое новое общее первое старое третье
"""
LEMMA_PRIORS = dict.fromkeys(_RARE.split(), 0.05) | {"данные": 5.0}

# Participles that have become adjectives: "бывший" is no longer about "быть".
_PARTICIPLES = """
бывший ведущий вооруженный встроенный вышестоящий данный движущий действующий добывающий
заинтересованный заслуженный квалифицированный крутящий минувший моющий населенный обрабатывающий
объединенный ограниченный окружающий определенный отравляющий охлаждающий повышенный подавляющий
пониженный правящий предстоящий просроченный прошедший развивающийся решающий руководящий
сжиженный следующий смешанный соединенный соответствующий уполномоченный управляющий
"""
_SHORT_ADJECTIVES = {
    "должен": "должен должна должно должны",
    "намерен": "намерен намерена намерено намерены",
}
_ENDINGS = {
    "ый": "ый ого ому ым ом ая ой ую ое ые ых ыми",
    "ий": "ий его ему им ем ая ей ую ее ие их ими",
}


def adjective_forms() -> dict[str, str]:
    """The lemma of each form of the adjectives that the dictionary files under another word."""
    lemmas = {form: lemma for lemma, forms in _SHORT_ADJECTIVES.items() for form in forms.split()}
    for lemma in _PARTICIPLES.split():
        base = lemma.removesuffix("ся")
        for ending in _ENDINGS[base[-2:]].split():
            lemmas[base[:-2] + ending + lemma[len(base) :]] = lemma
    return lemmas
