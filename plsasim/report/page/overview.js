// Under the map: all topics against one column, and the convergence curve.

const bySize = ranked(topics, (topic) => topic.size);

function allTrends(table) {
  const trendCard = (topic) => {
    const shares = sharesIn(table, topic);
    const peak = largest(shares);
    const caption = note(`peak ${percent(peak)} in ${table.labels[shares.indexOf(peak)]}`);
    return card(topic, sparkline(table.positions, shares), caption);
  };
  const span = `${table.labels[0]} to ${table.labels.at(-1)}`;
  return [
    note(`Each topic’s share of the text, ${span}, on its own scale.${omissions(table)}`),
    expandable(20, topics.length, `Show all ${topics.length} topics`, (n) =>
      html("div", { class: "cards" }, bySize.slice(0, n).map(trendCard)),
    ),
  ];
}

function allMixtures(table) {
  const mixture = (label, group) => {
    const share = (topic) => table.basisPoints[topic.row][group] / 1e4;
    const parts = ranked(topics, share).slice(0, 12).filter((topic) => share(topic) >= 0.01);
    const part = (topic, i) => {
      const attributes = {
        class: family(topic),
        "aria-label": topic.label,
        href: linkTo(topic),
        tabindex: i ? -1 : null,
        style: `width: ${percent(share(topic))}`,
        "data-tip": `${topic.id}  ${topic.label}\n${percent(share(topic))} in ${label}`,
      };
      return html("a", attributes, html("span", { class: "name" }, topic.id, html("span", {}, ` ${topic.label}`)));
    };
    const tip = `${label}\n${counted(table.counts[group], "document")}`;
    const name = html("span", { class: "name", "data-tip": tip }, label);
    return html("div", { class: "mixture" }, name, html("div", {}, parts.map(part)));
  };
  const { labels } = table;
  return [
    note(`The leading topics of each group, by share of its text.${omissions(table)}`),
    expandable(20, labels.length, `Show all ${labels.length}`, (n) =>
      html("div", {}, labels.slice(0, n).map(mixture)),
    ),
  ];
}

function drawOverview() {
  drawMap();
  if (breakdowns.length) {
    const draw = (table) => (table.kind === "time" ? allTrends : allMixtures)(table);
    byId("comparison").replaceChildren(withChoice(html("h2", {}), breakdowns, draw));
  }
  if (report.history.length) {
    const [xs, ys] = [0, 1].map((axis) => report.history.map((point) => point[axis]));
    const chart = lineChart({
      xs,
      ys,
      labels: xs.map(String),
      format: grouped,
      tip: (i) => `Iteration ${xs[i]}\nperplexity ${grouped(ys[i])}`,
      description: `Training perplexity goes from ${grouped(ys[0])} to ${grouped(ys.at(-1))}.`,
    });
    byId("convergence").replaceChildren(chart);
  }
}
