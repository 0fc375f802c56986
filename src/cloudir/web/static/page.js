// What every page does: requests, messages, and the actions behind keys and buttons.

import { forgetReport, leftElsewhere } from "./unsaved.js";

const TIMEOUT_MS = 15_000;
const NOTE_MS = 6000;
const RETRY_MS = 2000;
// The second half of a double press or click must not act on the page that the first one brought.
const SETTLING_MS = 400;
const FIELDS = "input:not([type=checkbox]), textarea, select";
const CONTROLS = `${FIELDS}, button, a, summary`;

const { csrf, activity, assignment, isCorrection } = document.body.dataset;
const toast = document.getElementById("toast");
const unsent = document.getElementById("unsent");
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
  if (kind === "note") toastTimer = setTimeout(hush, NOTE_MS);
}

export function hush() {
  toast.hidden = true;
}

export const complain = (error) => say(error.message, "problem");

/** Its error `isPassing` if the same request may work later. */
export async function post(path, body = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": csrf },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
  let response, reply;
  try {
    response = await fetch(`/api/${path}`, request);
    reply = await response.json();
  } catch {
    const message = "The server does not answer.";
    throw Object.assign(new Error(message), { isPassing: true });
  }
  if (response.ok) return reply;
  throw Object.assign(new Error(), reply, { status: response.status, isPassing: response.status >= 500 });
}

/** Try until the server answers, or the person stops it. */
async function insist(path, body) {
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await post(path, body);
    } catch (error) {
      if (!error.isPassing) throw error;
      unsent.querySelector(".mistake").textContent = error.message;
      if (isFirst) unsent.showModal();
    }
    await new Promise((resolve) => {
      unsent.onclose = resolve;
      setTimeout(resolve, unsent.open ? RETRY_MS : 0);
    });
    if (!unsent.open) throw new Error("It was not sent. Send it again when the server is back.");
  }
}

/** Send the page's last request, and load what comes next. On a failure the page stays. */
export async function leave(path, body, message, { onDone, insists } = {}) {
  if (isLeaving) return;
  isLeaving = true;
  try {
    const { warning, page } = (await (insists ? insist : post)(path, body)) ?? {};
    const parting = warning ? [`${message} ${warning}`, "problem"] : [message];
    sessionStorage.setItem("parting", JSON.stringify(parting));
    onDone?.();
    location.replace(page ?? location.pathname);
  } catch (error) {
    unsent.close();
    isLeaving = false;
    throw error;
  }
}

export const hasLeft = () => isLeaving;
const isSettling = () => "settling" in document.body.dataset;

export const SKIPPED = isCorrection ? "Left as it was." : "Skipped. Undo takes it back.";

/** By the name in a button's data-action; each page adds its own. */
export const actions = {
  guide: () => document.getElementById("guide")?.showModal(),
  cancel: () => document.querySelector("dialog[open]").close(),
  skip: () => leave(`assignments/${assignment}/skip`, {}, SKIPPED, { insists: true }).catch(complain),
  undo: () => activity && leave(`undo/${activity}`, {}, "Taken back.").catch(complain),
  signOut: () => leave("sign-out", {}, "Signed out.").catch(complain),
  correct(subject, { target }) {
    const kind = target.dataset.activity;
    post(`reopen/${kind}`, { subject }).then(({ page }) => location.assign(page), complain);
  },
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
  if (!button || isSettling() || (isLeaving && !button.closest("#unsent"))) return;
  if (event.detail) button.blur(); // after the mouse, Enter must still submit
  actions[button.dataset.action](button.dataset.value, event);
});

document.addEventListener("keydown", (event) => {
  const control = event.target.closest(event.key === "Enter" ? CONTROLS : FIELDS);
  // The focus lingers for a moment in a dialog that has closed.
  const isTaken = document.querySelector("dialog[open]") || (control && !control.closest("dialog"));
  if (isTaken || isLeaving || isSettling() || event.ctrlKey || event.metaKey || event.altKey) return;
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
if (parting) {
  say(...JSON.parse(parting));
  document.body.dataset.settling = "";
  setTimeout(() => delete document.body.dataset.settling, SETTLING_MS);
}

if (leftElsewhere) {
  leave(`restore/${activity}`, { subject: leftElsewhere.subject }, "Opened again.").catch((error) => {
    if (error.status === 409) forgetReport(leftElsewhere.subject);
    say(`Some unsaved work was not brought back. ${error.message}`, "problem");
  });
}
