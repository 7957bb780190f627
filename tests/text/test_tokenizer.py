import base64
import binascii
import random
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim._kernels.tokenizer import Tokenizer, is_word, normalize_form
from plsasim.text import pipeline
from plsasim.text.cleaning.markup import strip_markup


def split(text):
    tokenizer, tokens = Tokenizer(), array("i")
    tokenizer.split(text, tokens)
    return [tokenizer.forms[token] for token in tokens]


def terms(text, **options):
    return ps.Corpus.from_texts([text], **{"language": "en"} | options).terms(0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't stop; it’s O'Brien's!", "Do n't stop ; it 's O'Brien 's !"),
        ("Mr. J. Smith of the U.S. left.", "Mr. J. Smith of the U.S. left ."),
        ("self-rule -- (really)... yes", "self-rule -- ( really ) ... yes"),
        ("3.5% of 1,000 at 10:30, AT&T, C++ C#", "3.5 % of 1,000 at 10:30 , AT&T , C++ C#"),
        ("one,two/three.Four", "one , two / three . Four"),
        ("(see https://a.org/b?c=1).", "( see https://a.org/b?c=1 ) ."),
        ("ask:jo.e@mail.example.com, now", "ask : jo.e@mail.example.com , now"),
        ("l'homme qu'il aime", "l' homme qu' il aime"),
        ("मानक हिन्दी", "मानक हिन्दी"),
        ("中文 text", "中 文 text"),
        (
            "за\u0301мок co\u00adoperate cafe\u0301 \ufb01ne \ufeffи\u0306од",
            "замок cooperate café fine йод",
        ),
        ("a\x00b\ud800c\u00a0d", "a b c d"),
    ],
)
def test_tokens(text, expected):
    assert split(text) == expected.split(" ")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapped_lines_join_but_headings_and_paragraphs_do_not(newline):
    wrapped = f"We all have the honour to address the United{newline}Nations in this great hall"
    assert "\n" not in split(wrapped)
    assert split(f"Oil{newline}Prices rose{newline}{newline}gas fell") == [
        *("Oil", "\n", "Prices", "rose", "\n", "gas", "fell")
    ]


@given(st.lists(st.from_regex(r"[a-zа-я]{1,12}", fullmatch=True)))
def test_plain_words_split_as_str_split_does(words):
    assert split(" \t".join(words)) == words


@given(st.text(st.sampled_from("aZя9 .,'’-_@:/&+#<中\n")))
def test_no_character_is_lost_or_reordered(text):
    assert "".join("".join(split(text)).split()) == normalize_form("".join(text.split()))


@given(st.text(st.characters()), st.sampled_from(["auto", "en", "ru", "de"]))
def test_any_text_can_be_analysed(text, language):
    assert all(term and " " not in term for term in terms(text, language=language))


@pytest.mark.parametrize("form", ["oil", "COVID-19", "3D", "32-bit", "U.S.", "C++", "Ил-76", "水"])
def test_words(form):
    assert is_word(form)


@pytest.mark.parametrize(
    "form", ["", "x", "J.", "2nd", "1980-х", "aaaah", "5f3a9c1e", "example.com"]
)
def test_non_words(form):
    assert not is_word(form)


def test_addresses_markup_and_blobs_make_no_terms():
    data = random.Random(0).randbytes(900)
    junk = [
        "https://example.com/banana?fruit=apple www.example.org/pear jo@example.com",
        '<div class="banana"><script>var apple = 1;</script><!-- pear --></div>&nbsp;&#8212;',
        "&lt;span style=&quot;banana&quot;&gt; <style>p {color: red}</style>",
        base64.encodebytes(data[:855]).decode(),
        f'<img src="data:image/png;base64,{base64.b64encode(data).decode()}">',
        "".join(binascii.b2a_uu(data[i : i + 45]).decode() for i in range(0, 900, 45)),
        "\n" + ("M" + "AX>'" * 15 + "\n") * 2 + "MAX>'AX  AX>'\n",
        data.hex(),
        "\n\nplayer.setup(function(event) { banana(event); });\n var apple = pear();\n\n",
    ]
    for noise in junk:
        assert terms(f"The tanker {noise} and the refinery") == ["tanker", "refinery"], noise


def test_prose_with_angle_brackets_and_ampersands_survives():
    assert terms("price <tax and profit> loss, R&D &copy <!-- refinery") == [
        *("price", "tax", "profit", "loss", "r&d", "copy", "refinery")
    ]
    assert terms(r"caf&eacute; caf\u00e9 <b>oil</b>") == ["café", "café", "oil"]


@pytest.mark.parametrize(
    "text",
    [
        "<table border><td nowrap>tanker<input disabled readonly/>refinery",
        '<img alt="a > b" class="hero image">tanker <a href="odd>refinery',
        '<script async defer>banana</script><p itemscope ng-app a b c x="1">tanker refinery',
        "<title><![CDATA[tanker]]></title><![CDATA[<p>refi<wbr>nery</p>]]>",
        "<!-- tanker <script>banana()</script> <style>p {color: red}</style> refinery",
        "if a<b and x=1 the tanker is at the refinery while c>d",
        "tan-\nker refi-\r\nnery",
        r"tanker\nRefinery\r\n\r\nthe",
        "\uff54\uff41nker \U0001d42b\U0001d41efinery",
        "\x1b[1;31mtanker\x1b[0m \x1b[32mrefinery",
        "In article <1@example.com> X# tanker mailto:jo@example.com refinery et al. 5 per cent",
    ],
)
def test_text_survives_what_pages_and_exports_do_to_it(text):
    assert terms(text) == ["tanker", "refinery"]


def test_backslashes_and_dashes_that_are_not_line_breaks_stay():
    text = "C:\\new \\nu Anglo-\nSaxon first -\nsecond"
    assert strip_markup(text) == text


def test_names_spelt_like_stop_words_survive():
    assert terms("Theresa May met Al Gore, who may join the WHO. WHO IS HE?") == [
        *("theresa", "may", "meet", "al", "gore", "join", "who")
    ]


def test_long_documents_are_cut_between_words(monkeypatch):
    monkeypatch.setattr(pipeline, "PIECE_CHARACTERS", 50)
    for separator in (" ", ","):
        assert terms(separator.join(["refinery", "tanker"] * 40)) == ["refinery", "tanker"] * 40


@pytest.mark.parametrize(
    "unit", ["a", "a/", "a.", "<a ", "<!--", "&a", "a@", "a'", "function", "\n", '<a b="', "\\n"]
)
def test_a_megabyte_of_one_pattern_finishes(unit):
    assert len(ps.Corpus.from_texts([unit * (10**6 // len(unit)) + "{"])) == 1
