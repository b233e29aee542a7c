// The charts, as SVG. Each takes a width and returns its shapes and their height.

const COLOURS = { complaints: "#d55e00", praise: "#0072b2", mentions: "#009e73" };
const FONT = "system-ui, sans-serif";
const FAINT = { opacity: 0.7, "font-size": 11 };
const BOLD = { "font-weight": 600 };
const RIGHT = { "text-anchor": "end" };
const CENTRED = { "text-anchor": "middle" };

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const points = (value) => (100 * value).toFixed(value > 0 && value < 0.0095 ? 1 : 0);
const percent = (value) => `${points(value)}%`;
const range = ({ low, high }) => `${points(low)}–${percent(high)}`;
const signed = (value, digits) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
const described = (one) => `${number(one.count)} of ${counted(one.total, "review")}: ${percent(one.value)} (${range(one)})`;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const text = (x, y, words, ...styles) => shape("text", Object.assign({ x, y }, ...styles), words);
const line = (x1, y1, x2, y2, style) => shape("line", { x1, y1, x2, y2, stroke: "currentColor", ...style });
const tip = (words, ...shapes) => shape("g", {}, shape("title", {}, words), ...shapes);
const dot = (cx, cy, r, colour, isThin) => shape("circle", { cx, cy, r, stroke: colour, "stroke-width": 1.5, fill: isThin ? "Canvas" : colour });

function asSvg({ shapes, width, height }) {
  return shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, fill: "currentColor", "font-family": FONT, "font-size": 13 }, ...shapes);
}

const ruler = document.createElement("canvas").getContext("2d");

function fits(words, width, font = "600 13px") {
  ruler.font = `${font} ${FONT}`;
  return ruler.measureText(words).width <= width;
}

function shortened(words, width, font) {
  if (fits(words, width, font)) return words;
  const letters = Array.from(words);
  // The end stays, since it is often all that tells two products' names apart.
  const cut = (kept) => `${letters.slice(0, kept - Math.ceil(kept / 3)).join("")}…${letters.slice(-Math.ceil(kept / 3)).join("")}`;
  let kept = Math.min(letters.length - 1, 150);
  while (kept > 2 && !fits(cut(kept), width, font)) kept -= 1;
  return cut(kept);
}

function wrapped(words, width, font) {
  const lines = [];
  for (const word of words.split(" ")) {
    lines.push(lines.length && fits(`${lines.at(-1)} ${word}`, width, font) ? `${lines.pop()} ${word}` : word);
  }
  return lines.map((one) => shortened(one, width, font));
}

// Rows are { name, shares: { kind: share } }. All kinds have one scale.
function rankingChart(rows, kinds, width) {
  const left = Math.min(190, 0.3 * width);
  const column = (width - left) / kinds.length;
  const scale = (column - 52) / Math.max(...rows.flatMap((row) => kinds.map((kind) => row.shares[kind].high)));
  const shapes = kinds.map((kind, n) => text(left + n * column + 42, 14, capital(kind), BOLD, { fill: COLOURS[kind] }));
  rows.forEach(({ name, shares }, at) => {
    const y = 38 + 30 * at;
    shapes.push(tip(name, text(0, y + 4, shortened(name, left - 4), BOLD)), ...kinds.map((kind, n) => {
      const [x, { value, low, high }] = [left + n * column + 42, shares[kind]];
      return tip(
        `${name}, ${kind}: ${described(shares[kind])}`,
        text(x - 6, y + 4, percent(value), RIGHT),
        shape("rect", { x, y: y - 9, width: value * scale, height: 18, rx: 2, fill: COLOURS[kind], opacity: 0.85 }),
        line(x + low * scale, y, x + high * scale, y, { "stroke-width": 1.5, opacity: 0.75 }),
      );
    }));
  });
  return { shapes, width, height: 26 + 30 * rows.length };
}

// Rows are { name, total, isThin, shares: [one for each theme] }. The first row and theme are the totals.
function groupChart(rows, themes, kind, least) {
  const left = Math.min(170, 0.36 * least);
  const isWide = themes.some((theme) => theme.split(" ").some((word) => !fits(word, 72, "600 10.5px")));
  const column = Math.min(150, Math.max(isWide ? 84 : 74, (least - left) / themes.length));
  const shapes = themes.map((theme, n) => {
    const lines = wrapped(theme, column, "600 10.5px").slice(0, 2);
    const x = left + (n + 0.5) * column;
    return tip(theme, ...lines.map((words, at) => text(x, 39 + 13 * (at - lines.length), words, BOLD, CENTRED, { "font-size": 10.5 })));
  });
  const highest = Math.max(0.01, ...rows.filter((row) => !row.isThin).flatMap((row) => row.shares.slice(1).map((one) => one.value)));
  rows.forEach(({ name, total, isThin, shares }, at) => {
    const y = 34 + 38 * at;
    shapes.push(tip(name, text(0, y + 16, shortened(name, left - 6), BOLD), text(0, y + 30, counted(total, "review") + (isThin ? ", thin" : ""), FAINT)));
    shapes.push(...shares.map((one, n) => {
      const [x, overall] = [left + n * column, rows[0].shares[n].value];
      const arrow = isThin ? "" : one.low > overall + 1e-9 ? " ▲" : one.high < overall - 1e-9 ? " ▼" : "";
      const paint = isThin ? { fill: "none", stroke: "#8888", "stroke-dasharray": 3 }
        : at && n ? { fill: COLOURS[kind], opacity: 0.03 + 0.6 * one.value / highest } : { fill: "#8882" };
      return tip(
        `${name}, ${themes[n]}: ${described(one)}`,
        shape("rect", { x: x + 1, y: y + 1, width: column - 2, height: 36, rx: 3, ...paint }),
        text(x + column / 2, y + 17, percent(one.value) + arrow, CENTRED, arrow ? BOLD : {}),
        text(x + column / 2, y + 31, range(one), CENTRED, FAINT),
      );
    }));
  });
  return { shapes, width: left + column * themes.length, height: 36 + 38 * rows.length };
}

