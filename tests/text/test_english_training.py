"""The training script on a tiny treebank, and the treebank reader and scores."""

import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest
from safetensors.numpy import load_file

from plsasim.text.languages.english import EnglishTagger
from plsasim.text.languages.english.model import Model
from scripts.treebank import Word, annotate, lemma_accuracy, phrase_f1, read_conllu

SCRIPT = Path(__file__).parents[2] / "scripts" / "train_english.py"
PAST = "Mood=Ind|Tense=Past|VerbForm=Fin"


def row(number, form, lemma, tag, features="_", head=0, notes="_"):
    return f"{number}\t{form}\t{lemma}\t{tag}\t_\t{features}\t{head}\tdep\t_\t{notes}\n"


def train(folder, treebank, seed="0"):
    output = folder / f"{seed}.safetensors"
    command = [sys.executable, SCRIPT, folder / treebank, "--wordnet", folder, "--output", output]
    environment = os.environ | {"PYTHONHASHSEED": seed}
    return subprocess.run(command, env=environment, capture_output=True, text=True), output


def test_training_is_repeatable_and_learns(tmp_path):
    text = "".join(
        f"# sent_id = {'ab'[n % 2]}-{n}-1\n"
        + row(1, "We", "we", "PRON")
        + row(2, "saw", "see", "VERB", PAST)
        + row(3, "the", "the", "DET")
        + row(4, noun, noun, "NOUN")
        + "\n"
        for n, noun in enumerate(["saw", "cat", "dog"] * 20)
    )
    (tmp_path / "tiny.conllu").write_text(text, "utf-8")
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{part}").touch()
        (tmp_path / f"{part}.exc").touch()
    (tmp_path / "data.noun").write_text("1 05 n 02 goose 0 cat 0 000 | animals\n", "utf-8")
    (tmp_path / "noun.exc").write_text("geese goose\n", "utf-8")
    (tmp_path / "cntlist.rev").write_text("cat%1:05:00:: 1 18\n", "utf-8")
    (_, first), (_, second) = (train(tmp_path, "tiny.conllu", seed) for seed in "12")
    assert first.read_bytes() == second.read_bytes()
    tagger = EnglishTagger(Model(load_file(first)))
    found = annotate(tagger, [["We", "saw", "the", noun] for noun in ("saw", "geese")])
    assert [[word.lemma for word in words[1::2]] for words in found] == [
        ["see", "saw"],
        ["see", "goose"],
    ]


def test_training_names_a_missing_file(tmp_path):
    run, output = train(tmp_path, "absent.conllu")
    assert run.returncode == 2 and "absent.conllu" in run.stderr and not output.exists()


def test_read_conllu_skips_ranges_and_empty_nodes(tmp_path):
    text = (
        "# sent_id = one\n"
        + row("1-2", "I'm", "_", "_")
        + row(1, "I", "I", "PRON", head=2, notes="SpaceAfter=No")
        + row(2, "'m", "be", "AUX")
        + row("2.1", "here", "here", "ADV")
    )
    (tmp_path / "a.conllu.xz").write_bytes(lzma.compress(text.encode()))
    words = [Word("I", "I", "PRON", "_", 1, "dep", False), Word("'m", "be", "AUX", "_", -1, "dep")]
    assert read_conllu(tmp_path / "a.conllu.xz") == [("one", words)]


def test_scores():
    def sentence(tags, lemmas="abcde"):
        return [list(map(Word, ["a", "b", "Of", "d", "e"], lemmas, tags.split()))]

    gold = sentence("ADJ NOUN ADP PROPN NOUN", "abcdё")
    patterns = ("ADJ NOUN", "NOUN NOUN", "NOUN of NOUN")
    found = sentence("NOUN NOUN ADP NOUN VERB")
    assert phrase_f1(gold, found, patterns) == pytest.approx(80)
    assert phrase_f1(gold, found, patterns, strict=True) == pytest.approx(40)
    assert lemma_accuracy(gold, sentence("ADJ NOUN X X NOUN", "Axcdе")) == pytest.approx(200 / 3)
    genitive = [[Word("a", "a", "NOUN"), Word("b", "b", "NOUN", "Case=Gen|Number=Sing")]]
    assert phrase_f1(genitive, [[genitive[0][0]] * 2], ["NOUN NOUN:gen"]) == 0
