// The top of the page: what was found, how well it predicts and what it saves, or what is awaited.

import { h, name, percent } from "./dom.js";
import { count, figure, sentence, share, size, span, whole } from "./words.js";

const FEW_ROWS = 20; // an R² on fewer is mostly chance

export function headline({ job: { result, target, waiting } }) {
  if (!result) return [h("h1", "Getting ready to predict ", name(target))];
  const chosen = result.selected.length;
  const missing = result.gateways.missing;
  return [
    h(
      "h1",
      `${chosen ? whole(chosen) : "None"} of ${count(result.channels, "channel")} `,
      `${chosen === 1 ? "was" : "were"} chosen to predict `,
      name(target),
    ),
    h("p.proof", proof(result)),
    missing.length && h("p.notice", "Not heard in this selection: ", some(missing), "."),
    result.note && h("p.notice", result.note),
    waiting && h("p.notice", `The next selection is held up: ${waiting}.`),
  ];
}

function some(names, most = 5) {
  const rest = names.length > most && ` and ${whole(names.length - most)} more`;
  return [names.slice(0, most).map((text, i) => [i && ", ", name(text)]), rest];
}

function proof({ certified, shortlist_certified, mode, gateways }) {
  if (certified) {
    return [
      h("span.badge.good", "✓ Certified"),
      "Proved to be the same choice that the Lasso method would make with ",
      gateways.missing.length ? "the answering gateways' readings" : "every reading",
      " in one place.",
    ];
  }
  const why = shortlist_certified
    ? "These were pruned from a certified shortlist, so they are not the Lasso's own choice."
    : `Mode ${mode} ended without proof, so the Lasso on all the data might choose otherwise.`;
  return [h("span.badge.warn", "Not certified"), why];
}

const tile = (id, title, big, ...small) =>
  h("div.card.tile", { id }, h("h2", title), h("p.big", big), h("p.quiet", small));

export function figures({ job: { result }, period }) {
  const { selected, channels, window } = result;
  return [
    tile(
      "chosen",
      "Channels that matter",
      [whole(selected.length), h("small", ` of ${whole(channels)}`)],
      `Chosen from ${count(window.rows, "row")} (${span(window.rows * period)}) of readings. `,
      "The others stay on their gateways.",
    ),
    tile("accuracy", "How well they predict", ...accuracy(result.r2)),
    tile("saving", "Traffic saved", ...saving(result.traffic)),
  ];
}

function accuracy({ fitted, later, later_rows: rows }) {
  const tested = later !== null && rows >= FEW_ROWS;
  const r2 = tested ? later : fitted;
  if (r2 === null) return ["Unknown", "The target has not varied."];
  const where = tested
    ? `in the ${count(rows, "row")} since the choice (R² ${figure(r2, 3)}).`
    : "in the rows that they were chosen on, which flatters. New rows have yet to test them.";
  return r2 > 0
    ? [share(r2), `of the target's variation is explained, ${where}`]
    : [h("span.poor", "Poorly"), `No better than the target's average, ${where}`];
}

function saving({ uplink_bytes: used, baseline_bytes: all }) {
  const against = `${size(used)} used, against about ${size(all)} to forward every channel, compressed.`;
  if (used >= all) return [h("span.poor", "None yet"), against];
  return [[share(1 - used / all), h("small", ` ${figure(all / used, 2)}× less`)], against];
}

export function waiting({ job, fleet, connected, needed, window, period }) {
  const steps = [
    [connected, "Connect to the broker"],
    [fleet.online, `Hear from gateways (${whole(fleet.online)} online)`],
    [job.found, ["Find the gateway that has ", name(job.target)]],
    [job.rows >= needed, `Gather ${count(needed, "row")}, a quarter of the window`],
    [false, "Choose the channels"],
  ];
  const at = steps.findIndex(([done]) => !done);
  const left = at === 3 && ` About ${span((needed - job.rows) * period)} to go, if no row is missed.`;
  const step = ([, text], i) =>
    i === at
      ? h("li.now", { "aria-current": "step" }, text, h("p.quiet", why(job, connected), left))
      : h(i < at ? "li.done" : "li", text);
  return [
    h("ol.steps", steps.map(step)),
    h(
      "div.window",
      { role: "progressbar", "aria-label": "Window", "aria-valuenow": job.rows, "aria-valuemax": window },
      h("span.fill", { style: { width: percent(job.rows / window) } }),
      h("span.mark", { style: { left: percent(needed / window) } }),
    ),
    h(
      "p.quiet",
      `The window holds ${whole(job.rows)} of ${count(window, "row")} (${span(window * period)}). `,
      "The first selection comes at the mark, and another when it is full.",
    ),
  ];
}

const why = (job, connected) =>
  sentence(connected ? (job.waiting ?? "selecting") : "the coordinator's log says why it cannot");
