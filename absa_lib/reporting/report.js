// Filters and counts the mentions, and fills the page. Users' text enters it only as text nodes.

const data = JSON.parse(document.getElementById("contents").textContent);
const form = document.getElementById("controls");
const controls = form.elements;
const SENTIMENTS = { complaints: "negative", praise: "positive" };
const ONE = { complaints: "a complaint", praise: "praise", mentions: "a mention" };

function unpacked(table) {
  const columns = Object.entries(table);
  return columns[0][1][1].map((_, row) => {
    const made = {};
    for (const [name, [values, codes]] of columns) made[name] = values[codes[row]];
    return made;
  });
}

const reviews = unpacked(data.reviews);
const mentions = unpacked(data.mentions);
for (const mention of mentions) mention.review = reviews[mention.review];
const hasOpinion = (mention) => mention.opinions !== "";
const isThin = (total) => total < data.thin;

function countBy(items, key) {
  const counts = new Map();
  for (const item of items) counts.set(key(item), (counts.get(key(item)) ?? 0) + 1);
  return counts;
}

const largestFirst = (counts) => [...counts].sort((a, b) => b[1] - a[1]);
const groups = largestFirst(countBy(reviews, (review) => review.group));

// Counting

// For each kind, the set of reviews that have it among these mentions.
function tally(name, found) {
  const made = { name, found, complaints: new Set(), praise: new Set(), mentions: new Set() };
  for (const { sentiment, review } of found) {
    made.mentions.add(review);
    if (sentiment === "negative") made.complaints.add(review);
    if (sentiment === "positive") made.praise.add(review);
  }
  return made;
}

function ranked(found, key, kind) {
  const tallies = [...Map.groupBy(found, (mention) => mention[key])].map(([name, some]) => tally(name, some));
  return tallies.sort((a, b) => b[kind].size - a[kind].size || b.mentions.size - a.mentions.size || (a.name < b.name ? -1 : 1));
}

function currentView() {
  const [kind, query] = [controls.rank.value || data.kinds[0], controls.search.value.trim().toLowerCase()];
  const [least, needsOpinion] = [controls.confidence.valueAsNumber, controls.explicit.checked];
  const group = groups[controls.group.value]?.[0];
  const matches = (m) => (m.searched ??= `${m.theme}\n${m.aspect}\n${m.quote}`.toLowerCase()).includes(query);
  const inAnyGroup = mentions.filter((m) => m.confidence >= least && (!needsOpinion || hasOpinion(m)) && (!query || matches(m)));
  const found = group ? inAnyGroup.filter((mention) => mention.review.group === group) : inAnyGroup;
  const themes = ranked(found, "theme", kind);
  return {
    kind, group, inAnyGroup, themes,
    reviews: group ? reviews.filter((review) => review.group === group) : reviews,
    any: tally(data.anyTheme, found),
    top: themes.filter((theme) => theme[kind].size).slice(0, Number(controls.top.value)),
    filters: [
      group && `${data.columns.group}: ${group}`,
      query && `matching “${query}”`,
      least && `confidence at least ${least}`,
      needsOpinion && "only with an opinion word",
    ].filter(Boolean),
  };
}

// The figures. Each returns its title, its main finding, a note on how to read it, and its chart.

function themesFigure({ kind, top, reviews }) {
  const kinds = kind === "mentions" ? [kind, ...data.kinds.slice(0, -1)] : data.kinds.slice(0, -1);
  const rows = top.map((theme) => ({ name: theme.name, shares: Object.fromEntries(kinds.map((k) => [k, share(theme[k].size, reviews.length)])) }));
  return {
    title: `Themes with the most ${kind}`,
    finding: `${rows.slice(0, 3).map((row, at) => `“${row.name}” (${percent(row.shares[kind].value)}${at ? "" : " of reviews"})`).join(", then ")}.`,
    note: "A bar is a share of reviews, and its line is the 95% interval.",
    draw: (width) => rankingChart(rows, kinds, width),
  };
}

let groupsShown = 15;

