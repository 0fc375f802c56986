// The list of incidents. It opens on the titles alone; the rest of their words load after it.
"use strict";

const PAGE = 50;
const form = document.getElementById("search");
const list = document.getElementById("incidents");
const more = document.getElementById("more");
let found = [];
let searched;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showMore() {
  const shown = list.childElementCount;
  for (const { path, day, source, title } of found.slice(shown, shown + PAGE)) {
    const note = element("span", { className: "note" }, `${day} · ${source}`);
    list.append(element("li", {}, element("a", { href: path }, title), note));
  }
  more.hidden = list.childElementCount === found.length;
}

function search() {
  const terms = form.elements.q.value.toLowerCase().split(/\s+/).filter(Boolean);
  const source = form.elements.source.value;
  // Leaving the box for a link is a change too, and a list made anew would swallow the click.
  const asked = JSON.stringify([terms, source, terms.length && "WORDS" in window]);
  if (asked === searched) return;
  searched = asked;
  found = INCIDENTS.filter((incident, index) => {
    if (source && incident.source !== source) return false;
    const heading = `${incident.day} ${incident.source} ${incident.title}`.toLowerCase();
    return terms.every((term) => heading.includes(term) || window.WORDS?.[index].includes(term));
  });
  const [count, total] = [found, INCIDENTS].map((each) => each.length.toLocaleString("en"));
  document.getElementById("count").textContent = `${count} of ${total} incidents, newest first`;
  list.replaceChildren();
  showMore();
}

more.addEventListener("click", showMore);
document.addEventListener("DOMContentLoaded", search);
followForm(form, search);
