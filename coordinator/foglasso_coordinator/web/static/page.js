// Asks the coordinator for its overview, again and again, and draws it.

import { drawChart } from "./chart.js";
import { changes, channels, gateways, traffic } from "./details.js";
import { h, name, show } from "./dom.js";
import { figures, headline, waiting } from "./summary.js";
import { moment } from "./words.js";

const [EVERY, PATIENCE] = [1000, 8000]; // milliseconds

let overview = null;
let heardAt = null;
let reachable = true;
let pointer = null;

async function poll() {
  if (!document.hidden || !overview) {
    try {
      const signal = AbortSignal.timeout(PATIENCE);
      const response = await fetch(`overview${location.search}`, { signal });
      if (!response.ok) throw new Error(response.statusText);
      [overview, heardAt, reachable] = [await response.json(), Date.now(), true];
    } catch {
      reachable = false;
    }
  }
  setTimeout(poll, EVERY);
  if (!document.hidden) draw();
}

function draw() {
  drawLink();
  if (!overview) return;
  const { job, jobs } = overview;
  document.title = `${job.target} · foglasso`;
  document.querySelector("main").hidden = false;
  document.body.classList.toggle("has-result", job.result !== null);
  show("jobs", jobs.length > 1 && jobs.map((text) => tab(text, text === job.name)));
  const parts = job.result ? { figures, channels, traffic, changes } : { waiting };
  for (const [id, part] of Object.entries({ headline, ...parts, gateways })) {
    show(id, part(overview));
  }
  if (job.result) drawChart(overview, pointer);
}

function drawLink() {
  const live = reachable && overview.connected;
  const state = live ? "Live" : reachable ? "No broker" : "No coordinator";
  const alarm = reachable
    ? "The coordinator is not connected to its broker, so nothing new arrives. It keeps trying."
    : [
        "The coordinator is not answering. ",
        heardAt && `This is how things stood at ${moment(heardAt)}. `,
        "The page will carry on when it is back.",
      ];
  show("link", h(live ? "span.dot.good" : "span.dot.bad"), state);
  show("alarm", !live && h("p.notice", alarm));
  document.body.classList.toggle("stale", !reachable);
}

function tab(job, current) {
  const href = `?${new URLSearchParams({ job })}`;
  return h("a", { href, "aria-current": current ? "page" : null }, name(job));
}

function point(at) {
  pointer = at;
  drawChart(overview, pointer);
}

const chart = document.getElementById("chart");
chart.onpointermove = (event) => point(event.clientX - chart.getBoundingClientRect().left);
chart.onpointerleave = () => point(null);
for (const button of document.querySelectorAll("button")) {
  button.setAttribute("aria-expanded", false);
  button.onclick = () => {
    button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
    draw();
  };
}
addEventListener("resize", () => overview && draw());
poll();