// The other groups stay in view when one is chosen, for comparison.
function groupsFigure({ kind, top, any, group, inAnyGroup }) {
  const byTheme = group && Map.groupBy(inAnyGroup, (mention) => mention.theme);
  const themes = group ? [tally(any.name, inAnyGroup), ...top.map(({ name }) => tally(name, byTheme.get(name)))] : [any, ...top];
  const counts = themes.map((theme) => countBy(theme[kind], (review) => review.group));
  const rows = groups.toSorted((a, b) => (b[0] === group) - (a[0] === group)).map(([name, total]) => (
    { name, total, isThin: isThin(total), shares: counts.map((count) => share(count.get(name) ?? 0, total)) }
  ));
  const all = { name: "All reviews", total: reviews.length, shares: themes.map((theme) => share(theme[kind].size, reviews.length)) };
  const solid = rows.filter((row) => !row.isThin).sort((a, b) => b.shares[1].value - a.shares[1].value);
  const named = (row) => `${row.name} (${percent(row.shares[1].value)})`;
  return {
    title: `${capital(kind)} by ${data.columns.group}`,
    finding: solid.length < 2 ? "The groups have too few reviews to compare."
      : `For “${top[0].name}”, the share runs from ${named(solid.at(-1))} to ${named(solid[0])}, among the groups that are not thin.`
        + (solid[0].shares[1].low > solid.at(-1).shares[1].high ? "" : " Their intervals overlap."),
    note: `The share of each group's reviews with ${ONE[kind]}, and its 95% interval. ▲ and ▼: the interval lies above or below the share in all reviews. `
      + `A thin group has fewer than ${data.thin} reviews. Groups shown, by size: ${number(Math.min(groupsShown, rows.length))} of ${number(rows.length)}.`,
    draw: (width) => groupChart([all, ...rows.slice(0, groupsShown)], themes.map((theme) => theme.name), kind, width),
  };
}

function trendFigure({ kind, top, any, reviews }) {
  const totals = countBy(reviews, (review) => review.period);
  if (!data.periods.some((period) => totals.has(period))) return null;
  const halves = [data.periods.slice(0, data.earlierPeriods), data.periods.slice(data.earlierPeriods)];
  const panels = [any, ...top].map((theme) => {
    const counts = countBy(theme[kind], (review) => review.period);
    const shareIn = (periods) => share(...[counts, totals].map((by) => periods.reduce((sum, period) => sum + (by.get(period) ?? 0), 0)));
    const { value, low, high, earlier, later } = change(...halves.map(shareIn));
    const tooFew = isThin(Math.min(earlier.total, later.total));
    const isClear = !tooFew && (low > 0 || high < 0);
    const verdict = tooFew ? "Too few reviews to compare the halves"
      : `${isClear ? (value > 0 ? "▲ Up" : "▼ Down") : "No clear change"}: ${percent(earlier.value)} to ${percent(later.value)} (${signed(100 * low, 0)} to ${signed(100 * high, 0)} pts)`;
    const shares = data.periods.map((period) => shareIn([period])).map((one) => ({ ...one, isThin: isThin(one.total) }));
    return { name: theme.name, value, tooFew, isClear, verdict, shares };
  });
  const moved = (sign) => panels.filter((panel) => panel.isClear && sign * panel.value > 0).map((panel) => `“${panel.name}”`).join(", ");
  const findings = [moved(1) && `up for ${moved(1)}`, moved(-1) && `down for ${moved(-1)}`].filter(Boolean).join("; ");
  const [before, after] = halves.map((half) => [...new Set([half[0], half.at(-1)])].join(" – "));
  return {
    title: `${capital(kind)} over time`,
    finding: panels[0].tooFew ? "There are too few earlier or later reviews to compare." : `Of these themes, in ${after} against ${before}: ${findings || "no clear change"}.`,
    note: `The share of each period's reviews with ${ONE[kind]}, and its 95% interval. A hollow point rests on fewer than ${data.thin} reviews. Each panel has its own scale. `
      + (after && `The line under its name compares ${before} with ${after}, and gives the interval of the change.`),
    draw: (width) => trendChart(panels, data.periods, kind, width),
  };
}

