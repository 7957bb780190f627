"""Raw text, through repairs, markup, mail, tokens and taggers. The last byte chooses options."""

from array import array
from collections.abc import Iterator
from importlib import import_module

import atheris

from fuzz.harness import fuzz, tally

with atheris.instrument_imports(
    include=["plsasim.text.cleaning", "plsasim.text.cleaning.markup", "plsasim.text.cleaning.mail"]
):
    from plsasim._kernels.damage import SIGNS, find_signs
    from plsasim.text.cleaning.mail import strip_replies
    from plsasim.text.cleaning.markup import strip_markup
    from plsasim.text.cleaning.repairs import repair_document, repair_message

    for sign in SIGNS:  # or each would be imported when first needed, and go unwatched
        import_module(f"plsasim.text.cleaning.{sign}")

import plsasim as ps
from plsasim._kernels.tokenizer import Tokenizer, is_word
from plsasim.matching.intents.model import GRAMS
from tests.samples import RUSSIAN_THEMES, THEMES
from tests.text import test_mail, test_tokenizer
from tests.text.cleaning import test_repairs, test_social

LANGUAGES = ("auto", "en", "ru", "de")
WHOLE = frozenset(("24/7", ".net", "#metoo"))


def check(data: bytes) -> None:
    choice = sum(data[-1:])
    try:
        text = data[:-1].decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        text = data[:-1].decode("utf-8", "ignore")
    tokenizer, tokens = (
        Tokenizer(bool(choice & 8), WHOLE if choice & 16 else frozenset()),
        array("i"),
    )
    tokenizer.split(text, tokens)
    forms = [tokenizer.forms[token] for token in tokens]
    assert min(tokens, default=0) >= 0
    if text.isascii() and max(map(len, forms), default=0) < 256:
        assert "".join(forms).replace("\n", "") == "".join(c for c in text if " " < c < "\x7f")
    # What lies after the text in the tokenizer's buffers, where no sanitizer looks, is not read.
    tokenizer.split("/" * len(text) + "//a@a.a" * (choice >> 7) + "a", array("i"))
    tokenizer.split(text, again := array("i"))
    assert again == tokens
    list(map(is_word, tokenizer.forms))
    strip_markup(strip_replies(text))
    for spans in (find_signs(text) or {}).values():
        bounds = [0, *(bound for span in spans for bound in span), len(text)]
        assert bounds == sorted(bounds)
    repair_document(text)
    repair_message(text)
    GRAMS.reader().count([text])
    if choice & 4:
        tally["tagged"] += 1
        words = text.split(" ")
        assert len(ps.analyze(words, LANGUAGES[choice & 3])) == len(words)
        assert len(ps.Corpus.from_texts([text, text[::-1]], LANGUAGES[choice & 3])) == 2


def seeds() -> Iterator[bytes]:
    """The sample sentences, and the strings in the tests' modules and cases."""
    texts = [lines[0] for lines in (THEMES | RUSSIAN_THEMES).values()]
    modules = test_tokenizer, test_mail, test_repairs, test_social
    for value in [value for module in modules for value in vars(module).values()]:
        cases = [case for mark in getattr(value, "pytestmark", ()) for case in mark.args[-1]]
        firsts = (case[0] if isinstance(case, tuple) else case for case in cases)
        texts += (text for text in firsts if isinstance(text, str))
    for number, text in enumerate(texts):
        yield text.encode("utf-8", "surrogatepass") + bytes([number % 32])


if __name__ == "__main__":
    fuzz(check, seeds(), "-max_len=1024")
