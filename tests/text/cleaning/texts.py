"""Documents that share no sentence, and things to add to them."""

import numpy as np

FOOTER = "Copyright {} Acme Publishing. All rights reserved."
SPAM = "Claim the free casino bonus, and spin the golden wheel for a barrel of cash"
NOUNS = [
    "oil barrel tanker refinery pipeline terminal cargo harbour engine fuel diesel pump",
    "bank loan deposit inflation governor mortgage credit currency budget pension wage tax",
    "treaty envoy embassy ceasefire border summit army refugee minister truce ally frontier",
]


def varied_texts(n=300, n_sentences=2):
    """Document i is about theme i % 3."""
    rng = np.random.default_rng(0)

    def sentence(theme):
        a, b, c, d = rng.choice(NOUNS[theme].split(), 4, replace=False)
        x, y = rng.choice(["near", "with", "after", "under", "behind", "for"], 2)
        return f"The {a} {b} is {x} the {c} {y} a {d}."

    return [" ".join(sentence(i % 3) for _ in range(n_sentences)) for i in range(n)]


def with_footer(texts, every=1):
    """An `every` that 3 does not divide spreads the footer over the themes."""
    footers = (f" {FOOTER.format(1990 + i % 31)}" * (i % every == 0) for i in range(len(texts)))
    return list(map(str.__add__, texts, footers))


def pasted(n):
    forms = SPAM, SPAM.upper(), SPAM.replace(" ", "  ")
    return [f"{forms[i % 3]} {i}{'!' * (i % 2)}" + f" ref{i}x" * (i % 5 == 4) for i in range(n)]
