// Keep a form's choices in the address, so that a view can be linked to and come back to.
"use strict";

function followForm(form, show) {
  const restore = () => {
    const wanted = new URLSearchParams(location.hash.slice(1));
    form.reset();
    for (const field of form.elements) {
      if (wanted.has(field.name)) field.value = wanted.get(field.name);
      if (field.selectedIndex === -1) field.selectedIndex = 0;
    }
    show();
  };
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", show);
  form.addEventListener("change", () => {
    history.replaceState(null, "", `#${new URLSearchParams(new FormData(form))}`);
    show();
  });
  window.addEventListener("hashchange", restore);
  restore();
}
