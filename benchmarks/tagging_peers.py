"""Runs one peer for tagging.py, in an environment that need not have plsasim.

Reads sentences of words as JSON. Writes the peer's name and each word's form, lemma, tag, features.
"""

import json
import sys
from importlib.metadata import version

Analysis = tuple[str, list[list[tuple[str, str, str, str]]]]


def run_spacy(model: str, sentences: list[list[str]]) -> Analysis:
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(model, exclude=["ner"])  # the parser stays: it tells AUX from VERB
    documents = nlp.pipe(Doc(nlp.vocab, words) for words in sentences)
    found = [[(t.text, t.lemma_, t.pos_, str(t.morph)) for t in doc] for doc in documents]
    return f"spaCy {model} {nlp.meta['version']}", found


def run_natasha(sentences: list[list[str]]) -> Analysis:
    from natasha import MorphVocab, NewsEmbedding, NewsMorphTagger

    vocabulary = MorphVocab()
    found = [
        [
            (
                token.text,
                vocabulary.lemmatize(token.text, token.pos, token.feats),
                token.pos,
                "|".join(map("=".join, token.feats.items())),
            )
            for token in markup.tokens
        ]
        for markup in NewsMorphTagger(NewsEmbedding()).map(sentences)
    ]
    return f"natasha {version('natasha')}", found


if __name__ == "__main__":
    peer, words = sys.argv[1], json.load(sys.stdin)
    json.dump(run_natasha(words) if peer == "natasha" else run_spacy(peer, words), sys.stdout)
