// The form in which the case's text is edited. What is typed goes into the draft at once.

import { change, work } from "./draft.js";
import { actions } from "./page.js";
import { given } from "./text.js";

const form = document.getElementById("text");
const list = form.querySelector("ol");
const toggle = document.querySelector("[data-action=editText]");
let written = given.preview;

const textFor = (part) => work().typed[part] ?? written[part] ?? "";
const findings = () =>
  [...list.children].map((row) => ({
    topic: row.querySelector("select").value,
    text: row.querySelector("textarea").value,
  }));

function type(part, value, run) {
  change({ typed: { ...work().typed, [part]: value } }, [part], { run });
}

function rowOf({ topic, text }) {
  const row = document.getElementById("finding").content.firstElementChild.cloneNode(true);
  row.querySelector("select").value = topic;
  row.querySelector("textarea").value = text;
  return row;
}

/** Only what differs is drawn, so that the caret stays where it is. */
export function drawText(preview = written) {
  written = preview;
  for (const part of Object.keys(given.marks_of)) {
    if (form[part].value !== textFor(part)) form[part].value = textFor(part);
  }
  if (JSON.stringify(findings().map(pair)) !== JSON.stringify(textFor("findings").map(pair))) {
    list.replaceChildren(...textFor("findings").map(rowOf));
  }
}

const pair = ({ topic, text }) => [topic, text];

Object.assign(actions, {
  editText() {
    form.hidden = !form.hidden;
    document.getElementById("preview").hidden = !form.hidden;
    toggle.setAttribute("aria-expanded", !form.hidden);
    toggle.lastElementChild.textContent = form.hidden ? "Edit the text" : "Show the result";
    toggle.firstElementChild.textContent = form.hidden ? "e" : "Esc";
    if (form.hidden) document.activeElement.blur();
    else form.symptoms.focus();
  },
  addFinding() {
    list.append(rowOf({ topic: "changes", text: "" }));
    list.lastElementChild.querySelector("textarea").focus();
    type("findings", findings());
  },
  moveFinding(step, { target }) {
    const row = target.closest("li");
    // The neighbour moves, so that the button keeps the focus.
    if (step < 0) row.after(row.previousElementSibling ?? "");
    else row.before(row.nextElementSibling ?? "");
    type("findings", findings());
  },
  deleteFinding(_, { target }) {
    target.closest("li").remove();
    type("findings", findings());
  },
});

form.addEventListener("input", ({ target }) => {
  if (target.name) type(target.name, target.value, target.name);
  else type("findings", findings(), `finding ${[...list.children].indexOf(target.closest("li"))}`);
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !form.hidden && !document.querySelector("dialog[open]")) actions.editText();
});
