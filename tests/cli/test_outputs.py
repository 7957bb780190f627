"""What commands will and will not replace, and what a closed pipe does to them."""

import csv
import gzip
import os
import shutil
from pathlib import Path

import openpyxl
import pytest

import plsasim as ps
from plsasim import cli
from plsasim.cli.seals import is_sealed, seal
from tests import manual_inputs
from tests.cli.test_inference import FORMATS, posix, start
from tests.estimators import CASES
from tests.test_docs import COMMANDS, find_command

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FIT = "fit news.csv -t 3 --max-iter 3"
QUICK = "--dim 4 --epochs 1 --threads 1"
INFER = "infer news.model news.csv -o"
# Each ends with the output under test.
WRITERS = [
    f"{FIT} -o out",
    f"{FIT} --report out.html",
    f"{FIT} --save-corpus out",
    "update news.model new.csv -o out",
    "curate news.model --hide 0 -o out",
    "report news.model -o out.html",
    "sweep news.csv -t 2,3 --max-iter 3 --plot out.svg",
    *(f"{INFER} out.{format}" for format in FORMATS),
    "phrases news.csv --by author -o out.csv",
    "phrases news.csv --all-measures --csv -o out.txt",
    *(f"phrases news.csv --min-count 9999 -o out.{name}" for name in ("csv", "json", "parquet")),
    *(f"rating-sheet a.model --key key.csv -o out.{name}" for name in ("csv", "xlsx")),
    *(f"rating-sheet a.model -o sheet.csv --key out.{name}" for name in FORMATS),
    *(f"vectors train news.csv {QUICK} -o out{name}" for name in ("", ".txt", ".bin", ".bin.gz")),
    "vectors export glove.6B.100d.txt --format glove -o out.txt.xz",
    "vectors export glove.6B.100d.txt --format plsasim -o out",
    "vectors embed glove.6B.100d.txt news.csv -o out.csv",
    f"vectors senses train news.csv {QUICK} -o out",
    "vectors senses disambiguate adagram oil news.csv -o out.csv",
    f"vectors starspace train news.csv --target author {QUICK} -o out",
    "vectors starspace predict starspace news.csv -n 2 -o out.csv",
    "vectors starspace rank starspace new.csv --candidates answers.txt -o out.csv",
    "vectors starspace embed starspace news.csv -o out.csv",
    f"vectors tematicvec train news.csv --seeds lists {QUICK} -o out",
    "intent train tickets.csv --epochs 1 -o out",
    "intent predict intent news.csv --top 2 --explain --abstain 0.1 -o out.csv",
    "paraphrase train pairs.csv -o out",
    "paraphrase predict paraphrase pairs.csv -o out.csv",
    "paraphrase similarity pairs.csv -o out.csv",
    "paraphrase duplicates news.csv -o out.csv",
    "paraphrase index faq.csv -o out",
    "paraphrase match index news.csv -o out.csv",
]
each_writer = pytest.mark.parametrize("command", WRITERS)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    manual_inputs.write_files(folder := tmp_path_factory.mktemp("inputs"))
    for name in "adagram", "starspace", "intent", "paraphrase":
        CASES[name].fit().save(folder / name)
    questions = manual_inputs.QUESTIONS
    ps.ParaphraseModel().fit(questions).index(questions, questions).save(folder / "index")
    return folder


@pytest.fixture
def run(plsasim, inputs, tmp_path):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    return lambda command, **options: plsasim(*command.split(), **options)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(run, command):
    before, message = files(), run(command, fails=True)
    assert files() == before
    return message


def save_by_renaming(path, content):
    """As `sed -i`, Excel and most editors do."""
    Path("draft").write_bytes(content)
    Path("draft").replace(path)


def test_every_command_that_writes_is_tried():
    def leaves(command):
        inner = getattr(command, "commands", None)
        return [leaf for each in inner.values() for leaf in leaves(each)] if inner else [command]

    options = {"--output", "--force"}
    writers = {c for c in leaves(COMMANDS) if any(options & {*p.opts} for p in c.params)}
    assert writers == {find_command(command.split())[0] for command in WRITERS}


def test_a_command_cannot_write_what_it_does_not_declare(run, monkeypatch):
    monkeypatch.setattr(cli.topics, "print_topics", lambda model, _: model.save("news.csv"))
    before = files()
    with pytest.raises(RuntimeError, match="does not declare"):
        run("topics news.model")
    assert files() == before


