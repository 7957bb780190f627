"""Files in the shapes that other programs export."""

import csv
import json
from datetime import datetime

import pytest

from plsasim.io import blocks
from tests.io.test_reading import as_csv, as_xlsx, read, zipped

ANSWERS = [
    "The bus is late, and it is never clean",
    "More parks for the children",
    "",
    "Rents have doubled in three years",
    "Nothing comes to my mind",
    "The library closes too early",
]
OTHERS = [f"I have lived here for {n} years" for n in ("two", "ten", "six", "many", "few", "some")]
CONSENT = "I have read the information above, and I freely agree to take part in this study"
QUESTION = "What would you change about the town?"


def table(save, ending, rows):
    return save(f"a.{ending}", as_xlsx(a=rows) if ending == "xlsx" else as_csv(rows))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((name, "Курс рубля вырос, а цена на нефть упала") for name in ("koi8-r", "iso8859-5")),
        ("cp866", "Курс рубля вырос, а цена на нефть упала"),
        ("cp1250", "Ceny żywności wzrosły, a złoty osłabł w ciągu miesiąca"),
        ("cp1253", "Οι τιμές των τροφίμων αυξήθηκαν πολύ αυτόν τον μήνα"),
        ("gbk", "这个月的食品价格上涨了很多，人们都很担心"),
        ("cp932", "今月は食料品の値段がとても上がりました"),
        ("cp1252", "Hyvää päivää, tämä kesä on ollut lämmin ja sää on hyvä"),
        ("utf-16-le", "The price of food rose this month"),
    ],
)
def test_encodings(save, encoding, text):
    content = as_csv([("id", "text"), (1, text), (2, "plain words")])
    assert read(save("a.csv", content.encode(encoding)))[0] == [text, "plain words"]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("has_ids", [True, False])
def test_qualtrics(save, ending, has_ids):
    rows = [
        ["StartDate", "Progress", "ResponseId", "Q1", "Q2"],
        ["Start Date", "Progress", "Response ID", "Do you agree to take part?", QUESTION],
        *[[json.dumps({"ImportId": f"QID{n}"}) for n in range(5)]] * has_ids,
        *([datetime(2024, 3, 1, n), 100, f"R_{n}", CONSENT, a] for n, a in enumerate(ANSWERS)),
    ]
    path = table(save, ending, rows)
    texts, columns = read(path)
    assert (texts, list(columns)) == (ANSWERS, rows[0][:-1])
    for name in "q2", QUESTION, "what would you change":
        assert read(path, text_column=name)[0] == ANSWERS
    with pytest.raises(ValueError, match=r"no column 'Q3'.*'Q2' \('What would you change"):
        read(path, text_column="Q3")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("marks", [("Open-Ended Response", "Response"), ("Offene Antwort", "Wahl")])
def test_surveymonkey(save, ending, marks):
    rows = [
        ["Respondent ID", "Collector ID", "Start Date", QUESTION, "Voter?", "Transport", "", ""],
        ["", "", "", *marks, "Bus", "Car", "Other (please specify)"],
        *([n, 7, "03/01/2024 09:15:00 AM", a, "Yes", "Bus", "", ""] for n, a in enumerate(ANSWERS)),
    ]  # fmt: skip
    texts, columns = read(table(save, ending, rows))
    assert (texts, columns["Transport - Car"]) == (ANSWERS, [None] * 6)


@pytest.mark.parametrize("has_times", [True, False])
def test_google_forms(save, has_times):
    ticks = ["By bus or by tram;On foot", "On foot", "In my own car;On foot"] * 2
    header = ["Timestamp", "How do you get to work?", f"{'Think of last year. ' * 15}{QUESTION}"]
    times = [f"2024/03/0{n + 1} 9:15:00 AM GMT+1" for n in range(6)]
    rows = [row[not has_times :] for row in [header, *zip(times, ticks, ANSWERS, strict=True)]]
    assert read(table(save, "csv", rows))[0] == ANSWERS
    rows = [(*row, more) for row, more in zip(rows, ["Anything else?", *OTHERS], strict=True)]
    with pytest.raises(ValueError, match=r"open questions are 'Think[^']*', 'Anything else\?'$"):
        read(table(save, "csv", rows))


def test_pairs_of_questions_are_not_a_header(save):
    rows = [("How do I pay for it?", "Can I pay for it by card?"), ("Where is it?", "Is it lost?")]
    with pytest.raises(ValueError, match="add a header row"):
        read(table(save, "csv", rows))


def test_a_reply_is_not_taken_for_the_review(save):
    rows = [("content", "replyContent"), *((text, text * 3) for text in OTHERS)]
    with pytest.raises(ValueError, match="cannot tell which column"):
        read(table(save, "csv", rows))


