import binascii
import html
import json
import quopri
import random
import subprocess
import sys
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plsasim as ps
from plsasim.text.cleaning.repairs import repair_document, repair_message

ENGLISH = "The bank didn’t raise “café” rates & fees\nfourth quarter\ttable prices fell 😀 today"
RUSSIAN = "Банк поднял «ставку» — и рубль\nвырос"


def terms(text, **options):
    return ps.Corpus.from_texts([text], **options).terms(0)


def misread(encoding, times=1):
    def damage(text):
        for _ in range(times):
            text = "".join(bytes([b]).decode(encoding, "ignore") or chr(b) for b in text.encode())
        return text

    return damage


DAMAGE = {
    "repr of bytes": lambda text: repr(text.encode()),
    "repr of a repr": lambda text: repr(repr(text.encode()))[1:-1],
    "repr of a list": lambda text: repr([text.encode()]),
    "ascii": ascii,
    "JSON": json.dumps,
    "JSON twice": lambda text: json.dumps(json.dumps(text)),
    "JSON in UTF-8": lambda text: json.dumps(text, ensure_ascii=False),
    "octal": lambda text: "".join(chr(b) if b < 128 else f"\\{b:o}" for b in text.encode()),
    "R": lambda text: "".join(c if c.isascii() else f"<U+{ord(c):04X}>" for c in text),
    "R's bytes": lambda text: "".join(chr(b) if b < 128 else f"<{b:x}>" for b in text.encode()),
    "entities": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "entities thrice": lambda text: html.escape(html.escape(DAMAGE["entities"](text))),
    "entities in JSON": lambda text: DAMAGE["entities"](text).replace("&", "\\u0026"),
    "Excel": lambda text: text.replace("\n", "_x000D_\n").replace("\t", "_x0009_"),
    "quoted-printable": lambda text: quopri.encodestring(text.encode()).decode(),
    "encoded word": lambda t: f"=?utf-8?B?{binascii.b2a_base64(t.encode()).decode().strip()}?=",
    "percent": quote,
    "percent and plus": quote_plus,
    "percent twice": lambda text: quote(quote(text)),
    **{name: misread(name) for name in ("cp1252", "latin-1", "cp1251")},
    "cp1252 twice": misread("cp1252", 2),
    "mojibake in JSON": lambda text: json.dumps(misread("latin-1")(text)),
    "mojibake in entities": lambda text: DAMAGE["entities"](misread("cp1252")(text)),
    **{
        f"U+{ord(mark):04X}": lambda text, mark=mark: mark + mark.join(text)
        for mark in "\u200b\u200c\u200d\u2060\ufeff\u200e\u034f\u2063\U000e0020"
    },
}


