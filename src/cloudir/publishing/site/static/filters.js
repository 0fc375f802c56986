// Show the panels whose data attributes agree with every choice in the form.
"use strict";

const filters = document.getElementById("filters");
const panels = [...document.querySelectorAll(".panel")];

followForm(filters, () => {
  const choices = [...new FormData(filters)];
  for (const panel of panels) {
    panel.hidden = choices.some(([name, value]) => value && panel.dataset[name] !== value);
  }
  document.getElementById("nothing").hidden = panels.some((panel) => !panel.hidden);
});
