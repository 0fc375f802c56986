// Sort a report's incidents, and open them all. Without this they stay sorted by where models differ.
"use strict";

/** The greater an incident's key, the earlier it comes. A number names the model that leads. */
function keyOf({ dataset }, order) {
  const scores = dataset.scores.split(" ").map(Number);
  if (order === "day") return Date.parse(dataset.day) || 0;
  if (order === "hardest") return -Math.max(...scores);
  if (order === "spread") return Math.max(...scores) - Math.min(...scores);
  return scores[order] - Math.max(...scores.toSpliced(order, 1));
}

for (const list of document.querySelectorAll(".incidents")) {
  const [form, ...incidents] = list.children;
  const [order, opener] = form.elements;
  form.hidden = false;
  order.addEventListener("change", () => {
    const keys = new Map(incidents.map((each) => [each, keyOf(each, order.value)]));
    list.append(...incidents.toSorted((a, b) => keys.get(b) - keys.get(a)));
  });
  opener.addEventListener("click", () => {
    const opens = incidents.some((each) => !each.open);
    for (const each of incidents) each.open = opens;
    opener.textContent = opens ? "Close all" : "Open all";
  });
}