@pytest.mark.parametrize("text", [ENGLISH, RUSSIAN])
@pytest.mark.parametrize("kind", DAMAGE)
def test_damaged_text_has_the_terms_of_the_clean_one(kind, text):
    assert terms(DAMAGE[kind](text)) == terms(text)


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        # Hyphens
        ("The govern- ment has new capabili- ties.", "The government has new capabilities."),
        ("The govern-\nment and the eco- \r\n  nomy", "The government and the economy"),
        ("The govern\xad ment of coun\xad\ntries", "The government of countries"),
        ("The interna¬tional solu-tion", "The international solution"),
        ("The inter- national bank", "The international bank"),
        ("THE GOVERN- MENT FELL", "THE GOVERNMENT FELL"),
        ("The Secretary- General and self- rule", "The Secretary-General and self-rule"),
        ("A nuclear-\nweapon State", "A nuclear-weapon State"),
        ("A col- or for tokeni- zations", "A color for tokenizations"),
        ("The gov\xadern\xadment", "The government"),
        ("A data-\nset is a dataset", "A dataset is a dataset"),
        ("Прави- тельство и эконо-\nмика", "Правительство и экономика"),
        ("Жители Санкт- Петербурга", "Жители Санкт-Петербурга"),
        ("Wir hat-\nten es in der Zei- tung", "Wir hatten es in der Zeitung"),
        # Look-alikes
        ("Бaнк поднял стaвку", "Банк поднял ставку"),
        ("Бaнк cнизил кypc, и pocт ycкopилcя", "Банк снизил курс, и рост ускорился"),
        ("The bаnk sent а сору of the pаymеnt", "The bank sent a copy of the payment"),
        ("We need to рау the bill", "We need to pay the bill"),
        ("Τhe gοvernment pαyment", "The government payment"),
        ("Ещë бóльшая стaвkа", "Ещё большая ставка"),
        ("Банки ХIХ века", "Банки XIX века"),
        ("Продажи iРhоnе выросли", "Продажи iPhone выросли"),
        # Mojibake
        ("It didnâ€™t say â€œinflationâ€ today", "It didn’t say “inflation” today"),
        ("A naïve bank didnâ€™t pay — ever", "A naïve bank didn’t pay — ever"),
        ("Банк didnâ€™t поднял Ñ\x81Ñ‚Ð°Ð²ÐºÑƒ", "Банк didn’t поднял ставку"),
        ("The bank didn‚Äôt pay the caf√©", "The bank didn’t pay the café"),
        ("The bank didnΓÇÖt pay the caf├⌐", "The bank didn’t pay the café"),
        ("The bank didn\x92t pay", "The bank didn’t pay"),
        ("The bankÂ raised rates", "The bank raised rates"),
        ("Áàíê ïîäíÿë ñòàâêó", "Банк поднял ставку"),
        ("âÁÎË ÐÏÄÎÑÌ ÓÔÁ×ËÕ", "Банк поднял ставку"),
        # Escapes
        (r"third\nfourth", "third\nfourth"),
        (r"price\tvalue\none bank\r\nkubernetes", "price\tvalue\none bank\r\nkubernetes"),
        (r"The bank didn\'t say \"oil\"", 'The bank didn\'t say "oil"'),
        (r"Q:\nWhy oil?\nA:\nPrices", "Q:\nWhy oil?\nA:\nPrices"),
        (r"It is in C:\temp\new and\nfourth", "It is in C:\\temp\\new and\nfourth"),
        ("b'RT @ann: it's oil'", "it's oil"),
        ("[u'crude oil', u'bank']", "['crude oil', 'bank']"),
        ("The bank #39;s quot;oil quot; &amp gas&nbsp&AMP; coal", 'The bank\'s "oil" & gas & coal'),
        ("The govern=\nment fell", "The government fell"),
        ("The bank didn=92t pay", "The bank didn’t pay"),
        ("=?koi8-r?Q?=C2=C1=CE=CB_=D7=D9=D2=CF=D3?=", "банк вырос"),
        # Invisible characters
        ("High in\u200bflation", "High inflation"),
        ("High\u200binflation\u200bhurts", "High inflation hurts"),
        ("High in\x02flation and in\x00flation", "High inflation and inflation"),
        ("\u3164oil\ufe0f \u2066price\u2069", "oil price"),
        # Apostrophes
        *(
            (f"The bank{mark}s clerk didn{mark}t pay", "The bank's clerk didn't pay")
            for mark in [*"´`ʼ′’‘‛ʹʻ＇\ufffd?;íâ", "''"]
        ),
        ("O`Brien read the Qur´an", "O'Brien read the Qur'an"),
        ("We don ' t pay, and didn’ t", "We don't pay, and didn't"),
        # Placeholders, and sentences run together
        ("[deleted] oil [REDACTED CITY NAME] gas <Media omitted> coal [URL]", "oil, gas, coal"),
        ("[quote=ann]oil[/quote] {{first_name}} :thumbs_up: on XX/XX/XXXX", "oil"),
        ("<ann@example.com> writes:\n> oil", "oil"),
        ("We lack jobs.the economy is bad", "We lack jobs. the economy is bad"),
    ],
)
def test_repairs(dirty, clean):
    assert terms(dirty) == terms(clean) != []