// Panels are { name, verdict, isClear, shares: [one for each period, with isThin] }.
function trendChart(panels, periods, kind, width) {
  const across = Math.max(1, Math.floor(width / 290));
  const [wide, high, colour] = [width / across, 178, COLOURS[kind]];
  const x = (at) => 42 + (wide - 72) * (periods.length > 1 ? at / (periods.length - 1) : 0.5);
  const step = Math.ceil(periods.length / Math.floor((wide - 40) / (7 * periods[0].length + 14)));
  const shapes = panels.map(({ name, verdict, isClear, shares }, n) => {
    const seen = shares.map((one, at) => ({ ...one, at })).filter((one) => one.total);
    const solid = seen.filter((one) => !one.isThin);
    const most = Math.max(...seen.map((one) => one.value), ...(solid.length ? solid : seen).map((one) => one.high));
    const top = most > 0.1 ? Math.ceil(most * 10 - 1e-9) / 10 : Math.ceil(most * 50) / 50;
    const y = (value) => 142 - 96 * Math.min(value / top, 1);
    const path = (some, key) => some.map((one) => `${x(one.at)},${y(one[key])}`).join(" ");
    return shape(
      "g", { transform: `translate(${n % across * wide} ${Math.floor(n / across) * high})` },
      text(0, 15, shortened(name, wide - 20), BOLD),
      text(0, 31, verdict, isClear ? { ...BOLD, fill: colour, "font-size": 11 } : FAINT),
      ...[0, top / 2, top].flatMap((value) => [line(38, y(value), wide - 26, y(value), { opacity: 0.15 }), text(33, y(value) + 4, percent(value), FAINT, RIGHT)]),
      ...periods.flatMap((period, at) => (at % step ? [] : text(x(at), 158, period, FAINT, CENTRED))),
      shape("polygon", { points: `${path(seen, "high")} ${path(seen.toReversed(), "low")}`, fill: colour, opacity: 0.15 }),
      shape("polyline", { points: path(seen, "value"), fill: "none", stroke: colour, "stroke-width": 2 }),
      ...seen.map((one) => tip(`${name}, ${periods[one.at]}: ${described(one)}`, dot(x(one.at), y(one.value), 2.8, colour, one.isThin))),
    );
  });
  return { shapes, width, height: high * Math.ceil(panels.length / across) - 10 };
}

// Rows are a meanDifference with { name, isThin }.
function ratingChart(rows, kind, width) {
  const left = Math.min(200, 0.42 * width) + 44;
  const ends = rows.flatMap((row) => [row.low, row.high]);
  const [least, most] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  const x = (value) => left + 16 + (width - left - 34) * (value - least) / (most - least || 1);
  const height = 22 + 38 * rows.length;
  const step = [0.5, 1, 2, 5, 10, 20, 50].find((size) => x(size) - x(0) > 40) ?? most - least;
  const shapes = [];
  for (let tick = Math.ceil(least / step) * step; tick <= most; tick += step || Infinity) {
    shapes.push(line(x(tick), 18, x(tick), height, { opacity: tick ? 0.12 : 0.6 }), text(x(tick), 12, tick ? signed(tick, 1) : "0", FAINT, CENTRED));
  }
  rows.forEach((row, at) => {
    const y = 40 + 38 * at;
    shapes.push(tip(
      `${row.name}: ${signed(row.value, 2)} (${signed(row.low, 2)} to ${signed(row.high, 2)})`,
      text(0, y - 2, shortened(row.name, left - 44), BOLD),
      text(0, y + 12, `${row.mean.toFixed(1)} vs ${row.restMean.toFixed(1)}, ${counted(row.count, "review")}${row.isThin ? ", thin" : ""}`, FAINT),
      text(left, y - 2, signed(row.value, 1), RIGHT, BOLD),
      line(x(row.low), y, x(row.high), y, { stroke: COLOURS[kind], "stroke-width": 2 }),
      dot(x(row.value), y, 5, COLOURS[kind], row.isThin),
    ));
  });
  return { shapes, width, height };
}

// A picture has the same width on any screen, and says by itself what it shows.
async function savePicture(draw, title, caption, file) {
  const chart = draw(960);
  const lines = caption.flatMap((words) => wrapped(words, Math.max(960, chart.width), "12px"));
  const [width, height] = [Math.max(960, chart.width) + 48, chart.height + 92 + 17 * lines.length];
  const picture = asSvg({ width, height, shapes: [
    shape("rect", { width, height, fill: "white" }),
    text(24, 38, shortened(title, width - 48, "600 20px"), BOLD, { "font-size": 20 }),
    shape("g", { transform: "translate(24 56)" }, ...chart.shapes),
    ...lines.map((words, at) => text(24, chart.height + 84 + 17 * at, words, FAINT, { "font-size": 12 })),
  ] });
  const xml = new XMLSerializer().serializeToString(picture).replace(/[\0-\x1f\ufffe\uffff]/g, " "); // not allowed in XML
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(xml)}` });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: file }).click();
}
