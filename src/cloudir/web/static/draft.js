// The work so far and its history. The browser keeps it at once, and the server a moment later.

import { assignmentId, complain, hasLeft, hush, leave, post, say } from "./page.js";
import { given } from "./text.js";
import { forget, keep, leftHere, randomName } from "./unsaved.js";

const REMEMBERED_STEPS = 100;
const PAUSE_MS = 200;
const RETRY_MS = 2000;

const status = document.getElementById("saved");
const conflict = document.getElementById("conflict");

let steps = leftHere?.steps ?? savedSteps();
// The server's draft as this tab knows it, and the name that the next one will have. The server
// refuses to replace any other, and a save whose reply was lost can be sent again.
let stamps = [
  leftHere && !leftHere.stamps.includes(given.stamp) ? leftHere.stamps[0] : given.stamp,
  randomName(),
];
let isSaving = false;
let timer, listener, theirs;

export const work = () => steps.at(-1).work;
/** The aspects that an adjudicator has settled. */
export const decided = () => steps.at(-1).decided;

/** The server's draft, with this tab's history if that led to it. */
function savedSteps() {
  const kept = JSON.parse(sessionStorage.getItem("history"));
  if (kept?.assignmentId === assignmentId && kept.stamp === given.stamp) return kept.steps;
  const isSettled = (aspect) =>
    given.is_decided || given.work[aspect] || given.work.spans.some((span) => span.field === aspect);
  return [{ work: given.work, decided: given.disputed.filter(isSettled) }];
}

export function watch(onChange, onPreview) {
  listener = { onChange, onPreview };
  onChange();
  onPreview(given.preview);
  if (!leftHere) return;
  remember(steps);
  forget(leftHere.key);
  say("The marks that had not been saved are back.");
}

export function change(changes, aspects) {
  // A release is of the input that was read, so it ends when the marks change.
  const released = work().released && !changes.spans;
  const step = { work: { ...work(), released, ...changes }, decided: [...decided(), ...aspects] };
  remember([...steps, step].slice(-REMEMBERED_STEPS));
}

/** False if there was no step to undo. */
export function undo() {
  if (steps.length === 1) return false;
  remember(steps.slice(0, -1));
  return true;
}

/** Submit or skip, and go on. */
export function finish(action, message) {
  leave(pathOf(action), work(), message, forget).catch(fail);
}

const pathOf = (action) =>
  `assignments/${assignmentId}/${action}?${new URLSearchParams(stamps.map((s) => ["stamp", s]))}`;

function remember(newSteps) {
  steps = newSteps;
  keep(steps, stamps);
  hush();
  listener.onChange();
  if (document.body.dataset.draft !== "unsaved") show("saving", "Saving…");
  saveAfter(PAUSE_MS);
}

function saveAfter(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(save, milliseconds);
}

/** One at a time, so that an older draft never lands on a newer one. */
async function save() {
  if (isSaving || hasLeft()) return saveAfter(PAUSE_MS);
  const sent = steps;
  isSaving = true;
  try {
    const { stamp, preview } = await post(pathOf("draft"), work());
    if (hasLeft()) return;
    stamps = [stamp, randomName()];
    sessionStorage.setItem("history", JSON.stringify({ assignmentId, stamp, steps: sent }));
    listener.onPreview(preview);
    if (sent !== steps) return keep(steps, stamps);
    forget();
    show("saved", "Saved");
  } catch (error) {
    if (error.isPassing || hasLeft()) saveAfter(RETRY_MS);
    if (hasLeft()) return;
    show("unsaved", error.isPassing ? "Not saved: trying again" : "Not saved");
    if (!error.isPassing) fail(error);
  } finally {
    isSaving = false;
  }
}

function show(state, words) {
  document.body.dataset.draft = state;
  status.textContent = words;
}

function fail(error) {
  theirs = error.theirs;
  if (!theirs) complain(error);
  else if (!conflict.open) conflict.showModal();
}

// Whichever marks are not chosen become the step before, so that Undo brings them back.
conflict.addEventListener("submit", ({ submitter }) => {
  const both = [steps.at(-1), { work: theirs.work, decided: decided() }];
  stamps = [theirs.stamp, randomName()];
  remember([...steps.slice(0, -1), ...(submitter.value === "theirs" ? both : both.reverse())]);
});
