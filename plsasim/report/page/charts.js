// Line charts and tables of bars.

function roundTicks(low, high, n) {
  const rough = (high - low || Math.abs(high) || 1) / n;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

const scale = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low || 1)) * (to - from);

function curve(points, floor) {
  const line = points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
  const area = `${points[0][0]},${floor} ${line} ${points.at(-1)[0]},${floor}`;
  return [
    floor && svg("polygon", { class: "area", points: area }),
    svg("polyline", { class: "curve", points: line }),
  ];
}

function sparkline(xs, ys) {
  const x = scale(xs[0], xs.at(-1), 0, 160);
  const y = scale(0, largest(ys), 40, 2);
  const points = xs.map((value, i) => [x(value), y(ys[i])]);
  return svg("svg", { class: "chart", viewBox: "0 0 160 40", "aria-hidden": true }, curve(points, 40));
}

function lineChart({ xs, ys, labels, format, tip, description, fromZero }) {
  const [width, height, left, bottom] = [Math.min(460, innerWidth - 40), 160, 46, 138];
  const ticks = roundTicks(fromZero ? 0 : -largest(ys.map((y) => -y)), largest(ys), 4);
  const x = scale(xs[0], xs.at(-1), left, width - 6);
  const y = scale(ticks[0], ticks.at(-1), bottom, 6);
  const points = xs.map((value, i) => [x(value), y(ys[i])]);
  const rules = ticks.map((tick) => [
    svg("line", { class: "rule", x1: left, x2: width - 6, y1: y(tick), y2: y(tick) }),
    svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
  ]);
  const room = 24 + 7 * labels.at(-1).length;
  const isRound = (label) => xs.length < 25 || /^\d*[05]$|-01$|-\d\d-\d\d$/.test(label);
  const roundOnly = labels.filter(isRound).length > 2;
  let taken = -Infinity;
  const axis = points.map(([at], i) => {
    if (at < taken + room || (roundOnly && !isRound(labels[i]))) return null;
    taken = at;
    const anchor = at > width - room / 3 ? "end" : "middle";
    return svg("text", { x: at, y: height - 4, "text-anchor": anchor }, labels[i]);
  });
  const targets = points.map(([cx, cy], i) => {
    const [from, to] = [i - 1, i + 1].map((j) => (cx + (points[j]?.[0] ?? cx)) / 2);
    const band = svg("rect", { x: from, width: to - from, y: 0, height: bottom });
    return svg("g", { class: "point", "data-tip": tip(i) }, band, svg("circle", { cx, cy, r: 3 }));
  });
  const attributes = {
    class: xs.length < 16 ? "chart sparse" : "chart",
    viewBox: `0 0 ${width} ${height}`,
    style: "max-width: 560px",
    role: "img",
    "aria-label": description,
  };
  return svg("svg", attributes, rules, axis, curve(points, fromZero ? bottom : null), targets);
}

// Each row has a name, a bar for its value, and two figures.
function barTable(headings, rows, nameWidth) {
  const longest = largest(rows.map((row) => row.value)) || 1;
  const widths = [`${nameWidth}%`, "auto", "3.7em", "5.3em"].map((w) => html("col", { style: `width: ${w}` }));
  const head = headings.map(([text, title], i) => html("th", { title, colspan: i === 1 ? 2 : 1 }, text));
  const body = rows.map(({ name, value, figures, matched }) => {
    const bar = html("span", { class: "bar" }, html("i", { style: `width: ${percent(value / longest)}` }));
    return html(
      "tr",
      { class: matched ? "matched" : null },
      html("th", { scope: "row" }, name),
      [bar, ...figures].map((cell) => html("td", {}, cell)),
    );
  });
  const parts = [html("colgroup", {}, widths), html("thead", {}, html("tr", {}, head))];
  return html("table", { class: "bars" }, parts, html("tbody", {}, body));
}
