// The part of the address after # holds the view, so that it can be shared and Back returns to it.
"use strict";

const view = () => new URLSearchParams(location.hash.slice(1));

/** Show the view now, and whenever it changes. */
function onView(show) {
  addEventListener("popstate", () => show(view()));
  show(view());
}

/** A value of null leaves its name out of the address. */
function changeView(changes, how = "pushState") {
  const next = view();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) next.delete(name);
    else next.set(name, value);
  }
  history[how](null, "", `#${next}`);
  dispatchEvent(new Event("popstate"));
}

// Following this link would replace the view.
document.getElementById("skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("main").focus();
});
