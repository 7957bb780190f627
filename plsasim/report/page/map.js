// The map of topics. The list beside it offers the same links to the keyboard.

const circles = new Map();
const ruler = document.createElement("canvas").getContext("2d");

// The largest setting of a label that fits in its circle, or nothing if none is legible.
function fittedLabel(label, radius, smallest) {
  ruler.font = `550 100px ${getComputedStyle(document.body).fontFamily}`;
  const words = label.split(" ");
  const settings = [[label], label.split(/(?<=,) /)];
  for (let cut = 1; cut < words.length; cut++) {
    settings.push([words.slice(0, cut).join(" "), words.slice(cut).join(" ")]);
  }
  const fits = settings.map((lines) => {
    const width = largest(lines.map((line) => ruler.measureText(line).width)) / 100;
    const size = (1.9 * radius) / Math.hypot(width, 1.15 * (lines.length + 0.6));
    return { lines, size: Math.min(size, 10 + radius / 9) };
  });
  const [best] = ranked(fits, (fit) => fit.size);
  if (best.size >= smallest) return best;
  return label.includes(", ") ? fittedLabel(label.split(", ")[0], radius, smallest) : null;
}

function circleOf(topic, pixel, upright) {
  const { x, y, radius } = topic.place;
  const fit = fittedLabel(topic.label, radius, 8 * pixel);
  const { lines, size } = fit ?? { lines: [], size: Math.min(radius, 14 * pixel) };
  const at = (line) => 1.15 * size * (line - lines.length / 2);
  const attributes = {
    href: linkTo(topic),
    class: family(topic),
    tabindex: -1,
    transform: upright ? `translate(${y} ${x})` : `translate(${x} ${y})`,
    "data-tip": `${topic.id}  ${topic.label} · ${percent(topic.size)}\n${topic.summary.join(", ")}`,
  };
  return svg(
    "a",
    attributes,
    svg("circle", { r: radius }),
    svg("text", { class: "number", y: at(0), "font-size": 0.85 * size }, topic.id),
    lines.map((line, i) => svg("text", { y: at(i + 1), "font-size": size }, line)),
  );
}

function drawMap() {
  const upright = innerWidth < 560;
  const { width, height } = report.map;
  const placed = topics.filter((topic) => topic.place);
  const down = upright ? "x" : "y";
  const reach = largest(placed.map(({ place }) => place[down] + place.radius)) + 4;
  const top = (upright ? width : height) - reach; // the circles are centred
  const across = upright ? height : width;
  const pixel = across / Math.min(document.querySelector("main").clientWidth - 40, 1120);
  for (const topic of placed) circles.set(topic, circleOf(topic, pixel, upright));
  const attributes = { viewBox: `0 ${top} ${across} ${reach - top}`, "aria-hidden": true };
  byId("map").replaceChildren(svg("svg", attributes, [...circles.values()]));
}
