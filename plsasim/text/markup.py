"""Removing HTML, while leaving alone the < and & of ordinary prose."""

import html
import re

# Every repetition is bounded or stops at the next "<", which keeps the time linear.
_TAG = re.compile(
    r"<(?:/?([A-Za-z][\w:-]{0,30})(?:\s*/?|\s[^<>=]{1,80}=[^<>]*)|[!?](?!--)[^<>]{1,500})>"
)
_HIDDEN_START = re.compile(r"<(!--|(?:script|style)(?=[\s>]))", re.IGNORECASE)
_HIDDEN_END = {
    "!--": re.compile("-->"),
    "script": re.compile("</script ?>", re.IGNORECASE),
    "style": re.compile("</style ?>", re.IGNORECASE),
}
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_INLINE = {"a", "abbr", "b", "code", "em", "font", "i", "mark", "small", "span", "strong", "u"}


def strip_markup(text: str) -> str:
    if "&" in text:  # first, because exports often hold HTML that is escaped once more
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if "<" in text:
        text = _TAG.sub(_gap, _without_hidden(text))
    return text


def _gap(tag: re.Match[str]) -> str:
    return " " if (tag[1] or "").lower() in _INLINE else "\n\n"


def _without_hidden(text: str) -> str:
    """Drop comments, scripts and styles. One that never ends may be prose, so it stays."""
    parts, position = [], 0
    while start := _HIDDEN_START.search(text, position):
        end = _HIDDEN_END.get(start[1].lower())
        if not (end and (found := end.search(text, start.end()))):
            break
        parts.append(text[position : start.start()])
        position = found.end()
    return " ".join([*parts, text[position:]])
