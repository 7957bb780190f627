// The list of topics, and moving between views. The address's fragment says which is shown.

const items = [...byId("topics").children];
const orders = {
  size: (topic) => topic.size,
  coherence: (topic) => topic.coherence,
  family: (topic) => topic.size - 2 * (topic.place?.family ?? 99),
  id: (topic) => -topic.id,
};
let listed = topics;
let matches = new Set();

const currentTopic = () => topics.find((topic) => linkTo(topic) === location.hash);

function updateList() {
  const query = byId("search").value.trim();
  const { terms, found } = query ? search(query) : { terms: new Set() };
  matches = terms;
  listed = found
    ? ranked(found.keys(), (topic) => found.get(topic).score)
    : ranked(topics, orders[byId("order").value]);
  for (const topic of listed) {
    const hits = found?.get(topic).terms.slice(0, 8).map((term) => vocabulary.written[term]) ?? [];
    const rest = topic.summary.filter((term) => !hits.includes(term));
    const parts = [...hits.map((term) => html("mark", {}, term)), ...rest];
    const summary = parts.flatMap((part) => [", ", part]).slice(1);
    items[topic.row].querySelector(".summary").replaceChildren(...summary);
  }
  byId("topics").replaceChildren(...listed.map((topic) => items[topic.row]));
  byId("found").textContent = !found ? "" : `${found.size ? counted(found.size, "topic") : "No topic"} with “${query}”`;
  byId("order").disabled = Boolean(found);
  circles.forEach((circle, topic) => circle.classList.toggle("unmatched", found?.has(topic) === false));
}

function draw() {
  const topic = currentTopic();
  byId("overview").hidden = Boolean(topic);
  byId("topic").hidden = !topic;
  byId("tip").hidden = true;
  document.body.classList.toggle("reading", Boolean(topic));
  const stop = listed.includes(topic) ? topic : listed[0]; // Tab visits one link; arrows, the rest
  items.forEach(({ firstChild: link }, row) => {
    link.ariaCurrent = row === topic?.row ? "page" : null;
    link.tabIndex = row === stop?.row ? 0 : -1;
  });
  if (topic) drawTopic(topic, listed, matches);
}

function navigate() {
  draw();
  const topic = currentTopic();
  if (topic) items[topic.row].scrollIntoView({ block: "nearest" });
  // Focus stays in the list while it is on show, so that the arrow keys go on working.
  if (!(byId("topics").offsetParent && byId("topics").contains(document.activeElement))) {
    byId(topic ? "topic" : "overview").querySelector("h2").focus({ preventScroll: true });
  }
  document.querySelector("main").scrollTo(0, 0);
  scrollTo(0, 0);
}

function moveInList(event) {
  const links = [byId("search"), ...byId("topics").querySelectorAll("a")];
  const place = links.indexOf(event.target);
  const next = links[place + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (place >= 0 && next) {
    event.preventDefault();
    next.focus();
  } else if (place === 0 && event.key === "Enter") {
    links[1]?.click();
  }
}

for (const topic of topics) {
  const point = (on) => () => circles.get(topic)?.classList.toggle("pointed", on);
  const [enter, leave] = [point(true), point(false)];
  filled(items[topic.row], { pointerenter: enter, focusin: enter, pointerleave: leave, focusout: leave }, []);
}
for (const control of [byId("search"), byId("order")]) {
  control.addEventListener("input", () => {
    updateList();
    byId("topics").scrollTo(0, 0);
    draw();
  });
}
document.querySelector("nav").addEventListener("keydown", moveInList);
addEventListener("pointermove", showTip);
addEventListener("hashchange", navigate);
matchMedia("(max-width: 559px)").addEventListener("change", () => {
  drawOverview();
  updateList();
});
drawOverview();
updateList();
draw();
if (currentTopic()) items[currentTopic().row].scrollIntoView({ block: "center" });
