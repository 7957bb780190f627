"""Removing HTML, scripts and uuencoded files, while leaving alone the < and & of ordinary prose."""

import html
import re

# Every repetition is bounded or stops at the next "<", which keeps the time linear.
_TAG = re.compile(
    r"<(?:/?([A-Za-z][\w:-]{0,30})"
    r'(?:\s*/?|(\s[^<>=]{1,80}=(?:[^<>"]*(?:"[^<"]*"[^<>"]*)*|[^<>]*)))'
    r"|(?i:audio|button|details|div|hr|html|iframe|input|option|select|table|t[dhr]|video)"
    r"(?:\s[\w-]{2,30}){1,3} ?/?"  # attributes without values: <td nowrap>
    r"|[!?](?!--)[^<>]{1,500})>"
)
_PLAIN_WORDS = re.compile(r"(?:\s[^\W\d_]{1,30}){4}\s")
_UNSEEN_START = re.compile(r"<(?:!|wbr>|(?i:script|style))")
_HIDDEN_START = re.compile(r"<(!--|(?:script|style)(?=[\s>]))", re.IGNORECASE)
_HIDDEN_END = {
    "!--": re.compile("-->"),
    "script": re.compile("</script ?>", re.IGNORECASE),
    "style": re.compile("</style ?>", re.IGNORECASE),
}
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2}))")
_ESCAPED_BREAK = re.compile(r"\\(?:r\\)?n(?:(?:\\[rn])+|(?![a-z]))")  # but not "C:\new" or "\nu"
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}[mK]")
_WRAPPED_WORD = re.compile(r"-(?<=[a-zа-яё]{2}-)\r?\n(?=[a-zа-яё]{2})")
# Two whole lines make it certain. Mail programs may have trimmed or rewritten the rest.
_UUENCODED = re.compile(
    r"M[ -`]{60}\r?\nM[ -`]{60}\r?\n(?:M[ -`]{1,80}\r?\n)*(?:[!-L][ -`]{1,60}\r?\n`?\s*end\b)?"
)
_FUNCTION = re.compile(r"function ?\w{0,60} ?\([\w, ]{0,100}\) ?\{")
_INLINE = {"a", "abbr", "b", "code", "em", "font", "i", "mark", "small", "span", "strong", "u"}


def strip_markup(text: str) -> str:
    """All that the first edition of the rules does to a text."""
    text = _without_colours(without_uuencoded(text))
    if "\n" in text:
        text = _WRAPPED_WORD.sub("", text)
    if "&" in text:  # first, because exports often hold HTML that is escaped once more
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), text)
        text = _ESCAPED_BREAK.sub("\n\n", text)
    return _without_html(text)


def strip_tags(text: str) -> str:
    """For a text that has been repaired."""
    return _without_html(_without_colours(text))


def without_uuencoded(text: str) -> str:
    return _UUENCODED.sub("\n\n", text) if "\nM" in text else text


def _without_colours(text: str) -> str:
    return _TERMINAL_COLOUR.sub("", text) if "\x1b" in text else text


def _without_html(text: str) -> str:
    if "<" in text:
        if may_hide := _UNSEEN_START.search(text):  # few texts have any, and one search is quicker
            text = text.replace("<![CDATA[", " ").replace("<wbr>", "")
        text = text.replace("In article <", "<")  # how newsreaders introduce a message's id
        text = _TAG.sub(_gap, _without_hidden(text) if may_hide else text)
    if "{" in text and _FUNCTION.search(text):
        text = "\n\n".join(map(_without_script, text.split("\n\n")))
    return text


def _without_script(paragraph: str) -> str:
    """Scrapers often drop the <script> tags and keep the JavaScript between them."""
    if not _FUNCTION.search(paragraph):
        return paragraph
    return "\n".join(line for line in paragraph.split("\n") if not _is_code(line))


def _is_code(line: str) -> bool:
    marks = sum(map(line.count, "{}();="))
    return marks >= 2 and marks * 100 > len(line) and any(mark in line for mark in "{};")


def _gap(tag: re.Match[str]) -> str:
    attributes = tag[2] or ""
    if '"' not in attributes and "='" not in attributes and _PLAIN_WORDS.search(attributes):
        return tag[0]  # "if a<b and x=1, the rate is raised until c>d"
    return " " if (tag[1] or "").lower() in _INLINE else "\n\n"


def _without_hidden(text: str) -> str:
    """Drop comments, scripts and styles. One that never ends may be prose, so it stays."""
    parts, position, ends = [], 0, dict(_HIDDEN_END)
    for start in _HIDDEN_START.finditer(text):
        if start.start() < position or (kind := start[1].lower()) not in ends:
            continue
        if found := ends[kind].search(text, start.end()):
            parts.append(text[position : start.start()])
            position = found.end()
        else:
            del ends[kind]
    return " ".join([*parts, text[position:]])
