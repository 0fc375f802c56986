// The choice of results. A source and a metric are links, and a task and a mode hide panels.
"use strict";

const filters = document.getElementById("filters");
const menus = [...filters.querySelectorAll(".menu")];
const links = [...filters.querySelectorAll("a")];

/** An address such as index.html#source=github leads to that source's page. */
function followLink(wanted) {
  for (const name of ["source", "metric"]) {
    const link = links.find((each) => each.dataset[name] === wanted.get(name));
    wanted.delete(name);
    for (const each of links) each.hash = wanted;
    if (link && !link.ariaCurrent) return location.replace(link.href);
  }
}

onView((wanted) => {
  followLink(wanted);
  filters.reset();
  for (const radio of filters.querySelectorAll("input")) {
    if (wanted.get(radio.name) === radio.value) radio.checked = true;
  }
  const choices = [...new FormData(filters)];
  for (const panel of document.querySelectorAll("[data-task]")) {
    panel.hidden = choices.some(([name, value]) => value && panel.dataset[name] !== value);
  }
});

filters.addEventListener("change", ({ target }) => changeView({ [target.name]: target.value }));

function closeMenus(except) {
  for (const menu of menus) menu.open &&= menu.contains(except);
}

addEventListener("click", ({ target }) => closeMenus(target));
addEventListener("focusin", ({ target }) => closeMenus(target));
addEventListener("pagehide", () => closeMenus(null));
filters.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest(".menu")?.firstElementChild.focus();
  closeMenus(null);
});
