"""From what users call a language to its ISO 639-1 code."""

import re
import warnings

UNDETERMINED = "und"

_ISO_639_1 = """
aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv
dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie
ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv
mg mh mi mk ml mn mr ms mt my na nd ne ng nl no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro
ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw
ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""
CODES = frozenset([*_ISO_639_1.split(), UNDETERMINED])

NAMES = {
    "af": "afrikaans", "ar": "arabic", "az": "azerbaijani", "be": "belarusian", "bg": "bulgarian",
    "bn": "bengali", "bs": "bosnian", "ca": "catalan", "cs": "czech", "cy": "welsh",
    "da": "danish", "de": "german", "el": "greek", "en": "english", "eo": "esperanto",
    "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "gl": "galician", "he": "hebrew", "hi": "hindi",
    "hr": "croatian", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "is": "icelandic",
    "it": "italian", "ja": "japanese", "ka": "georgian", "kk": "kazakh", "ko": "korean",
    "ky": "kyrgyz", "la": "latin", "lt": "lithuanian", "lv": "latvian", "mk": "macedonian",
    "mn": "mongolian", "mr": "marathi", "ms": "malay", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sk": "slovak", "sl": "slovenian", "sq": "albanian", "sr": "serbian", "sv": "swedish",
    "sw": "swahili", "ta": "tamil", "te": "telugu", "th": "thai", "tl": "tagalog",
    "tr": "turkish", "tt": "tatar", "uk": "ukrainian", "ur": "urdu", "uz": "uzbek",
    "vi": "vietnamese", "zh": "chinese",
}  # fmt: skip

# ISO 639-2 and 639-3, for the languages above.
_THREE_LETTERS = """
af:afr ar:ara,arb az:aze be:bel bg:bul bn:ben bs:bos ca:cat cs:ces,cze cy:cym,wel da:dan de:deu,ger
el:ell,gre en:eng eo:epo es:spa et:est eu:eus,baq fa:fas,per,pes fi:fin fr:fra,fre ga:gle gl:glg
he:heb hi:hin hr:hrv hu:hun hy:hye,arm id:ind is:isl,ice it:ita ja:jpn ka:kat,geo kk:kaz ko:kor
ky:kir la:lat lt:lit lv:lav mk:mkd,mac mn:mon mr:mar ms:msa,may ne:nep nl:nld,dut no:nor,nob,nno
pl:pol pt:por ro:ron,rum ru:rus sk:slk,slo sl:slv sq:sqi,alb sr:srp sv:swe sw:swa ta:tam te:tel
th:tha tl:tgl,fil tr:tur tt:tat uk:ukr ur:urd uz:uzb vi:vie zh:zho,chi,cmn
"""
_ALIASES = {name: code for code, name in NAMES.items()} | {
    **{long: entry[:2] for entry in _THREE_LETTERS.split() for long in entry[3:].split(",")},
    "английский": "en", "русский": "ru", "deutsch": "de",
    "français": "fr", "español": "es", "farsi": "fa", "filipino": "tl", "nb": "no", "nn": "no",
    "other": UNDETERMINED, "neutral": UNDETERMINED,
}  # fmt: skip

# A language, then any script, region or encoding: "pt-BR", "zh-Hans-CN", "ru_RU.UTF-8".
_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_](?:[a-z]{2}|\d{3}))?(?:\.[\w-]+)?")


def known_code(name: str) -> str | None:
    """The code for a language's English name, code or locale; "und" for "other" or "neutral"."""
    key = name.strip().lower()
    if locale := _LOCALE.fullmatch(key):
        key = locale[1]
    code = _ALIASES.get(key, key)
    return code if code in CODES else None


def resolve_code(name: str) -> str:
    """`known_code`, of what a user gave. Any three letters may be a language's code."""
    if not isinstance(name, str):
        raise TypeError(f"language must be a string, such as 'en' or 'German', not {name!r}")
    if code := known_code(name):
        return code
    if not ((locale := _LOCALE.fullmatch(name.strip().lower())) and len(locale[1]) == 3):
        raise ValueError(
            f"unknown language {name!r}: give a code such as 'en', 'ru' or 'deu', "
            "a name such as 'German', or 'other'"
        )
    warnings.warn(f"there are no stop words or stems for the language {name!r}", stacklevel=2)
    return UNDETERMINED
