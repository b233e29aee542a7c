// The 95% intervals of intervals.py, which the page needs again whenever a filter changes.
"use strict";

const Z = 1.959963984540054;

function share(count, total) {
  const centre = (count + Z ** 2 / 2) / (total + Z ** 2);
  const margin = Z * Math.sqrt(count * (total - count) / total + Z ** 2 / 4) / (total + Z ** 2);
  return { value: count / total, low: Math.max(centre - margin, 0), high: Math.min(centre + margin, 1), count, total };
}

function change(earlier, later) {
  const value = later.value - earlier.value;
  const low = value - Math.hypot(later.value - later.low, earlier.high - earlier.value);
  const high = value + Math.hypot(later.high - later.value, earlier.value - earlier.low);
  return { value, low, high, earlier, later };
}

function sums(values) {
  return { count: values.length, sum: values.reduce((a, b) => a + b, 0), squares: values.reduce((a, b) => a + b * b, 0) };
}

// `some` and `all` are sums. JavaScript has no t distribution, so Python lists its quantiles.
function meanDifference(some, all, tQuantiles) {
  const [count, rest, df] = [some.count, all.count - some.count, all.count - 2];
  const [mean, restMean] = [some.sum / count, rest ? (all.sum - some.sum) / rest : NaN];
  const squares = Math.max(all.squares - count * mean ** 2 - rest * restMean ** 2, 0);
  const margin = (tQuantiles[df - 1] ?? Z) * Math.sqrt(squares / df * (1 / count + 1 / rest));
  const value = mean - restMean;
  return { value, low: value - margin, high: value + margin, mean, restMean, count, rest };
}
