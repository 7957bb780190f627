// Ranking a topic's terms, and finding the topics of a term.

const fold = (text) => text.normalize("NFC").toLowerCase().replaceAll("ё", "е");
const lemmasOf = (term) => vocabulary.lemmas[term] || vocabulary.written[term];

// Places in the topic's pool by relevance (Sievert and Shirley, 2014); weight 1 is the model's list.
function relevantTerms(topic, weight, n) {
  const relevance = topic.merits.map(
    (p, i) => weight * Math.log(p) + (1 - weight) * Math.log(topic.ownership[i] || 1e-300),
  );
  const ranking = ranked(relevance.keys(), (i) => relevance[i]);
  return withoutRepeats(ranking, (i) => lemmasOf(topic.terms[i]), n);
}

// The rule of `without_repeats` in Python, which a browser test holds it to.
function withoutRepeats(ranking, textOf, n) {
  const within = (some, all) => [...some].every((word) => all.has(word));
  let chosen = [];
  for (const place of ranking) {
    if (chosen.length === n) break;
    const entry = { place, words: new Set(textOf(place).trim().split(/\s+/)) };
    if (chosen.some((other) => within(entry.words, other.words))) continue;
    if (chosen.some((other) => other.words.size > 1 && within(other.words, entry.words))) continue;
    const others = chosen.filter((other) => !within(other.words, entry.words));
    const uses = (word) => others.filter((other) => other.words.has(word)).length;
    if ([...entry.words].every((word) => uses(word) < report.mostTermsWithOneWord)) {
      const replaced = chosen.map((other) => (others.includes(other) ? other : entry));
      chosen = [...new Set([...replaced, entry])];
    }
  }
  return chosen.map((entry) => entry.place);
}

let searchKeys;

// The terms with a word that begins as `query` does, and for each topic its uses of them.
function search(query) {
  const spaced = (text) => ` ${fold(text).trim().replace(/[\s-]+/g, " ")} `;
  searchKeys ??= vocabulary.written.map((form, term) => spaced(form) + "|" + spaced(lemmasOf(term)));
  const whole = spaced(query);
  const start = whole.trimEnd();
  const terms = new Set();
  const uses = topics.map(() => new Map());
  searchKeys.forEach((key, term) => {
    if (!key.includes(start)) return;
    terms.add(term);
    // Asked for "war", "warming" matters less.
    const weight = vocabulary.counts[term] * (key.includes(whole) ? 1 : 0.05);
    for (let i = vocabulary.starts[term]; i < vocabulary.starts[term + 1]; i++) {
      uses[vocabulary.rows[i]].set(term, weight * vocabulary.percents[i]);
    }
  });
  const found = new Map();
  for (const topic of topics) {
    const own = uses[topic.row];
    // A topic that lists the term is a match even if it has few of the term's uses.
    for (const term of topic.terms.slice(0, 2 * report.shown)) {
      if (terms.has(term) && !own.has(term)) own.set(term, 0);
    }
    const best = ranked(own.keys(), (term) => own.get(term));
    const score = best.reduce((sum, term) => sum + own.get(term), 0);
    const named = spaced(topic.label).includes(start);
    if (best.length || named) found.set(topic, { terms: best, score: named && !best.length ? 1e300 : score });
  }
  return { terms, found };
}
