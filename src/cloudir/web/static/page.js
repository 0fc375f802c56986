// What every page does: requests, messages, and the actions behind keys and buttons.

const { csrf, activity, assignment } = document.body.dataset;
const toast = document.getElementById("toast");
let toastTimer;
let isLeaving = false;

export const assignmentId = assignment;

/** An element whose strings are always text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function say(message, kind = "note") {
  Object.assign(toast, { textContent: message, className: kind, hidden: false });
  clearTimeout(toastTimer);
  if (kind === "note") toastTimer = setTimeout(hush, 4000);
}

export function hush() {
  toast.hidden = true;
}

export async function post(path, body = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": csrf },
    body: JSON.stringify(body),
  };
  let response, reply;
  try {
    response = await fetch(`/api/${path}`, request);
    reply = await response.json();
  } catch {
    throw new Error("The server does not answer. Your work is kept in this tab; try again shortly.");
  }
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

/** Send the page's last request and load what comes next; on a failure, stay and say why. */
export async function leave(path, body, message) {
  if (isLeaving) return;
  isLeaving = true;
  try {
    const warning = (await post(path, body))?.warning;
    const parting = warning ? [`Saved. ${warning}`, "problem"] : [message];
    sessionStorage.setItem("parting", JSON.stringify(parting));
    location.reload();
  } catch (error) {
    isLeaving = false;
    say(error.message, "problem");
  }
}

export const hasLeft = () => isLeaving;

/** By the name in a button's data-action; each page adds its own. */
export const actions = {
  guide: () => document.getElementById("guide")?.showModal(),
  skip: () => leave(`assignments/${assignment}/skip`, {}, "Skipped. Press u to take it back."),
  undo: () => activity && leave(`undo/${activity}`, {}, "Taken back."),
  signOut: () => leave("sign-out", {}, "Signed out."),
};

/** By the key's name; every digit is "digit", and is passed its number. */
export const keys = {
  "?": () => actions.guide(),
  u: () => actions.undo(),
  s: () => assignment && actions.skip(),
  Escape: hush,
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (!button) return;
  if (event.detail) button.blur(); // after the mouse, Enter must still submit
  actions[button.dataset.action](button.dataset.value, event);
});

document.addEventListener("keydown", (event) => {
  const control = event.target.closest(event.key === "Enter" ? "input, button, a, summary" : "input");
  // The focus lingers for a moment in a dialog that has closed.
  const isTaken = document.querySelector("dialog[open]") || (control && !control.closest("dialog"));
  if (isTaken || isLeaving || event.ctrlKey || event.metaKey || event.altKey) return;
  // By its place, since Shift and some layouts give that key another character.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(event.key)?.[0];
  const name = digit ? "digit" : event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (!keys[name]) return;
  event.preventDefault();
  // A held key may move the cursor, but must not accept report after report.
  if (!event.repeat || /^(Arrow.*|j|k|n|p)$/.test(name)) keys[name](event, Number(digit));
});

const parting = sessionStorage.getItem("parting");
sessionStorage.removeItem("parting");
if (parting) say(...JSON.parse(parting));
