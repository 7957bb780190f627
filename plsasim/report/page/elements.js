// Building the page. Strings only ever become text nodes or attribute values, never markup.

const report = JSON.parse(document.getElementById("data").textContent);
const { topics, vocabulary, breakdowns } = report;
topics.forEach((topic, row) => (topic.row = row));

const byId = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });
const counted = (n, noun) => `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const ranked = (items, score) => [...items].sort((a, b) => score(b) - score(a));
const linkTo = (topic) => `#topic-${topic.id}`;
const family = (topic) => `family-${topic.place?.family ?? "none"}`;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (text) => html("p", { class: "note" }, text);
const badge = (topic) => html("span", { class: "badge" }, topic.id);

function card(topic, ...children) {
  const name = html("span", { class: "name", title: topic.label }, topic.label);
  const title = html("span", { class: "title" }, badge(topic), name);
  return html("a", { class: `card ${family(topic)}`, href: linkTo(topic) }, title, children);
}

// Shows `draw(few)`, and a button that changes it to `draw(many)`.
function expandable(few, many, label, draw) {
  const box = html("div", {}, draw(few));
  let open = false;
  function click() {
    open = !open;
    box.replaceChildren(draw(open ? many : few));
    button.textContent = open ? "Show fewer" : label;
  }
  const button = html("button", { class: "more", click }, label);
  const whole = html("div", {}, box, many > few && button);
  whole.redraw = () => box.replaceChildren(draw(open ? many : few));
  return whole;
}

// A heading with a button for each breakdown, over `draw(the chosen one)`.
function withChoice(heading, tables, draw) {
  const box = html("div", {});
  const buttons = tables.map((table) => html("button", { click: () => choose(table) }, table.name));
  function choose(chosen) {
    tables.forEach((table, i) => {
      table.chosen = table === chosen;
      buttons[i].setAttribute("aria-pressed", table.chosen);
    });
    heading.textContent = `By ${chosen.name}`;
    box.replaceChildren(...draw(chosen));
  }
  choose(tables.find((table) => table.chosen) ?? tables[0]);
  const choices = tables.length > 1 && html("div", { class: "choices" }, buttons);
  return html("div", {}, html("div", { class: "heading" }, heading, choices), box);
}

function showTip({ target, clientX, clientY }) {
  const tip = byId("tip");
  const text = target.closest?.("[data-tip]")?.dataset.tip;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = `${Math.max(4, Math.min(clientX + 14, innerWidth - 300))}px`;
  tip.style.top = `${Math.min(clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
}