@pytest.mark.parametrize(
    "text",
    [
        "pre- and post-war, short- or long-term, tail- or head-first, low- to mid-range",
        "теле- и радиовещание, Ein- und Ausgang, vom Spitals- zum Pflegebereich",
        "My card- where is it? It is pending- please help. first -\nsecond, p¬q",
        r"C:\new\temp\report.txt D:\xbad\users\u1234 \\server\share\name ..\tools\run",
        r"C:\Program Files\nodejs\test and src\main\resources and %APPDATA%\npm and z:\ too",
        r"$\nu \neq \theta \times \rho$ \textbf{bold} \newline \right) \to \tau Poincar\'e",
        r"\nabla",
        "x=20 and KEY=F1, size=10, name=\nip=\n, 5%30, 80%F1, 100% and 20%",
        "https://example.com/crude%20oil#PriceList www.example.com/a%20b",
        "R&D; AT&T &copy &notes; issue #39 and a[i] [see above] {x} vector<int> [MASK]",
        "«США» и «ВСЁ», её… «Ні», NÃO, IRMÃ, été… «été», Åland, Þýðing, příští",
        "TNFα, NF-κB, μg, SMSка, IT-компания, витамин C, компания BP и Type 056",
        "می\u200cخواهم क्\u200dष สวัสดี\u200bครับ 👩\u200d💻 ❤\ufe0f",
        "use`grep` and issues‘of note’, Hawaiʻi, 5′ end, the país of París",
        "RT reported on RT-PCR; в интервью RT",
        "MY CARD WAS STOLEN, I NEED A NEW ONE!!!\nMAKE IT QUICK, PLEASE (OR CALL ME) & THANKS",
    ],
)
def test_sound_text_is_left_alone(text):
    assert repair_document(text) == repair_message(text) == text


def test_compounds_keep_their_hyphens():
    words = ["co-operation", "re-sign", "well-being", "multi-lingual", "spatio-temporal", "e-mail"]
    assert terms(", ".join(words), language="und") == words


def test_uuencoded_lines_that_were_rewritten_make_no_terms():
    data = random.Random(0).randbytes(900)
    lines = [binascii.b2a_uu(data[i : i + 45]).decode()[:50] for i in range(0, 900, 45)]
    assert terms("The tanker\n" + "\n".join(lines) + "\nand the refinery") == ["tanker", "refinery"]


PIECES = [
    *"ab тс-\n\\=%&#@;:'`[]<>{}Ãâ€™\u200b\xad\ud800\x00/_",
    *("RT ", "govern- ", "ment", "\\n", "\\x", "\\u", "e2", "80", "=?", "?=", "Windows ", "\nM"),
]
dirty_texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@settings(derandomize=True, max_examples=200)
@given(st.lists(dirty_texts, min_size=2, max_size=4))
def test_a_document_has_the_same_terms_alone_as_in_a_batch(texts):
    together = list(ps.Corpus.from_texts(texts, "en"))
    assert together == [terms(text, language="en") for text in texts]


@pytest.mark.parametrize(
    "unit",
    [
        *("ab- ", "a-\n", "a¬", "aб", "c ж ", "a\u200b", "\u200b-", "a´", "â€™", "Ã", "àáâã", "\\"),
        *(r"\x41", r"\u0041", r"C:\a", " b'", "&amp;", "amp;", "=C3", "a=", "=?a?b?", "%20", "%u"),
        *("[a", "[a ", "{{", " :a", ":a:", "#aB", "#a ", "RT @a ", "@a."),
        *("(@a) ", "1(a)", "\nM1*A", "a´b-", "\u200b'"),
    ],
)
def test_half_a_megabyte_of_one_pattern_finishes(unit):
    assert len(ps.Corpus.from_texts(["\\n &" + unit * (500_000 // len(unit)) + "]"], "en")) == 1


def test_clean_text_imports_no_repair():
    program = (
        "import sys, plsasim as ps;"
        "ps.Corpus.from_texts(['The well-known café didn’t open.', 'Курс «рубля» вырос…']);"
        "print(*sorted(m.split('.')[-1] for m in sys.modules if 'cleaning.' in m or 'ftfy' in m))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["dictionaries", "draft", "markup", "repairs"]