def test_repeated_choices_are_never_the_text(save):
    rows = [("id", "consent", "age"), *((n, CONSENT, 30 + n) for n in range(4))]
    with pytest.raises(ValueError, match="cannot tell which column"):
        read(table(save, "csv", rows))


@pytest.mark.parametrize(
    "content",
    [
        "Ticket,,Values\nid,text,cost\n1,one,5\n2,two,6\n",
        "Ticket,Ticket,Values\nid,text,cost\n1,one,5\n2,two,6\n",
        "id,text,cost\n,,$\n1,one,5\n2,two,6\n",
        "id,text,cost\n1,one,5\n2,two,6\nTotal,,11\n",
        "id,text,cost\n1,one,5\nid,text,cost\n2,two,6\n",
        "```csv\nid,text,cost\n1,one,5\n2,two,6\n```\n",
        "id,text,cost\nx,one,n/a\ny,two,6\n",
        "id,text,cost,day\nx,one,,\ny,two,6,2024-01-02\n",
        "Time,2024,Any other comment?\n10:00,5,one\n10:01,6,two\n",
        "id,text,kind\nx,one,Response\ny,two,text\n",
        "id,text,cost\nTotal,one,5\n2,two,6\n",
    ],
)
def test_rows_that_are_and_are_not_documents(save, content):
    assert read(save("a.csv", content))[0] == ["one", "two"]


QUOTED = ["It rained; we won", 'He said "no", then left', "It's in C:\\new", "two\nlines"]


@pytest.mark.parametrize("n_plain", [0, 300])
@pytest.mark.parametrize(
    "dialect",
    [
        {"quotechar": "'", "delimiter": ";"},
        {"quotechar": "'", "delimiter": ";", "doublequote": False, "escapechar": "\\"},
        {"doublequote": False, "escapechar": "\\"},
    ],
)
def test_other_ways_of_quoting_however_late_they_show(save, monkeypatch, dialect, n_plain):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1000)
    start = as_csv([("label", "text"), *[("sport", "plain")] * n_plain], **dialect)
    rest = as_csv([("sport", text) for text in QUOTED], quoting=csv.QUOTE_ALL, **dialect)
    assert read(save("a.csv", start + rest))[0] == ["plain"] * n_plain + QUOTED


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("sport;'It rained; we won'\nsport;'It's a draw'\n", ["It rained; we won", "It's a draw"]),
        ('id,text\n1,"He said "no", twice"\n2,b\n', None),
        ('id,text\n1,"He said "no" twice, or so"\n2,b\n', ['He said "no" twice, or so', "b"]),
        ('id,text\n1,"Great" it was\n2,b\n', ['"Great" it was', "b"]),
        ("id,text\n1,'Tis fine\n2,for the boys'\n", ["'Tis fine", "for the boys'"]),
        ("tags,text\n\"['a','b','c','d']\",one\n", ["one"]),
        ('id,text\n1,"C:\\"\n2,"a \\"" b"\n', ["C:\\", 'a \\" b']),
        ('id,text\n1,"a"\n2,"cut off in the mid', None),
    ],
)
def test_loose_quoting_is_read_only_if_every_row_is_then_whole(save, content, texts):
    if texts:
        assert read(save("a.csv", content))[0] == texts
    else:
        with pytest.raises(ValueError, match=r"line \d: (a cell that opens|the row has)"):
            read(save("a.csv", content))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_nul_in_a_cell_is_a_space(save, encoding):
    filler = "1,Цена на нефть упала\n" * 20
    content = f"id,text\n{filler}2,a\0b\n3,Курс рубля вырос\0\n"
    assert read(save("a.csv", content.encode(encoding)))[0][-2:] == ["a b", "Курс рубля вырос "]


def test_a_table_named_as_a_workbook(save):
    assert read(save("a.xls", "id\ttext\n1\tone\n".encode("utf-16"))) == (["one"], {"id": ["1"]})


TELEGRAM = [
    {"id": 1, "type": "service", "action": "create_group", "text": ""},
    {"id": 2, "from": "Ann", "text": ["The ", {"type": "bold", "text": "bank"}, " rose."]},
]
TWEETS = [{"id": 1, "full_text": ""}, {"id": 2, "full_text": "The bank rose."}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"name": "Our street and its news", "id": 5, "messages": TELEGRAM}),
        json.dumps({"about": "Your data", "chats": {"list": [{"id": 5, "messages": TELEGRAM}]}}),
        json.dumps({"participants": [{"name": "Ann"}], "messages": TWEETS}),
        "window.YTD.tweets.part0 = " + json.dumps([{"tweet": row} for row in TWEETS], indent=1),
        "\n".join(json.dumps({"data": [row], "includes": {"tweets": TWEETS}}) for row in TWEETS),
        json.dumps({"data": {"children": [{"kind": "t1", "data": row} for row in TWEETS]}}),
        "\n".join(json.dumps({"_id": "x", "_source": row}) for row in TWEETS),
        '{"text": ""}\n{"text": "The ba…", "extended_tweet": {"full_text": "The bank rose."}}',
    ],
)  # fmt: skip
@pytest.mark.parametrize("name", ["result.json", "tweets.js"])
def test_messages_in_json(save, name, content):
    assert read(save(name, content))[0] == ["", "The bank rose."]


