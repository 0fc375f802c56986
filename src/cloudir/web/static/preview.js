// The items that the work would give.

import { element } from "./page.js";
import { given } from "./text.js";

const panel = document.getElementById("preview");

function block(heading, ...parts) {
  return element("div", "", element("h3", "", heading), ...parts);
}

/** To its other end, for a preview that is longer than the window. */
export function scrollPreview() {
  const side = panel.parentElement;
  side.scrollTo({ top: side.scrollTop ? 0 : side.scrollHeight, behavior: "smooth" });
}

export function drawPreview(drafts, excluded) {
  if (excluded) {
    const advice = element("p", "muted", "It gives no item. Press x to include it again.");
    panel.replaceChildren(block("Excluded", element("p", "prose", excluded), advice));
    return;
  }
  const references = drafts.map(({ task, outcome, reason, reference }) => {
    const parts = reference ? [element("p", `prose reference ${task}`, reference)] : [];
    if (outcome === "held") parts.push(element("p", "mistake", `Held back. ${reason}`));
    if (outcome === "no_answer") parts.push(element("p", "muted", `No item. ${reason ?? ""}`));
    return block(`${given.names[task]} reference`, ...parts);
  });
  const inputs = [...new Set(drafts.map((draft) => draft.input).filter(Boolean))];
  const told = inputs.map((input) => block("What a model is told", element("p", "prose", input)));
  panel.replaceChildren(...told, ...references);
}
