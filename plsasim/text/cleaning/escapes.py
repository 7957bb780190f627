"""Decoding the escapes of programming languages, HTML and Excel, but not paths or LaTeX."""

import html
import re
from html.entities import html5

from plsasim.text.cleaning.dictionaries import is_listed, is_whole
from plsasim.text.cleaning.draft import Draft

_HEX = "[0-9A-Fa-f]"
_PREFIX = re.compile(r"""['"](?<=\b[bu].)""")  # of a Python literal
_WHOLE_LITERAL = re.compile(r"""\s*[bu](['"])(.*)\1\s*""", re.DOTALL)
_LITERAL = re.compile(r"""[bu](?<![^\s\[({,:=].)(?=(['"])(?:\\.|(?!\1)[^\\\n]){1,9999}\1(?!\w))""")
_ENTITY = re.compile(
    rf"&(?i:amp;)*(#\d{{1,7}}|#[xX]{_HEX}{{1,6}}|[A-Za-z]\w{{1,30}})(;?)"
    r"|(?: ?#(3[469]|14[5-8]|82[12]\d)|\b(quot));"  # a careless export has dropped the "&"
)
_NEED_NO_SEMICOLON = ("amp", "gt", "lt", "nbsp", "quot")
_EXCEL = re.compile(rf"_x(00{_HEX}{{2}})_")
_FROM_R = re.compile(rf"<U\+({_HEX}{{4,8}})>|<[c-f][0-9a-f]>(?:<[89ab][0-9a-f]>)+")

_BACKSLASH = re.compile(
    rf"""\\(?:
        (?P<path>(?<=\b[A-Za-z]:\\)(?!(?:r\\)?n(?![a-z]))(?![u]{_HEX}{{4}})\S*
            | (?<=[.%]\\)(?<![^\s.%"'(]\.\\)(?<!\.\.\.\\)(?<![^A-Z]%\\)[A-Za-z]+\S*)
        | \\{{0,3}}(?:
            (?P<units>u{_HEX}{{4}}(?:\\{{1,4}}u{_HEX}{{4}})*)
            | (?P<point>U000{_HEX}{{5}}|u\{{{_HEX}{{2,5}}\}})
            | (?P<bytes>x{_HEX}{{2}}(?:\\{{1,4}}x{_HEX}{{2}})*)
            | (?P<octal>3[0-6][0-7](?:\\{{1,4}}[23][0-7]{{2}})+)
            | (?P<mark>['"/])
            | (?P<space>[nrt])(?P<rest>[a-zа-яё]*)
            | (?P<other>[A-Za-z]{{2}})
        )
    )""",
    re.VERBOSE,
)
_SPACES = {"n": "\n", "r": "\r", "t": "\t"}
# Model-labelled: the commands that start as an escape does.
_LATEX = re.compile(
    r"n(?:u|e|eq|eg|ot|otin|abla|leq|geq|mid|ew(?:line|page|block|command)|o(?:indent|number|cite))"
    r"|t(?:o|op|t|au|anh?|heta|imes|ilde|iny|frac|riangle\w*|oday|ext\w*)"
    r"|r(?:m|ho|ef|angle|floor|ceil|ule|ight\w*)"
)
_ACCENT = re.compile(r"""(?:(?<=[^\W\d]{3}\\)'|(?<=[^\W\d]\\)")[aeiou]""")  # Poincar\'e


def repair(draft: Draft) -> None:
    suspect = " ".join(draft.text[start:end] for start, end in draft.signs["escapes"])
    if _PREFIX.search(suspect):
        whole = _WHOLE_LITERAL.fullmatch(draft.text)
        draft.update(whole[2] if whole else _LITERAL.sub("", draft.text))
    if "\\" in suspect:
        _decode_backslashes(draft, suspect)
    if "_x" in suspect:
        draft.substitute("escapes", _EXCEL, lambda escape: chr(int(escape[1], 16)))
    if "<" in suspect:
        draft.substitute("escapes", _FROM_R, _from_r)
    if "&" in suspect or ";" in suspect:
        draft.substitute("escapes", _ENTITY, _entity)


def decode_bytes(data: bytes) -> str:
    """UTF-8, or else Latin-1, which the repair of mojibake takes further."""
    text = data.decode("utf-8", "surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), text)


def decode_units(digits: str) -> str:
    """From UTF-16 in hexadecimal, whose pairs of surrogates make one character."""
    return bytes.fromhex(digits).decode("utf-16-be", "replace")


def _entity(match: re.Match[str]) -> str:
    if not (name := match[1]):
        return html.unescape(f"&#{match[3]};") if match[3] else '"'
    if name[0] == "#":
        return html.unescape(f"&{name};")
    found = html5.get(f"{name};") or html5.get(f"{name.lower()};")
    return found if found and (match[2] or name in _NEED_NO_SEMICOLON) else f"&{name}{match[2]}"


def _from_r(match: re.Match[str]) -> str:
    if match[1]:
        return html.unescape(f"&#x{match[1]};")
    return decode_bytes(bytes.fromhex(re.sub("[<>]", "", match[0])))


def _decode_backslashes(draft: Draft, suspect: str) -> None:
    r"""A doubtful case, such as "\none" or "\table", goes the way of the text's clear ones."""
    verdicts = {_is_escape(match) for match in _BACKSLASH.finditer(suspect)}

    def decode(match: re.Match[str]) -> str:
        if (is_escape := _is_escape(match)) is None:
            is_escape = False not in verdicts and (True in verdicts or match["space"] == "n")
        return _decoded(match) if is_escape else match[0]

    draft.substitute("escapes", _BACKSLASH, decode)


def _is_escape(match: re.Match[str]) -> bool | None:
    if match["mark"]:
        return not _ACCENT.match(match.string, match.start("mark"))
    if not match["space"]:
        return match["path"] is None and not match["other"]
    rest, word = match["rest"], match["space"] + match["rest"]
    if not rest or not rest.isascii():
        return True
    if _LATEX.fullmatch(word) or match.string.startswith("{", match.end()):
        return False
    if is_whole(rest) != is_whole(word):
        return is_whole(rest)
    return False if is_listed(word) and not is_listed(rest) else None


def _decoded(match: re.Match[str]) -> str:
    if match["space"]:
        return _SPACES[match["space"]] + match["rest"]
    if match["octal"]:
        return decode_bytes(bytes(int(byte, 8) for byte in re.findall(r"\d+", match[0])))
    if match["mark"]:
        return match["mark"]
    digits = re.sub(r"[\\uUx{}]", "", match[0])
    if match["point"]:
        return chr(int(digits, 16))
    return decode_units(digits) if match["units"] else decode_bytes(bytes.fromhex(digits))