def test_a_slack_export_as_a_folder_or_an_archive(save, tmp_path):
    files = {
        "users.json": '[{"id": "U1", "tz_label": "Pacific Daylight Time"}]',
        "channels.json": '[{"name": "help", "purpose": {"value": "Ask for help here"}}]',
        "help/2024-01-02.json": '[{"subtype": "channel_join", "text": "<@U1> has joined"}]',
        "help/2024-01-03.json": '[{"user": "U1", "text": "The printer is broken"}]',
    }
    for name, content in files.items():
        save(f"export/{name}", content)
    for path in tmp_path / "export", save("export.zip", zipped(files)):
        assert read(path)[0] == ["", "The printer is broken"]


@pytest.mark.parametrize(
    ("time", "opening"),
    [
        ("31/12/2023, 21:05", "{} - {}: "),
        ("12/31/23, 9:05\u202fPM", "{} - {}: "),
        ("31/12/23 9:05 p. m.", "{} - {}: "),
        ("31/12/23 9:05 da noite", "{} - {}: "),
        ("2023/12/31 下午9:05", "{} - {}: "),
        ("31.12.2023, 21:05:07", "\u200e[{}] {}: "),
        ("31.12.2023 klo 21.05.07", "[{}] ~\u202f{}: "),
        ("2023-12-31 21:05:07", "{} {}: "),
        ("21:05", "[{}] <{}> "),
    ],
)
def test_chat_logs(save, tmp_path, time, opening):
    texts = ["Shall we meet, or not?\n\nAgenda: the roof", "Yes: at 10:30"]
    placeholders = ["<Media omitted>", "<Без медиафайлов>", "\u200eBild weggelassen"]
    placeholders += ["IMG-1.jpg (file attached)", "This message was deleted", "image omitted"]
    messages = [texts[0], texts[1] + " <This message was edited>", *placeholders]
    lines = [opening.format(time, "Ann Lee") + message for message in messages]
    log = "\r\n".join([opening.format(time, "@").split("@")[0] + "Ann joined", *lines])
    expected = ["", *texts, *[""] * 6], {"time": [time] * 9, "sender": [None] + ["Ann Lee"] * 8}
    assert read(save("chat/_chat.txt", log)) == read(tmp_path / "chat") == expected
    with pytest.warns(UserWarning, match=r"IMG-1\.jpg"):
        archive = zipped({"_chat.txt": log, "IMG-1.jpg": b"\xff\xd8\xff\xe0" + bytes(99)})
        assert read(save("chat.zip", archive)) == expected


@pytest.mark.parametrize("heading", ["[{0}] {1}", "{1}, [{0}]", "{1} [{0}]:"])
@pytest.mark.parametrize("time", ["1/2/2024 3:04 PM", "02.01.2024 15:04"])
def test_chat_logs_with_a_heading_above_each_message(save, heading, time):
    texts, senders = ["Shall we meet?\n10:30 suits me", "Yes", "Good"], ["Ann Lee", "bob", "bob"]
    messages = zip(senders, [*texts[1:], texts[0]], strict=True)
    log = "".join(f"{heading.format(time, who)}\n{text}\n\n" for who, text in messages)
    assert read(save("a.txt", log)) == (
        [*texts[1:], texts[0]],
        {"time": [time] * 3, "sender": senders},
    )


def test_a_programs_log_is_not_a_chat(save):
    lines = ["[10:30:01] disk is full", "[10:30:02] job failed", "  at line 7"] * 5
    assert read(save("a.txt", "\n".join(lines)))[0] == lines


def test_a_pointer_to_a_large_file_is_named(save):
    with pytest.raises(ValueError, match="git lfs pull"):
        read(save("a.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n"))


def test_lines_that_open_with_a_time_alone_are_not_a_chat(save):
    lines = ["10:30 was too early for us", "11:00 is better", "Note: it rained"]
    assert read(save("a.txt", "\n".join(lines)))[0] == lines