function ratingsFigure({ kind, top, reviews }) {
  const ratingsOf = (some) => sums([...some].map((review) => review.rating).filter(Number.isFinite));
  const all = ratingsOf(reviews);
  const rows = top.map((theme) => ({ name: theme.name, ...meanDifference(ratingsOf(theme[kind]), all, data.tQuantiles) }))
    .filter((row) => Number.isFinite(row.low))
    .map((row) => ({ ...row, isThin: isThin(Math.min(row.count, row.rest)) }))
    .sort((a, b) => (kind === "praise" ? b.value - a.value : a.value - b.value));
  if (!rows.length) return null;
  const [first] = rows.filter((row) => row.low * row.high > 0).sort((a, b) => a.isThin - b.isThin || Math.abs(b.value) - Math.abs(a.value));
  return {
    title: `Ratings with and without ${ONE[kind]}`,
    finding: first ? `Of these themes, the largest clear difference is for “${first.name}”: ${first.mean.toFixed(1)} with ${ONE[kind]}, and ${first.restMean.toFixed(1)} without.`
      + (first.isThin ? ` It rests on only ${counted(Math.min(first.count, first.rest), "review")}.` : "")
      : "No difference is clear.",
    note: `The mean “${data.columns.rating}” of reviews with ${ONE[kind]} on the theme, minus that of the others, and its 95% interval. `
      + `This is an association: it does not say how far a fix would move the rating. A hollow point rests on fewer than ${data.thin} reviews.`,
    draw: (width) => ratingChart(rows, kind, width),
  };
}

const FIGURES = { themes: themesFigure, groups: groupsFigure, trend: trendFigure, ratings: ratingsFigure };

function drawFigure(section, view) {
  const figure = view.top.length && FIGURES[section.id](view);
  section.hidden = !figure;
  if (!figure) return;
  const [title, finding, chart, note] = ["h2", ".finding", ".chart", ".note"].map((part) => section.querySelector(part));
  [title.textContent, finding.textContent, note.textContent] = [figure.title, figure.finding, figure.note];
  chart.replaceChildren(asSvg(figure.draw(chart.clientWidth || 600)));
  const source = [`${counted(view.reviews.length, "review")} in ${data.name}, as read by a model`, ...view.filters].join(" · ");
  section.querySelector(".save").onclick = () => savePicture(figure.draw, figure.title, [figure.note, `${source}. ${data.notes.join(" ")}`], `${section.id}.png`);
}

// The list of themes, which open to their aspects and quotes

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Show a few items at a time: a page with thousands of lines is slow, and nobody reads it.
function appendSome(parent, items, draw, size, start = 0) {
  parent.append(...items.slice(start, start + size).map(draw));
  const left = items.length - start - size;
  if (left <= 0) return parent;
  const more = element("button", "", `Show more (${number(left)} left)`);
  more.onclick = () => {
    more.remove();
    appendSome(parent, items, draw, 25, start + size);
  };
  parent.append(more);
  return parent;
}

function commonestOpinions(found, limit) {
  const counts = new Map();
  for (const [opinions, count] of countBy(found.filter(hasOpinion), (mention) => mention.opinions)) {
    for (const opinion of opinions.toLowerCase().split(", ")) counts.set(opinion, (counts.get(opinion) ?? 0) + count);
  }
  return largestFirst(counts).slice(0, limit).map(([opinion, count]) => `${opinion}\u00a0(${number(count)})`).join(", ");
}

function drawQuote({ quote, marks, review }) {
  const characters = Array.from(quote); // as Python counts them
  const cuts = [...new Set([0, ...marks.flat(), characters.length])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, n) => {
    const piece = characters.slice(cuts[n], end).join("");
    const mark = marks.findIndex(([from, to]) => from <= cuts[n] && end <= to);
    return mark < 0 ? piece : element(mark === 0 ? "b" : "u", "", piece);
  });
  const about = [review.group, review.period, review.rating !== undefined && `rated ${review.rating}`, review.source];
  return element("blockquote", "", ...pieces, " ", element("small", "", about.filter(Boolean).join(" · ")));
}

