// A heading sorts every table that has its column. In the address, sort=-words is most words first.
"use strict";

const headings = [...document.querySelectorAll("th[data-sort]")];
const bodies = [...document.querySelectorAll("tbody")].map((body) => [body, [...body.rows]]);

function compare(heading, sign, rows) {
  const cells = rows.map((row) => row.cells[heading.cellIndex]);
  const texts = cells.map((cell) => cell.dataset.value ?? cell.textContent);
  if (heading.matches(".text")) return sign * texts[0].localeCompare(texts[1], "en", { numeric: true });
  const [a, b] = texts.map((text) => parseFloat(text.replace("−", "-").replaceAll(",", "")));
  return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b); // blanks stay last
}

for (const heading of headings) {
  const name = heading.dataset.sort;
  const [first, second] = heading.matches(".text, .low") ? [name, `-${name}`] : [`-${name}`, name];
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => changeView({ sort: view().get("sort") === first ? second : first }));
  heading.append(button);
}

onView((wanted) => {
  const [, minus, name] = /(-?)(.*)/.exec(wanted.get("sort") ?? "");
  for (const heading of headings) {
    heading.ariaSort = heading.dataset.sort !== name ? null : minus ? "descending" : "ascending";
  }
  for (const [body, rows] of bodies) {
    const heading = body.parentElement.querySelector("[aria-sort]");
    body.append(...(heading ? rows.toSorted((...two) => compare(heading, minus ? -1 : 1, two)) : rows));
  }
});