@each_writer
def test_only_its_own_output_is_replaced_without_force(run, plsasim, command):
    output = Path(command.split()[-1])
    output.write_text("id,text,score\n1,My thesis,5\n")
    assert f"overwrite {output}" in refused(run, command)
    assert "--force" in plsasim.remarks and len(plsasim.remarks.splitlines()) == 1
    run(f"{command} --force")
    assert b"My thesis" not in output.read_bytes()
    names = set(files())
    run(command)
    output.rename("moved").rename(output)
    run(command)
    output.write_bytes(b"")
    run(command)
    assert output.stat().st_size and set(files()) == names
    output.chmod(0o444)
    assert "read-only" in refused(run, f"{command} --force")
    assert len(plsasim.remarks.splitlines()) == 1


@pytest.mark.parametrize(
    "command",
    [
        "fit news.csv -o news.csv",
        "fit *.csv -o ./news.csv",
        "fit exports -o exports/may.csv",
        "fit news.csv --checkpoint news.csv",
        "fit news.csv --stop-words lists/rivers.txt -o lists/rivers.txt",
        "fit news.csv --keep-terms lists/rivers.txt --report lists/rivers.txt",
        "fit news.csv --phrase-list lists/rivers.txt --checkpoint lists/rivers.txt",
        "fit news.csv --seeds lists --save-corpus lists/rivers.txt",
        "report news.model -o news.model",
        "vectors train news.csv --stop-words texts.txt -o texts.txt",
        "vectors tematicvec train news.csv --topic-model a.model -o a.model",
        "vectors starspace rank starspace new.csv --candidates exports -o exports/may.csv",
        "paraphrase train pairs.csv --vectors glove.6B.100d.txt -o glove.6B.100d.txt",
        "paraphrase index faq.csv --model paraphrase -o paraphrase",
    ],
)
def test_not_even_force_replaces_an_input(run, command):
    assert "would overwrite the input" in refused(run, f"{command} --force")


def test_an_earlier_output_is_kept_when_it_is_named_as_an_input(run):
    run("phrases news.csv -o out.csv")
    assert "the input" in refused(run, "phrases news.csv --stop-words out.csv -o out.csv")
    assert "the input" in refused(run, "phrases news.csv out.csv -o out.csv")


def test_an_output_may_have_the_name_of_a_column(run):
    for _ in range(2):
        run(f"{FIT} --labels author -o author")
    assert {"Ann", "Bob"} < set(ps.load("author").topic_names_)


@pytest.mark.parametrize(
    "command",
    [
        "fit exports -t 3 -o exports/m --report exports/r.html --save-corpus exports/c",
        "infer news.model exports/*.csv -o exports/out.csv",
    ],
)
def test_an_output_among_the_inputs_is_not_read(run, command):
    printed, before = run(command), files()
    assert (run(command), files()) == (printed, before)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (f"{FIT} --save-corpus out", f"{FIT} -o out", "holds a saved Corpus"),
        (f"{FIT} -o out", f"{FIT} --checkpoint out", "holds a saved TopicModel"),
        (f"{FIT} -o out", "intent train tickets.csv -o out", "holds a saved TopicModel"),
        (f"{FIT} -o out.bin", "vectors train news.csv -o out.bin", "holds a saved TopicModel"),
        (f"{FIT} --report out", f"{FIT} -o out", "--force"),
        ("rating-sheet a.model -o s.csv --key k.csv", f"{INFER} k.csv", "--force"),
        ("rating-sheet a.model -o s.xlsx --key k.csv", f"{INFER} s.xlsx", "--force"),
        (
            "rating-sheet a.model -o s.csv --key k.xlsx",
            "rating-sheet a.model --seed 1 -o s.csv --key k.xlsx",
            "another sheet",
        ),
    ],
)
def test_an_output_of_another_kind_is_kept(run, first, second, message):
    run(first)
    assert message in refused(run, second)


@pytest.mark.parametrize(("content", "option"), [(b"", ""), (b"mine", "--force")])
def test_a_checkpoint_takes_the_place_of_an_empty_or_forced_file(run, content, option):
    Path("c").write_bytes(content)
    run(f"{FIT} --checkpoint c --checkpoint-every 0 {option}")
    assert not Path("c").exists()


def test_a_table_that_a_spreadsheet_has_saved_is_kept(run):
    run(f"{INFER} out.xlsx")
    openpyxl.load_workbook("out.xlsx").save("out.xlsx")
    assert "--force" in refused(run, f"{INFER} out.xlsx")
    run(f"{INFER} first.csv")
    Path("out.csv").write_bytes(Path("first.csv").read_bytes().replace(b"\n", b"\r\n"))
    assert "--force" in refused(run, f"{INFER} out.csv")


