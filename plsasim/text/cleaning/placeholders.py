"""Removing what stands in for something else: "[deleted]", ":thumbs_up:", "[/quote]"."""

import re

from plsasim.text.cleaning.draft import Draft

# The lists are model-labelled.
_WHAT = (
    "address|attachment|audio|card|city|company|date|e-?mail|emoji|file|gif|handle|image|img|link"
    "|location|media|name|number|person|phone|photo|pic|picture|sticker|time|url|user|username"
    "|video|адрес|видео|имя|ссылка|стикер|телефон|фио|фото"
)
_GONE = "deleted|omitted|redacted|removed|censored|удалено|удалены|скрыто"
_ASIDE = (
    "applause|citation needed|crosstalk|edit|inaudible|laughs|laughter|music|sic|snip"
    "|unintelligible|аплодисменты|музыка|неразборчиво|смех"
)
_BBCODE = "center|code|color|font|img|list|quote|size|spoiler|url"  # "[i]" is oftener an index
_BRACKETED = re.compile(
    rf"""[\[<{{](?!\w+>)(?:    # "<EMAIL>" goes as a tag does
        (?i:(?:(?:{_WHAT})[ _]){{0,2}}(?:{_WHAT})(?:[ _]?\d{{1,3}})? | {_ASIDE}
            | (?:\w{{1,20}}[ _]){{0,3}}(?:{_GONE})(?:[ _]\w{{1,20}}){{0,3}})[\]>}}]
        | (?<=\[)(?i:/?(?:{_BBCODE})(?:=[^\]\[\n]{{1,200}})?|(?:cid|image):[^\]\[\n]{{1,200}})\]
        | (?<=\{{)\{{\ ?[\w.]{{1,30}}(?:\ \w{{1,20}}){{0,3}}\ ?\}}\}}
    )""",
    re.VERBOSE,
)
_BARE = re.compile(
    r"(?<!\S):[a-z][a-z\d_+-]{1,40}:(?::[a-z][a-z\d_+-]{1,40}:){0,20}(?!\S)"
    r"|\bXX/(?:XX/)?(?:XX|\d\d){1,2}\b"
)


def repair(draft: Draft) -> None:
    def gap(match: re.Match[str]) -> str:
        return match[0] if match[0].strip("[]<>{}: ").lower() in draft.named else " … "

    draft.substitute("placeholders", _BRACKETED, gap)
    draft.substitute("placeholders", _BARE, gap)
