// A click on a heading sorts its table by that column, and a second click turns it round.
"use strict";

function sortKey(cell, isText) {
  const text = cell.dataset.value ?? cell.textContent.trim();
  return isText ? text : parseFloat(text.replace(/[,$]/g, ""));
}

function sortBy(table, heading) {
  const isText = heading.classList.contains("text");
  const first = isText || "lowFirst" in heading.dataset ? "ascending" : "descending";
  const turned = { ascending: "descending", descending: "ascending" };
  const order = turned[heading.getAttribute("aria-sort")] ?? first;
  const sign = order === "ascending" ? 1 : -1;
  const compare = (a, b) => {
    if (isText) return sign * a.localeCompare(b, "en", { numeric: true });
    return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b); // blanks stay last
  };
  const key = (row) => sortKey(row.cells[heading.cellIndex], isText);
  for (const body of table.tBodies) {
    body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b))));
  }
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
}

for (const heading of document.querySelectorAll("table[data-sortable] thead th")) {
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading.closest("table"), heading));
  heading.append(button);
}
