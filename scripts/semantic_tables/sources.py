"""The broad text that the tables are trained on. plsasim/semantics/NOTICE credits each source."""

import gettext
import gzip
import html
import re
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

_MARKUP = re.compile(r"<[^<>]*>|\{\{[^{}]*\}\}|%\d*\$?[sd]|\$\w+\|?|https?://\S+|[{}\[\]|_*~^]")
_SENTENCE_END = re.compile(r"(?<=[.!?;…])\s+")


def _read(paths: Iterator[Path]) -> Iterator[str]:
    return (path.read_text("utf-8", "ignore") for path in sorted(paths))


def _found(pattern: str, texts: Iterator[str]) -> Iterator[str]:
    return (match for text in texts for match in re.findall(pattern, text, re.DOTALL))


def wordnet(folder: Path, language: str) -> Iterator[str]:
    for line in "".join(_read(folder.glob("debian/usr/share/wordnet/data.*"))).splitlines():
        record, _, gloss = line.partition(" | ")
        if gloss:
            yield f"{record.split()[4].partition('(')[0]}, " + gloss.replace('"', "")


def framenet(folder: Path, language: str) -> Iterator[str]:
    return _found("<text>(.*?)</text>", _read(folder.glob("corpora/framenet_v17/lu/*.xml")))


def masc(folder: Path, language: str) -> Iterator[str]:
    for text in _read(folder.glob("corpora/masc_tagged/*/*.txt")):
        yield re.sub(r"_\S+", "", text)


def speeches(folder: Path, language: str) -> Iterator[str]:
    yield from _read(folder.glob("corpora/state_union/*.txt"))
    yield from _read(folder.glob("corpora/europarl_raw/english/*.en"))


def foldoc(folder: Path, language: str) -> Iterator[str]:
    entries = gzip.decompress((folder / "debian/usr/share/dictd/foldoc.dict.dz").read_bytes())
    yield from entries.decode().split("\n\n")


def package_descriptions(folder: Path, language: str) -> Iterator[str]:
    listing = (folder / f"Translation-{language}").read_text("utf-8")
    for title, body in re.findall(rf"Description-{language}: (.*)((?:\n .*)*)", listing):
        yield title
        yield from body.split("\n .")[:2]


def fortunes(folder: Path, language: str) -> Iterator[str]:
    pattern = "debian/usr/share/games/fortunes/" + {"en": "*.u8", "ru": "ru/*.u8"}[language]
    for text in _read(folder.glob(pattern)):
        yield from re.sub(r"\n\s+-- .*", "", text).split("\n%\n")


def program_messages(folder: Path, language: str) -> Iterator[str]:
    """The Russian catalogues hold the English originals too."""
    for path in sorted([*folder.glob("debian/**/ru/**/*.mo"), *folder.glob("debian/**/*ru_RU.mo")]):
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)._catalog
        for english, russian in catalogue.items():
            if english and isinstance(english, str):
                yield russian if language == "ru" else re.split("[\x04^]", english)[-1]


def help_pages(folder: Path, language: str) -> Iterator[str]:
    gnome = folder.glob(f"debian/usr/share/help/{'C' if language == 'en' else language}/*/*.page")
    office = folder.glob(f"debian/usr/share/libreoffice/help/{language}/**/*.html")
    return _found(r"<(?:p|title|desc)\b[^>]*>(.*?)</(?:p|title|desc)>", _read([*gnome, *office]))


def wiktionary(folder: Path, language: str) -> Iterator[str]:
    with sqlite3.connect(folder / "wikiwordnet.db") as database:
        for lemma, entry in database.execute("select lemma, definition from synsets"):
            entry = re.sub(r"\[\[(?:[^\]|]*\|)?|\]\]", "", entry.split("~ru~")[-1])
            entry = re.sub(r"\{\{выдел\|([^{}]*)\}\}", r"\1", entry)
            yield from re.findall(r"\{\{пример\|([^|{}]+)", entry)
            yield f"{lemma}, " + re.split(r"\{\{пример|~|\n", entry)[0]


Source = Callable[[Path, str], Iterator[str]]
_BOTH = package_descriptions, fortunes, program_messages, help_pages
SOURCES: dict[str, tuple[Source, ...]] = {
    "en": (wordnet, framenet, masc, speeches, foldoc, *_BOTH),
    "ru": (wiktionary, *_BOTH),
}


def sentences(folder: Path, source: Source, language: str) -> list[str]:
    """The distinct sentences of a source that are mostly in the language's own letters."""
    letters = re.compile({"en": "[a-z]", "ru": "[а-яё]"}[language], re.IGNORECASE)
    texts = (html.unescape(_MARKUP.sub(" ", text)) for text in source(folder, language))
    found = (" ".join(part.split()) for text in texts for part in _SENTENCE_END.split(text))
    return [s for s in dict.fromkeys(found) if len(letters.findall(s)) > 0.65 * len(s) > 4]
