"""Made-up texts in which "bank" has a sense in each of two topics."""

import numpy as np

SEEDS = {"finance": ["loan", "interest rate"], "rivers": ["fish", "boat"]}
ALIKE = {"finance": ["bank", "lender", "creditor"], "rivers": ["bank", "shore", "riverside"]}
FRAMES = {
    "finance": ["The {} approved large loans.", "Our {} raised its interest rates sharply."],
    "rivers": ["Fish swim near a muddy {}.", "Boats drifted towards that grassy {}."],
}
OTHERS = ["She wrote a long letter.", "He opened the window.", "They sang all night."]


def bank_texts(n=600):
    random = np.random.default_rng(0)
    texts = [
        str(random.choice(FRAMES[topic])).format(random.choice(ALIKE[topic]))
        for _ in range(n // 2)
        for topic in SEEDS
    ]
    return texts + OTHERS * 10
