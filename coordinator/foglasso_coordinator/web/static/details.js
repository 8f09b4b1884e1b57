// The cards that list things: channels, traffic, past selections and gateways.

import { abridged, h, name, percent } from "./dom.js";
import { count, figure, moment, signed, size, whole } from "./words.js";

const table = (titles, rows) =>
  h("table", h("thead", h("tr", titles.map(heading))), h("tbody", rows));
const heading = ([title, kind = ""]) => h(`th${kind}`, { scope: "col" }, title);

export function channels({ job: { result, latest } }) {
  const picks = [...result.selected].sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const shown = abridged("channels", picks, 15);
  if (!picks.length) return h("p.empty", "No channel helps to predict the target.");
  const silent = new Set(latest?.missing);
  const row = ({ channel, gateway, weight }) =>
    h(
      "tr",
      h("td", name(channel), silent.has(channel) && h("span.badge.warn", "silent")),
      h("td.quiet", name(gateway)),
      h("td.bars", h("div.diverging", bar(weight / Math.abs(picks[0].weight)))),
      h("td.number", signed(weight, 3)),
    );
  const titles = [["Channel"], ["Gateway"], ["lowers · raises", ".bars"], ["Weight", ".number"]];
  return table(titles, shown.map(row));
}

const bar = (length) =>
  h(length < 0 ? "span.down" : "span.up", { style: { width: percent(Math.abs(length) / 2) } });

export function traffic({ job: { result }, jobs }) {
  const { uplink_bytes: used, baseline_bytes: all, bridged_bytes: bridged, note } = result.traffic;
  const line = (kind, label, bytes) => [
    h("p.amount", h("span", label), h("strong", size(bytes))),
    h("div.track", h(kind, { style: { width: percent(bytes / Math.max(used, all)) } })),
  ];
  return [
    line("span.used", jobs.length > 1 ? "With foglasso, for all jobs" : "With foglasso", used),
    line("span.all", "Forwarding every channel, compressed (estimated)", all),
    note && h("p.notice", note),
    h(
      "p.quiet",
      "MQTT bytes to and from the gateways since the coordinator started, selections included.",
      bridged && ` Passing on every sensor message as it is would take about ${size(bridged)}.`,
    ),
  ];
}

export function changes({ job }) {
  return h("ol.changes", abridged("changes", [...job.changes].reverse(), 4).map(change));
}

function change({ time, reason, certified, size: chosen, kept, ...rest }) {
  const { added, dropped, dropped_count: gone, previous_r2: r2 } = rest;
  const first = kept === null;
  const outcome = first
    ? `Chose ${count(chosen, "channel")}`
    : chosen === kept && !gone
      ? `Kept the same ${count(kept, "channel")}`
      : `Kept ${whole(kept)}, added ${whole(chosen - kept)}, dropped ${whole(gone)}`;
  return h(
    "li",
    h("p.amount", h("strong", outcome), h("time.quiet", { datetime: time }, moment(time))),
    h(
      "p.quiet",
      `Why: ${reason}.`,
      !certified && " Not certified.",
      r2 !== null && ` The choice before it had scored R² ${figure(r2, 3)}.`,
    ),
    !first && h("p.chips", chips("ins", "+", added, chosen - kept), chips("del", "−", dropped, gone)),
  );
}

const chips = (tag, sign, listed, total) => [
  listed.map(([gateway, channel]) => h(tag, { title: `on ${gateway}` }, `${sign} `, name(channel))),
  total > listed.length && h(tag, `${sign} ${whole(total - listed.length)} more`),
];

export function gateways({ fleet: { known, online, listed }, connected, job }) {
  const shown = abridged("gateways", listed, 8);
  if (!known) return h("p.empty", "None has been heard. Start one with ", h("code", "foglasso gateway"), ".");
  const numbers = ["Channels", job.result && "Chosen", "Clock", "Skipped"].filter(Boolean);
  const row = (gateway) => gatewayRow(gateway, connected, job.result);
  return [
    h(
      "p.quiet",
      connected && `${whole(online)} of ${whole(known)} online. `,
      "To spare its link a gateway reports rarely, so its counts lag.",
      known > listed.length && ` ${whole(listed.length)} are listed, with those in trouble first.`,
    ),
    table([["Gateway"], ...numbers.map((title) => [title, ".number"])], shown.map(row)),
  ];
}

function gatewayRow({ name: text, online, skewed, status, chosen }, connected, result) {
  const trouble = online ? status.problem : connected ? "offline" : "unknown";
  const skips = Object.entries(status?.skipped ?? {}).sort((a, b) => b[1] - a[1]);
  const skipped = skips.reduce((sum, [, n]) => sum + n, 0);
  const reasons = skips.map(([why, n]) => `${why}: ${whole(n)}`);
  const number = (value, kind = "") => h(`td.number${kind}`, status ? value : "–");
  return h(
    "tr",
    h(
      "td",
      h(`span.dot.${online ? (trouble ? "warn" : "good") : "bad"}`, { title: trouble ?? "online" }),
      name(text),
      trouble && h("p.trouble", trouble),
      reasons.length && h("p.reasons", reasons.join(" · ")),
    ),
    number(whole(status?.channels)),
    result && number(whole(chosen)),
    number(`${signed(status?.skew ?? 0)} s`, skewed ? ".trouble" : ""),
    number(whole(skipped)),
  );
}
