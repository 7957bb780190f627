// The page of one topic.

let relevanceWeight = 1;

const sharesIn = (table, topic) => table.basisPoints[topic.row].map((points) => points / 1e4);
const omissions = ({ omitted }) =>
  omitted ? ` Left out: ${counted(omitted, "document")} with a rare value, no value or no known term.` : "";

function facts(topic) {
  const fact = (figure, text) => html("span", {}, html("b", {}, figure), ` ${text}`);
  const rank = 1 + topics.filter((other) => other.coherence > topic.coherence).length;
  return html(
    "p",
    { class: "facts" },
    fact(percent(topic.size), "of the text"),
    report.documents && [
      fact(counted(topic.documents, "document"), "with this as main topic"),
      fact(topic.coherence.toFixed(2).replace("-", "−"), `coherence, rank ${rank} of ${topics.length}`),
    ],
  );
}

function termsPanel(topic, matches) {
  const headings = [
    ["Term"],
    ["Weight in topic", "The share of this topic's text that is this term"],
    ["Exclusive", "The share of this term's uses that belong to this topic"],
  ];
  const row = (i) => ({
    name: vocabulary.written[topic.terms[i]],
    value: topic.probabilities[i],
    figures: [percent(topic.probabilities[i], 2), percent(topic.ownership[i], 0)],
    matched: matches.has(topic.terms[i]),
  });
  const many = Math.min(40, topic.terms.length);
  const table = expandable(report.shown, many, "Show more terms", (n) =>
    barTable(headings, relevantTerms(topic, relevanceWeight, n).map(row), 45),
  );
  function input() {
    relevanceWeight = 1 - slider.value;
    explanation.textContent =
      relevanceWeight === 1
        ? "The most typical first; a phrase takes the place of its words."
        : `By relevance (λ = ${relevanceWeight.toFixed(2)}): terms rare in other topics rise.`;
    table.redraw();
  }
  const range = { type: "range", min: 0, max: 1, step: 0.05, value: 1 - relevanceWeight };
  const slider = html("input", { ...range, id: "relevance", "aria-label": "Favour distinctive terms", input });
  const explanation = note("");
  input();
  const control = html("span", { class: "slider" }, "Typical", slider, "Distinctive");
  const heading = html("div", { class: "heading" }, html("h3", {}, "Terms"), control);
  return html("div", { id: "terms" }, heading, explanation, table);
}

function trend(table, topic) {
  const { labels, counts } = table;
  const shares = sharesIn(table, topic);
  const peak = shares.indexOf(largest(shares));
  const description = `Share of the text. Highest in ${labels[peak]}, at ${percent(shares[peak])}.`;
  const chart = lineChart({
    xs: table.positions,
    ys: shares,
    labels,
    format: (share) => `${+(100 * share).toFixed(3)}%`,
    tip: (i) => `${labels[i]}: ${percent(shares[i])}\n${counted(counts[i], "document")}`,
    description,
    fromZero: true,
  });
  return [note(description + omissions(table)), chart];
}

function groupBars(table, topic, few) {
  const shares = sharesIn(table, topic);
  const rows = table.labels.map((name, i) => ({
    name,
    value: shares[i],
    figures: [percent(shares[i]), grouped(table.counts[i])],
  }));
  const nameWidth = Math.min(45, 12 + 1.8 * largest(table.labels.map((label) => label.length)));
  const inOrder = table.kind === "ordered";
  const order = inOrder ? rows : ranked(rows, (row) => row.value);
  const bars = expandable(inOrder ? rows.length : few, rows.length, `Show all ${rows.length}`, (n) =>
    barTable([[table.name], ["Share of text"], ["Documents"]], order.slice(0, n), nameWidth),
  );
  return [note(`Across all documents, ${percent(topic.size)}.${omissions(table)}`), bars];
}

function prevalencePanel(topic) {
  const times = breakdowns.filter((table) => table.kind === "time");
  const groups = breakdowns.filter((table) => table.kind !== "time");
  const panel = (tables, draw) => tables.length > 0 && withChoice(html("h3", {}), tables, draw);
  return html(
    "div",
    { id: "prevalence", class: "stack" },
    panel(times, (table) => trend(table, topic)),
    panel(groups, (table) => groupBars(table, topic, times.length ? 5 : report.shown)),
  );
}

function excerptFigure({ document, share, pieces, caption }) {
  const values = caption.length ? caption : [["document", grouped(document + 1)]];
  return html(
    "figure",
    {},
    html(
      "figcaption",
      {},
      html("b", {}, `${percent(share, 0)} this topic`),
      values.map(([name, value]) => html("span", {}, `${name}: ${value}`)),
    ),
    html(
      "blockquote",
      { lang: report.language, dir: "auto" },
      pieces.map((piece, i) => (i % 2 ? html("mark", {}, piece) : piece)),
    ),
  );
}

function similarPanel(topic) {
  const cards = (topic.place?.similar ?? []).map((row) =>
    card(topics[row], note(topics[row].summary.slice(0, 5).join(", "))),
  );
  const heading = [html("h3", {}, "Nearest topics"), note("Those whose terms overlap most with this one’s.")];
  return cards.length > 0 && html("div", {}, heading, html("div", { class: "cards" }, cards));
}

// `order` is that of the list, and `matches` holds the terms that were searched for.
function drawTopic(topic, order, matches) {
  const step = (by, text) => {
    const other = order[order.indexOf(topic) + by];
    return other && html("a", { href: linkTo(other) }, text);
  };
  const home = html("a", { href: "#overview" }, "← Overview");
  const beside = breakdowns.length ? prevalencePanel(topic) : similarPanel(topic);
  byId("topic").replaceChildren();
  filled(byId("topic"), { class: family(topic) }, [
    html("p", { class: "steps" }, home, step(-1, "Previous"), step(1, "Next")),
    html("h2", { tabindex: -1 }, badge(topic), topic.label),
    facts(topic),
    html("section", { class: "halves" }, termsPanel(topic, matches), beside),
    topic.excerpts?.length > 0 &&
      html(
        "section",
        {},
        html("h3", {}, "Typical documents"),
        note("From each, the passage richest in this topic’s terms. Contact and card details are masked."),
        html("div", { class: "excerpts" }, topic.excerpts.map(excerptFigure)),
      ),
    html("section", {}, breakdowns.length > 0 && similarPanel(topic)),
  ]);
}
