// Predicted against measured, over time. A point is [Unix time, predicted, measured or null].

import { h, show, svg } from "./dom.js";
import { figure, moment, span } from "./words.js";

const [HEIGHT, TOP, BOTTOM, LETTER] = [230, 8, 24, 7.5]; // pixels
const [PREDICTED, MEASURED] = [1, 2];
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

/** `pointer` is where the reader points, in pixels from the left, or null. */
export function drawChart({ job: { points, changes }, period, flush }, pointer) {
  if (points.length < 2) {
    show("legend");
    const text = `Waiting for rows. Gateways forward them every ${span(flush * period)}.`;
    return show("chart", h("p.empty", text));
  }
  const width = document.getElementById("chart").clientWidth;
  const values = points.flatMap((point) => point.slice(1)).filter((value) => value !== null);
  const { levels, label } = valueAxis(Math.min(...values), Math.max(...values));
  const left = LETTER * Math.max(...levels.map((level) => label(level).length)) + 10;
  const [start, end] = [points[0][0], points.at(-1)[0]];
  const x = scale(start, end, left, width - 5);
  const y = scale(levels[0], levels.at(-1), HEIGHT - BOTTOM, TOP);
  const distance = ([time]) => Math.abs(x(time) - (pointer ?? width));
  const read = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  const selections = changes.map(({ time }) => Date.parse(time) / 1000).filter((t) => t > start && t < end);
  const upright = (kind, time) => svg("path", { class: kind, d: `M${x(time)} ${TOP}V${HEIGHT - BOTTOM}` });
  const series = (kind, column) => [
    svg("path", { class: kind, d: trace(points, column, period, x, y) }),
    read[column] !== null && svg("circle", { class: kind, cx: x(read[0]), cy: y(read[column]), r: 3.5 }),
  ];

  show("legend", legend(read, label, selections.length));
  show(
    "chart",
    svg(
      "svg",
      { width, height: HEIGHT, role: "img", "aria-label": "The predicted and measured target" },
      levels.map((level) => [
        svg("path", { class: "rule", d: `M${left} ${y(level)}H${width}` }),
        svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, label(level)),
      ]),
      timeAxis(start, end, (width - left) / 120)
        .filter(([time, text]) => x(time) + (LETTER * text.length) / 2 < width)
        .map(([time, text]) => svg("text", { x: x(time), y: HEIGHT - 5, "text-anchor": "middle" }, text)),
      selections.map((time) => upright("selection", time)),
      pointer !== null && upright("rule", read[0]),
      series("measured", MEASURED),
      series("predicted", PREDICTED),
    ),
  );
}

const scale = (low, high, from, to) => (value) =>
  Math.round(10 * (from + ((value - low) / (high - low)) * (to - from))) / 10;

function legend(point, label, selections) {
  const value = (column) => h("strong", point[column] === null ? "silent" : label(point[column], 2));
  return [
    h("span.key.predicted", "Predicted ", value(PREDICTED)),
    h("span.key.measured", "Measured ", value(MEASURED)),
    selections && h("span.key.selection", "New selection"),
    h("time.quiet", moment(1000 * point[0])),
  ];
}

/** The line breaks wherever a row is missing. A lone point is a line of no length: a dot. */
function trace(points, column, period, x, y) {
  let before = -Infinity;
  return points
    .filter((point) => point[column] !== null)
    .map((point) => {
      const [at, joined] = [`${x(point[0])} ${y(point[column])}`, point[0] - before < 1.5 * period];
      before = point[0];
      return joined ? `L${at}` : `M${at}h0`;
    })
    .join("");
}

/** Round levels that enclose the values, and a way to print as many digits as tell them apart. */
function valueAxis(low, high) {
  const magnitude = Math.max(-low, high) || 1;
  const rough = Math.max(high - low, magnitude * 1e-9) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  const digits = Math.max(Math.floor(Math.log10(magnitude + step)) - Math.floor(Math.log10(step)) + 1, 1);
  return {
    levels: Array.from({ length }, (_, i) => (first + i) * step),
    label: (value, more = 0) => figure(value, digits + more),
  };
}

/** At most so many round times of the reader's day, each with its text. */
function timeAxis(start, end, most) {
  const rough = (end - start) / most;
  const step = TIME_STEPS.find((seconds) => seconds >= rough) ?? 86400 * Math.ceil(rough / 86400);
  const zone = -60 * new Date(1000 * end).getTimezoneOffset();
  const ticks = [];
  for (let time = Math.ceil((start + zone) / step) * step - zone; time <= end; time += step) {
    ticks.push([time, moment(1000 * time, step < 60)]);
  }
  return ticks;
}
