// The work so far and its history. The browser keeps it at once, and the server a moment later.

import { assignmentId, complain, hasLeft, hush, leave, post, say } from "./page.js";
import { given, marksIn } from "./text.js";
import { forget, forgetReport, keep, leftHere, randomName } from "./unsaved.js";

const REMEMBERED_STEPS = 100;
const PAUSE_MS = 200;
const RETRY_MS = 2000;

const UNTYPED = { symptoms: null, findings: null, root_cause: null, mitigation: null };

const status = document.getElementById("saved");
const conflict = document.getElementById("conflict");

// A step that an earlier version left in this browser has no typed text.
let steps = (leftHere?.steps ?? savedSteps()).map((step) => ({ ...step, work: { typed: UNTYPED, ...step.work } }));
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
    given.is_decided || given.work[aspect] || given.work.typed[aspect] != null || marksIn(given.work.spans, [aspect]);
  return [{ work: given.work, decided: given.disputed.filter(isSettled) }];
}

export function watch(onChange, onPreview) {
  listener = { onChange, onPreview };
  onChange();
  onPreview(given.preview);
  if (!leftHere) return;
  remember(steps);
  forget(leftHere.key);
  say("The work that had not been saved is back.");
}

/** Changes in one `run` of typing are one step. A side that `isTaken` comes as its author left it. */
export function change(changes, aspects, { run, isTaken } = {}) {
  const before = work();
  const after = { ...before, ...changes };
  const remarked = Object.entries(given.marks_of)
    .filter(([, fields]) => !isTaken && marksIn(before.spans, fields) !== marksIn(after.spans, fields))
    .map(([part]) => part);
  const notes = [];
  if (remarked.some((part) => after.typed[part] !== null)) notes.push("The marks have replaced the text.");
  after.typed = { ...after.typed, ...Object.fromEntries(remarked.map((part) => [part, null])) };
  // A release is of the item that was read, so it ends when that is written anew.
  const isRetyped = changes.typed && !isTaken && aspects.some((aspect) => aspect in given.marks_of);
  if (before.released && (remarked.length || isRetyped)) {
    after.released = false;
    notes.push("The item has changed, so its release has ended.");
  }
  const step = { work: after, decided: [...new Set([...decided(), ...aspects, ...remarked])], run };
  const earlier = run && run === steps.at(-1).run ? steps.slice(0, -1) : steps;
  remember([...earlier, step].slice(-REMEMBERED_STEPS));
  if (notes.length) say(`${notes.join(" ")} Undo takes that back.`);
}

/** False if there was no step to undo. */
export function undo() {
  if (steps.length === 1) return false;
  remember(steps.slice(0, -1));
  return true;
}

/** Submit or skip, and go on. */
export function finish(action, message) {
  leave(pathOf(action), work(), message, { onDone: forgetReport, insists: true }).catch(fail);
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
    if (hasLeft()) return saveAfter(PAUSE_MS); // in case the page stays after all
    stamps = [stamp, randomName()];
    sessionStorage.setItem("history", JSON.stringify({ assignmentId, stamp, steps: sent }));
    listener.onPreview(preview);
    if (sent !== steps) return keep(steps, stamps);
    forget();
    show("saved", "Draft saved");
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
