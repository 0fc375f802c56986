// The work so far and its history. The tab keeps it at once, and the server a moment later.

import { assignmentId, hasLeft, hush, post, say } from "./page.js";
import { given } from "./text.js";

const REMEMBERED_STEPS = 100;
const PAUSE_MS = 200;

const isGiven = (aspect) =>
  given.work[aspect] || given.work.spans.some((span) => span.field === aspect);
const kept = JSON.parse(sessionStorage.getItem("draft"));
const isResumed = kept?.assignmentId === assignmentId;
let steps = isResumed ? kept.steps : [{ work: given.work, decided: given.disputed.filter(isGiven) }];
let saving = Promise.resolve();
let timer, listener;

export const work = () => steps.at(-1).work;
/** The aspects that an adjudicator has settled. */
export const decided = () => steps.at(-1).decided;

export function watch(onChange, onPreview) {
  listener = { onChange, onPreview };
  onChange();
  onPreview(given.preview);
  if (isResumed) save();
}

export function change(changes, aspects) {
  const step = { work: { ...work(), ...changes }, decided: [...decided(), ...aspects] };
  remember([...steps, step].slice(-REMEMBERED_STEPS));
}

/** False if there was no step to undo. */
export function undo() {
  if (steps.length === 1) return false;
  remember(steps.slice(0, -1));
  return true;
}

function remember(newSteps) {
  steps = newSteps;
  sessionStorage.setItem("draft", JSON.stringify({ assignmentId, steps }));
  hush();
  listener.onChange();
  clearTimeout(timer);
  timer = setTimeout(save, PAUSE_MS);
}

/** One after another, so that an older draft never lands on a newer one. */
function save() {
  saving = saving.then(async () => {
    if (hasLeft()) return;
    try {
      listener.onPreview((await post(`assignments/${assignmentId}/draft`, work())).preview);
    } catch (error) {
      if (!hasLeft()) say(error.message, "problem");
    }
  });
}
