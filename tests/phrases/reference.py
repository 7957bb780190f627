"""Slow, obvious versions of the phrase methods, on lists of tokens in which "." is a barrier."""

import math
from collections import Counter, defaultdict

from hypothesis import strategies as st

WORDS = ["alpha", "beta", "gamma", "delta", "of", "not", "."]
documents = st.lists(st.lists(st.sampled_from(WORDS + WORDS[:3]), max_size=40), max_size=6)


def chunks(document):
    result = [[]]
    for word in document:
        result += [["."], []] if word == "." else [[*result.pop(), word]]
    return result


def ngram_counts(docs, max_words):
    return Counter(
        tuple(chunk[i : i + n])
        for document in docs
        for chunk in chunks(document)
        for n in range(1, max_words + 1)
        for i in range(len(chunk) - n + 1)
    )


def measures(a, fx, fy, n, right, left):
    b, c, d = fx - a, fy - a, n - fx - fy + a
    mi, dice = math.log2(a * n / (fx * fy)), 2 * a / (fx + fy)
    cells = (a, fx, fy), (b, fx, n - fy), (c, n - fx, fy), (d, n - fx, n - fy)
    return {
        "tf": a,
        "mi": mi,
        "augmented_mi": math.log2(a * n / ((b or 0.5) * (c or 0.5))),
        "normalized_mi": mi / -math.log2(a / n),
        "true_mi": a * mi,
        "cubic_mi": math.log2(a**3 * n / (fx * fy)),
        "scp": a * a / (fx * fy),
        "dice": dice,
        "modified_dice": math.log2(a) * dice,
        "gravity_count": math.log2(a * right / fx) + math.log2(a * left / fy),
        "simple_matching": (a + d) / n,
        "yule": (a * d - b * c) / (a * d + b * c),
        "kulczynski": (a / fx + a / fy) / 2,
        "jaccard": a / (a + b + c),
        "t_score": (a - fx * fy / n) / math.sqrt(a),
        "chi_square": n * (a * d - b * c) ** 2 / (fx * fy * (n - fx) * (n - fy)),
        "log_likelihood": 2 * sum(o * math.log(o * n / (x * y)) for o, x, y in cells if o),
    }


def merge_longest(document, phrases):
    merged, i = [], 0
    while i < len(document):
        n = max((len(p) for p in phrases if tuple(document[i : i + len(p)]) == p), default=1)
        merged.append(" ".join(document[i : i + n]))
        i += n
    return merged


def topmine(docs, min_count, threshold, max_words):
    f, total = ngram_counts(docs, max_words), sum(map(len, docs))

    def significance(p, q):
        joint = f[p + q]
        return (joint - f[p] * f[q] / total) / math.sqrt(joint) if joint >= min_count else -math.inf

    def segment(chunk):
        units = [(word,) for word in chunk]
        while max(scores := list(map(significance, units, units[1:])), default=-1e9) >= threshold:
            i = scores.index(max(scores))
            units[i : i + 2] = [units[i] + units[i + 1]]
        return map(" ".join, units)

    return [[unit for chunk in chunks(doc) for unit in segment(chunk)] for doc in docs]


def c_values(docs, min_count, max_words):
    f = {g: n for g, n in ngram_counts(docs, max_words).items() if n >= min_count and len(g) > 1}
    values = {}
    for a in f:
        longer = [f[b] for b in f if a != b and f" {' '.join(a)} " in f" {' '.join(b)} "]
        values[a] = math.log2(len(a)) * (f[a] - sum(longer) / max(len(longer), 1))
    return values


def nc_values(docs, min_count, max_words, n_top):
    values, f = c_values(docs, min_count, max_words), ngram_counts(docs, max_words)
    contexts = defaultdict(list)
    for a in values:
        for doc in docs:
            for i in range(len(doc)):
                if tuple(doc[i : i + len(a)]) == a:
                    around = doc[max(i - 1, 0) : i] + doc[i + len(a) : i + len(a) + 1]
                    contexts[a] += [word for word in around if word != "."]
    top = sorted(values, key=lambda a: (-values[a], -f[a], a))[:n_top]

    def weight(b):
        times = [contexts[a].count(b) for a in top]
        return (sum(map(bool, times)) / len(top) + sum(times) / f[b,]) / 2

    log_total = math.log(max(sum(map(len, docs)), 2))
    return {a: values[a] * (1 + sum(map(weight, set(contexts[a])))) / log_total for a in values}


def significance(docs, min_count, threshold, window):
    def near(doc, i, window):
        stop = min(i + window + 1, len(doc))
        return [j for j in range(i + 1, stop) if "." not in doc[i : j + 1]]

    def count(docs, window):
        return Counter(
            (doc[i], doc[j]) for doc in docs for i in range(len(doc)) for j in near(doc, i, window)
        )

    def merge(doc, pairs, window):
        doc = list(doc)
        for i in range(len(doc)):
            j = next((j for j in near(doc, i, window) if (doc[i], doc[j]) in pairs), None)
            if j is not None:
                doc[i], doc[j] = f"{doc[i]} {doc[j]}", None
        return [word for word in doc if word]

    negated = {pair for pair, n in count(docs, 1).items() if pair[0] == "not" and n >= min_count}
    docs = [merge(doc, negated, 1) for doc in docs]
    for _ in range(2):
        f = Counter(word for doc in docs for word in doc)
        pairs = {
            (x, y)
            for (x, y), n in count(docs, window).items()
            if x != y and min(len(x), len(y)) > 3
            if n >= min_count and n / f[x] + n / f[y] > threshold
        }
        docs = [merge(doc, pairs, window) for doc in docs]
    return docs