RECORDS = {
    "savedrecs.txt": "\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Müller, A\n"
    "TI Oil and\n   gas\nAB Prices rose by 5% & more.\nPY 2020\nER\n\nPT J\nTI A note\nER\n\nEF",
    "a.ris": "1. \nTY  - JOUR\nT1  - Oil and gas\nA1  - Müller, A\nN2  - Prices rose\n"
    "by 5% & more.\nY1  - 2020//\nER  - \n\n2. \nTY  - BOOK\nTI  - A note\n",
    "a.nbib": "\nPMID- 1\nOWN - NLM\nDP  - 2020 Dec\nTI  - Oil and gas\nAB  - Prices rose \n"
    "      by 5% & more.\nAU  - Müller, A\nPT  - Review\n\nPMID- 2\nTI  - A note\n",
    "refworks.txt": "RT Journal Article\nA1 Müller, A\nT1 Oil and gas\nYR 2020\n"
    "AB Prices rose by 5% & more.\n\nRT Book, Whole\nT1 A note\n",
    "a.enw": "%0 Journal Article\n%A Müller, A\n%D 2020\n%T Oil and gas\n"
    "%X Prices rose by 5% & more.\n\n%0 Book\n%T A note\n",
    "a.bib": 'Scopus\nEXPORT DATE: 1 May 2024\n\n@ARTICLE{M2020,\n\tauthor = {M{\\"u}ller, A},\n'
    "\tTitle = {{Oil} and\n gas},\n\tyear = 2020,\n\tabstract = {Prices rose by 5% \\& more.}\n}\n"
    '@book{M2020,\n title = "A note"}\n',
}  # fmt: skip


@pytest.mark.parametrize("name", RECORDS)
def test_bibliographic_records(save, tmp_path, name):
    texts, columns = read(path := save(name, RECORDS[name].replace("\n", "\r\n")))
    assert texts == ["Oil and gas\n\nPrices rose by 5% & more.", "A note"]
    assert (columns["authors"], columns["year"]) == (["Müller, A", None], ["2020", None])
    assert read(path, text_column="title")[0] == ["Oil and gas", "A note"]
    assert read([path, save("more.txt", RECORDS[name])])[0] == read(tmp_path)[0] == texts * 2


@pytest.mark.parametrize(
    ("name", "header", "options"),
    [
        ("scopus.csv", ["Title", "Abstract", "Funding Texts", "References"], {}),
        ("savedrecs.txt", ["TI", "AB", "FX", "CR"], {"delimiter": "\t", "lineterminator": "\t\n"}),
    ],
)
def test_tables_of_abstracts(save, name, header, options):
    abstracts = [f"{text} " * 9 for text in OTHERS]
    rows = [(f"Study {n}", text, text[:200], text * 9) for n, text in enumerate(abstracts)]
    rows = [(*row[:3], row[3][:300]) for row in rows]
    content = as_csv([header], **options).replace("\t\n", "\n") + as_csv(rows, **options)
    assert read(save(name, content))[0] == abstracts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1. Nature. 2020.\n\nOil and gas.\n\nPMID: 1\n", "save in the format PubMed"),
        ("Scopus\nEXPORT DATE: 1 May 2024\n\nLee A.\nOil and gas\n", "export as CSV or RIS"),
        ('<?xml version="1.0"?>\n<PubmedArticleSet>', "export as RIS or PubMed format"),
        ('<html><title>Exported Data</title><div class="page_wrap">', "Telegram.*JSON"),
        ("@article{a,\n title = {b}}\n@article{c,\n title = {d\n", "line 3: .* not valid BibTeX"),
    ],
)
def test_other_exports_are_named_with_the_one_to_choose(save, content, message):
    with pytest.raises(ValueError, match=message):
        read(save("export.txt", content))


def test_a_glob_reads_alike_when_the_shell_expands_it(save, tmp_path):
    paths = [save(f"txt/{name}.txt", f"Dear {name}, hello\nand goodbye\n") for name in "abc"]
    paths.append(save("txt/d.txt", "id\ttext\n1\tone\n2\ttwo\n"))
    texts, columns = read(paths)
    assert (texts, columns) == read(tmp_path / "txt" / "*.txt") == read(tmp_path / "txt")
    assert (texts[2:], columns["file"][0]) == (
        ["Dear c, hello\nand goodbye\n", "one", "two"],
        "a.txt",
    )
    assert len(read(paths[:3], format="text")[0]) == 6


def test_an_archive_reads_as_a_folder(save):
    files = {"b.txt": "one\ntwo", "a/c.csv": "text\nthree", "__MACOSX/._b.txt": b"\0\5", "d/": ""}
    assert read(save("a.zip", zipped(files))) == (["three", "one\ntwo"], {"file": [None, "b.txt"]})
    damaged = bytearray(zipped({"a.csv": "text\n" + "one two\n" * 99}))
    damaged[45] ^= 255
    with pytest.raises(ValueError, match=r"a\.zip/a\.csv: it is damaged"):
        read(save("a.zip", bytes(damaged)))