function drawQuotes(found, kind) {
  const headings = { negative: "Complaints", positive: "Praise", neutral: "Neutral" };
  const order = (sentiment) => [SENTIMENTS[kind], ...Object.keys(headings)].indexOf(sentiment);
  const bySentiment = [...Map.groupBy(found, (mention) => mention.sentiment)].sort((a, b) => order(a[0]) - order(b[0]));
  return bySentiment.map(([sentiment, some]) => {
    const heading = `${headings[sentiment] ?? "Mentions"} in ${counted(tally("", some).mentions.size, "review")}`;
    const distinct = [...Map.groupBy(some, (mention) => mention.quote).values()].map(([first]) => first);
    return appendSome(element("div", `quotes ${sentiment}`, element("h3", "", heading), element("small", "", commonestOpinions(some, 12))), distinct, drawQuote, 4);
  });
}

function drawRow(row, view, className) {
  const cells = data.kinds.map((kind) => share(row[kind].size, view.reviews.length)).map((one) => (
    Object.assign(element("span", "number", element("b", "", percent(one.value)), element("small", "", range(one))), { title: described(one) })
  ));
  const ofKind = row.found.filter((mention) => view.kind === "mentions" || mention.sentiment === SENTIMENTS[view.kind]);
  const others = largestFirst(countBy(row.found, (mention) => mention.aspect)).map(([name]) => name).filter((name) => name !== row.name);
  const hint = element("span", "hint", element("i", "", others.length ? `with ${others.slice(0, 4).join(", ")}` : ""), commonestOpinions(ofKind, 5));
  const details = element("details", className, element(
    "summary", "line", element("span", "name", row.name), ...cells, hint,
  ));
  details.addEventListener("toggle", () => {
    const aspects = others.length ? ranked(row.found, "aspect", view.kind) : [];
    if (others.length) details.append(appendSome(element("div", "aspects", element("h3", "", "Aspects")), aspects, (aspect) => drawRow(aspect, view, "aspect"), 6));
    details.append(...drawQuotes(row.found, view.kind));
  }, { once: true });
  return details;
}

// The whole page

let view;
const drawFigures = () => document.querySelectorAll(".figure").forEach((section) => drawFigure(section, view));

function draw() {
  view = currentView();
  const total = view.reviews.length;
  const counts = data.kinds.slice(0, 2).map((kind) => `${number(view.any[kind].size)} (${percent(view.any[kind].size / total)}) with ${ONE[kind]}`);
  document.getElementById("status").textContent = [
    `${counted(total, "review")}${isThin(total) ? " (thin: too few to rely on)" : ""}: `
      + (view.themes.length ? counts.join(" and ") : mentions.length ? "nothing matches" : "no aspects were found"),
    ...view.filters,
  ].join(" · ");
  controls.least.value = controls.confidence.valueAsNumber.toFixed(2);
  drawFigures();
  const list = document.getElementById("list");
  list.replaceChildren();
  appendSome(list, view.themes, (theme) => drawRow(theme, view, "theme"), 15);
}

if (data.columns.group) {
  const options = groups.map(([name, total], at) => new Option(`${name} (${number(total)})`, at));
  controls.group.append(...options.sort((a, b) => a.text.localeCompare(b.text)));
  const more = document.getElementById("more-groups");
  more.hidden = groups.length <= groupsShown;
  more.onclick = () => {
    groupsShown += 25;
    more.hidden = groups.length <= groupsShown;
    drawFigures();
  };
}
controls.explicit.parentElement.hidden = !mentions.some(hasOpinion) || mentions.every(hasOpinion);
controls.confidence.parentElement.hidden = mentions.every((mention) => mention.confidence === 1);

// Typing or dragging sends events faster than a large report is counted.
let pending;
form.addEventListener("input", () => {
  clearTimeout(pending);
  if (mentions.length < 20_000) draw();
  else pending = setTimeout(draw, 150);
});
form.addEventListener("submit", (event) => event.preventDefault());
draw();
let drawnWidth = form.clientWidth;
new ResizeObserver(() => {
  if (drawnWidth !== (drawnWidth = form.clientWidth)) drawFigures();
}).observe(form);
