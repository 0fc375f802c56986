// The case that the work would give.

import { element } from "./page.js";
import { given } from "./text.js";

const panel = document.getElementById("preview");

function block(heading, ...parts) {
  return element("div", "", element("h2", "", heading), ...parts);
}

/** To its other end, for a preview that is longer than the window. */
export function scrollPreview() {
  const side = panel.parentElement;
  side.scrollTo({ top: side.scrollTop ? 0 : side.scrollHeight, behavior: "smooth" });
}

function releaseButton(words) {
  const button = element("button", "", element("kbd", "", "r"), ` ${words}`);
  button.dataset.action = "release";
  return button;
}

function referenceBlock({ task, outcome, reason, cut }, reference) {
  const parts = reference ? [element("p", `prose reference ${task}`, reference)] : [];
  if (cut) parts.push(element("p", "muted cut", "Cut for length: ", element("del", "", cut)));
  if (outcome === "held") parts.push(element("p", "mistake", `Held back. ${reason}`));
  if (outcome === "no_answer") parts.push(element("p", "muted", `No item. ${reason ?? ""}`));
  return block(`${given.names[task]} reference`, ...parts);
}

export const findingLines = (findings) =>
  findings.map(({ topic, text }) => element("span", "line", element("span", "tag", topic), ` ${text}`));

export function drawPreview(written, { excluded, released }) {
  const faults = excluded ? [] : written.faults.map((fault) => element("p", "", fault));
  document.getElementById("faults").replaceChildren(...faults);
  if (excluded) {
    const advice = element("p", "muted", "It gives no item. Exclude again includes it.");
    panel.replaceChildren(block("Excluded", element("p", "prose", excluded), advice));
    return;
  }
  const { symptoms, findings, items } = written;
  const blocks = items.map((item) => referenceBlock(item, written[item.task]));
  if (findings.length) blocks.unshift(block("Findings", element("p", "findings", ...findingLines(findings))));
  if (symptoms) blocks.unshift(block("What a model is told", element("p", "prose symptoms", symptoms)));
  else if (symptoms === null && items.some((item) => written[item.task])) {
    const advice = "Mark the summary or the impact. Otherwise the input is chosen automatically.";
    blocks.unshift(block("What a model is told", element("p", "muted", advice)));
  }
  if (released) blocks.push(element("div", "", releaseButton("Released by you: take that back")));
  else if (items.some((each) => each.outcome === "held")) {
    blocks.push(element("div", "", releaseButton("It is fine: release it")));
  }
  panel.replaceChildren(...blocks);
}
