"""Small collections with a known answer."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_matrix

THEMES = {
    "oil": [
        "The price of crude oil rose after OPEC cut its output.",
        "Traders bought crude oil, and each barrel left the refinery by tanker.",
        "OPEC sold a barrel of crude oil to the refinery.",
        "A tanker carried the barrels through the pipeline terminal.",
    ],
    "money": [
        "The central bank raised the rate of interest to fight inflation.",
        "Inflation worried the central bank and its governor.",
        "The governor said that the rates of interest on loans would fall.",
        "A bank gives loans, and inflation eats the deposits.",
    ],
    "diplomacy": [
        "The United Nations sent an envoy to discuss the treaty.",
        "An ambassador told the United Nations about the ceasefire.",
        "The envoy and the ambassador signed a peace treaty.",
        "The ceasefire ended with a peace treaty at the embassy.",
    ],
}
RUSSIAN_THEMES = {
    "рынок": [
        "Инвесторы покупают ценные бумаги на бирже.",
        "Курс рубля вырос после продажи ценных бумаг.",
        "Аналитики обсуждали падение курса рубля на бирже.",
        "Брокер следит за курсом рубля и ценными бумагами.",
    ],
    "футбол": [
        "Главный тренер похвалил вратаря после матча.",
        "Болельщики спорили с главным тренером на стадионе.",
        "Вратарь пропустил гол в матче на стадионе.",
        "Нападающий забил гол, и болельщики пели на стадионе.",
    ],
}


def themed_texts(themes=THEMES, per_theme=30, seed=0):
    """Document i is about theme i % len(themes)."""
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(lines, 5)) for _ in range(per_theme) for lines in themes.values()]


def rare_words(consonants="bdfgkmnptz", vowel="o"):
    """A text of 1,000 made-up words. Names are completed only where the vocabulary is so large."""
    syllables = [consonant + vowel for consonant in consonants]
    return ", ".join(
        f"{a}{b}{c}{consonants[0]}" for a in syllables for b in syllables for c in syllables
    )


def planted(n_topics=5, n_documents=300, n_terms=200, length=60, seed=0):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(n_terms, 0.05), n_topics)
    shares = rng.dirichlet(np.full(n_topics, 0.1), n_documents)
    return topics, csr_matrix(rng.poisson(length * shares @ topics))


def worst_match(topics, found):
    """The Bhattacharyya overlap of the worst pair in the best matching."""
    overlap = np.sqrt(topics) @ np.sqrt(found).T
    return overlap[linear_sum_assignment(-overlap)].min()
