// Counts and draws the mentions. A review's text enters the page only as text nodes.
"use strict";

const { sources, quotes, mentions: listed } = JSON.parse(document.getElementById("contents").textContent);
const mentions = listed.map(([aspect, sentiment, review, quote, marks]) => (
  { aspect, sentiment: sentiment ?? "unknown", review, quote, marks }
));
const HEADINGS = { negative: "Complaints", neutral: "Neutral", positive: "Praise", unknown: "Mentions" };
const controls = document.getElementById("controls");
const search = document.getElementById("search");
let searchable;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const reviewsOf = (some) => new Set(some.map((mention) => mention.review)).size;
const hasOpinion = (mention) => mention.marks.length > 1;
const anyOpinions = mentions.some(hasOpinion); // ATE and UABSA have none
const characters = (mention) => Array.from(quotes[mention.quote]); // as Python counts them

// Show a few items at a time: a page with thousands of lines is slow, and nobody reads it.
function appendSome(parent, items, draw, size, start = 0) {
  parent.append(...items.slice(start, start + size).map(draw));
  const left = items.length - start - size;
  if (left <= 0) return;
  const more = element("button", "", `Show more (${number(left)} left)`);
  more.onclick = () => {
    more.remove();
    appendSome(parent, items, draw, 25, start + size);
  };
  parent.append(more);
}

function commonestOpinions(some, limit) {
  const counts = new Map();
  for (const mention of some) {
    for (const [start, end] of mention.marks.slice(1)) {
      const opinion = characters(mention).slice(start, end).join("").toLowerCase();
      counts.set(opinion, (counts.get(opinion) ?? 0) + 1);
    }
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]).slice(0, limit);
  const words = ranked.map(([opinion, count]) => `${opinion}\u00a0(${number(count)})`).join(", ");
  const without = anyOpinions && some.length - some.filter(hasOpinion).length;
  return [words, without && `${number(without)} with no opinion word`].filter(Boolean).join(" · ");
}

function drawQuote(mention) {
  const text = characters(mention);
  const cuts = [...new Set([0, ...mention.marks.flat(), text.length])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, n) => {
    const piece = text.slice(cuts[n], end).join("");
    const mark = mention.marks.findIndex(([from, to]) => from <= cuts[n] && end <= to);
    return mark < 0 ? piece : element(mark === 0 ? "b" : "u", "", piece);
  });
  return element("blockquote", "", ...pieces, element("small", "", sources[mention.review]));
}

function drawSection(aspect, sentiment) {
  const some = aspect[sentiment];
  const heading = `${HEADINGS[sentiment]}: ${number(some.length)}, in ${counted(reviewsOf(some), "review")}`;
  const section = element("section", sentiment, element("h2", "", heading));
  section.append(element("small", "", commonestOpinions(some, 12)));
  const distinct = [...Map.groupBy(some, (mention) => mention.quote).values()].map(([first]) => first);
  appendSome(section, distinct, drawQuote, 5);
  return section;
}

function drawAspect(aspect, rank, mostMentions) {
  const sentiments = Object.keys(HEADINGS).filter((sentiment) => aspect[sentiment]);
  const bar = element("span", "bar", ...sentiments.map((sentiment) => {
    const part = element("span", sentiment);
    part.style.width = `${100 * aspect[sentiment].length / mostMentions}%`;
    return part;
  }));
  bar.role = "img";
  bar.title = bar.ariaLabel = sentiments.map((s) => `${number(aspect[s].length)} ${s}`).join(", ");
  const details = element("details", "", element(
    "summary", "line",
    element("span", "name", aspect.name),
    element("span", "number", number(aspect.all.length)),
    element("span", "number", number(aspect.negative?.length ?? 0)),
    bar,
    element("span", "opinions", commonestOpinions(aspect[rank] ?? [], 6)),
  ));
  sentiments.sort((a, b) => (b === rank) - (a === rank));
  const fill = () => details.append(...sentiments.map((sentiment) => drawSection(aspect, sentiment)));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

// A search looks at the aspects' names. If none matches, or on request, it looks at the quotes.
function matching(query) {
  if (!query) return [mentions, ""];
  const named = mentions.filter((mention) => mention.aspect.toLowerCase().includes(query));
  if (named.length && !controls.elements.everywhere.checked) return [named, " whose name matches"];
  searchable ??= quotes.map((quote) => quote.toLowerCase());
  return [mentions.filter((mention) => searchable[mention.quote].includes(query)), " in matching quotes"];
}

function draw() {
  const rank = controls.elements.rank.value;
  const [matches, where] = matching(search.value.trim().toLowerCase());
  const found = controls.elements.explicit.checked ? matches.filter(hasOpinion) : matches;
  const aspects = [...Map.groupBy(found, (mention) => mention.aspect)].map(([name, all]) => (
    { name, all, ...Object.groupBy(all, (mention) => mention.sentiment) }
  ));
  const size = (aspect, of) => aspect[of]?.length ?? 0;
  aspects.sort((a, b) => size(b, rank) - size(a, rank) || size(b, "all") - size(a, "all"));
  const mostMentions = aspects.reduce((most, aspect) => Math.max(most, aspect.all.length), 0);
  const complaints = found.filter((mention) => mention.sentiment === "negative");
  document.getElementById("summary").textContent = found.length
    ? `${counted(found.length, "mention")} of ${counted(aspects.length, "aspect")}${where}, `
      + `with ${counted(complaints.length, "complaint")} from ${counted(reviewsOf(complaints), "review")}.`
    : search.value.trim() ? "Nothing matches the search." : "The model found no aspect in them.";
  const list = document.getElementById("aspects");
  list.replaceChildren();
  appendSome(list, aspects, (aspect) => drawAspect(aspect, rank, mostMentions), 25);
}

controls.elements.explicit.parentElement.hidden = !anyOpinions || mentions.every(hasOpinion);
controls.addEventListener("input", draw);
controls.addEventListener("submit", (event) => event.preventDefault());
draw();