@pytest.mark.parametrize("save", [Path.write_bytes, save_by_renaming])
@pytest.mark.parametrize(
    "command",
    [
        *(f"{INFER} out.{format}" for format in ("csv", "jsonl", "parquet")),
        "report news.model -o out.html",
        f"vectors train news.csv {QUICK} -o out.txt",
    ],
)
def test_an_edited_output_is_kept(run, command, save):
    run(command)
    output = Path(command.split()[-1])
    before = output.stat()
    save(output, output.read_bytes().replace(b"1", b"2"))
    assert "--force" in refused(run, command)
    os.utime(output, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "--force" in refused(run, command)


def test_the_seal_hardly_moves_the_time(tmp_path):
    (path := tmp_path / "out").write_text("a table")
    before = path.stat().st_mtime_ns
    seal(path, "a kind")
    assert is_sealed(path, "a kind") and not is_sealed(path, "another kind")
    assert 0 <= before - path.stat().st_mtime_ns < 10_000_000


def test_another_model_replaces_a_table(run):
    run("infer news.model new.csv -o out.csv")
    run(f"{FIT} -o three")
    run("infer three news.csv -o out.csv")
    assert Path("out.csv").read_text("utf-8").partition("\n")[0].endswith(",topic_1,topic_2")


def test_gold_scores_do_not_pass_for_results(run):
    for name in "ab":
        Path(f"{name}.csv").write_bytes(
            b"text_a,text_b,similarity\nA car.,A %b.,0.5\n" % name.encode()
        )
    assert "--force" in refused(run, "paraphrase similarity -o a.csv b.csv")


@pytest.mark.parametrize("row", [["yes"], ["a name", ""], None])
def test_a_filled_rating_sheet_is_kept(run, row):
    run(command := "rating-sheet a.model --key key.csv -o sheet.csv")
    rows = list(csv.reader(Path("sheet.csv").read_text("utf-8-sig").splitlines()))
    if row:
        rows[-1][-len(row) :] = row
    else:
        rows.append(["A note", "", "", ""])
    Path("sheet.csv").unlink()
    with Path("sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    assert "blank rating sheet" in refused(run, command)


@pytest.mark.parametrize(
    "content",
    [
        b"1 2\nking 0.5 0.25\n",
        b"king 0.500000000000 0.500000000000\n",
        b"1 1\nking \0\0\x80?\n",
        gzip.compress(b"1 1\nking \0\0\x80?\n", mtime=0),
        b"\x1f\x8bdamaged",
    ],
)
def test_other_programs_vectors_are_kept(run, content):
    Path("theirs.txt").write_bytes(content)
    assert "--force" in refused(run, "vectors export glove.6B.100d.txt -o theirs.txt")


def test_a_file_that_appears_during_the_work_is_kept(run, monkeypatch):
    monkeypatch.setattr(cli.printing, "remark", lambda _: Path("out").write_text("mine"))
    assert "--force" in run(f"{FIT} -o out", fails=True)
    assert Path("out").read_text() == "mine"


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")
@pytest.mark.parametrize("output", ["/proc/model", "x" * 300])
def test_an_impossible_output_is_found_before_the_work(run, plsasim, output):
    assert output in refused(run, f"{FIT} -o {output}")
    assert len(plsasim.remarks.splitlines()) == 1


def status_with_no_reader(folder, command, streams):
    reader, writer = os.pipe()
    os.close(reader)
    with start(folder, *command.split(), **dict.fromkeys(streams, writer)) as process:
        os.close(writer)
        return process.communicate()[1] or "", process.returncode


@posix
@pytest.mark.parametrize(
    ("command", "written"),
    [
        (f"{FIT} -o out --report out.html", ["out", "out.html"]),
        ("update news.model new.csv -o out", ["out"]),
        ("curate news.model --hide 0 -o out", ["out"]),
        ("phrases news.csv -o out.csv", ["out.csv"]),
    ],
)
def test_files_are_written_with_no_reader_of_what_is_printed(run, tmp_path, command, written):
    assert status_with_no_reader(tmp_path, command, ["stdout", "stderr"])[1] == 0
    assert all(Path(name).stat().st_size for name in written)


@posix
@pytest.mark.parametrize(
    ("command", "stream", "status"),
    [
        ("infer news.model news.csv", "stdout", 0),
        ("topics news.model", "stdout", 0),
        ("--help", "stdout", 0),
        ("fit absent.csv -o out", "stderr", 1),
    ],
)
def test_a_closed_pipe_is_quiet_and_leaves_the_status(run, tmp_path, command, stream, status):
    assert status_with_no_reader(tmp_path, command, [stream]) == ("", status)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_files_are_written_though_printing_fails(run, tmp_path):
    command = f"{FIT} --report out.html".split()
    with Path("/dev/full").open("w") as full, start(tmp_path, *command, stdout=full) as process:
        assert "cannot print: No space left" in process.communicate()[1]
    assert process.returncode == 0 and Path("out.html").exists()
