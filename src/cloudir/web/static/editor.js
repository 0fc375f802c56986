// The annotation and adjudication page: what each key does.

import * as cursor from "./cursor.js";
import { drawDispute, takeSide, undecided } from "./dispute.js";
import { change, undo, watch, work } from "./draft.js";
import { actions, assignmentId, keys, leave, say } from "./page.js";
import { drawPreview, scrollPreview } from "./preview.js";
import { drawReport, onMouseSelection, scrollTo } from "./report.js";
import { given, toggled, without, wordsIn } from "./text.js";
import { drawTimes, editTimes } from "./times.js";

const exclusion = document.getElementById("exclusion");
const together = document.getElementById("together");
const unmarked = document.getElementById("unmarked");
const takeBack = actions.undo;

function draw() {
  drawReport(work().spans, cursor.selection());
  drawTimes();
  drawDispute();
  for (const button of document.querySelectorAll(".palette button")) {
    const spans = work().spans.filter((span) => span.field === button.dataset.value);
    const count = spans.flatMap(wordsIn).length;
    button.querySelector("small").textContent = count ? `${count} w` : "";
  }
}

function move(how) {
  return (event) => {
    how(event.shiftKey);
    drawReport(work().spans, cursor.selection());
    scrollTo(cursor.cursor());
  };
}

function send() {
  leave(`assignments/${assignmentId}/label`, work(), "Saved. Press u to take it back.");
}

function submit() {
  const open = work().excluded ? [] : undecided().map((aspect) => given.names[aspect]);
  if (open.length) say(`Still to settle: ${open.join(", ")}. Press a or b, or mark it yourself.`);
  else if (together) together.showModal();
  else if (unmarked && !work().spans.length && !work().excluded) unmarked.showModal();
  else send();
}

Object.assign(actions, {
  mark(field, event) {
    change({ spans: toggled(work().spans, cursor.selection(), field, event.shiftKey) }, [field]);
  },
  unmark: () => change({ spans: without(work().spans, cursor.selection()) }, []),
  exclude: () => (work().excluded ? change({ excluded: null }, ["excluded"]) : exclusion.showModal()),
  undo: () => undo() || takeBack(),
  editTimes,
  submit,
});

Object.assign(keys, {
  ArrowDown: move((extend) => cursor.moveBySentence(1, extend)),
  ArrowUp: move((extend) => cursor.moveBySentence(-1, extend)),
  ArrowRight: move((extend) => cursor.moveByWord(1, extend)),
  ArrowLeft: move((extend) => cursor.moveByWord(-1, extend)),
  n: move(() => cursor.moveToMark(1, work().spans)),
  p: move(() => cursor.moveToMark(-1, work().spans)),
  digit(event, number) {
    if (number === 0) actions.unmark();
    else if (given.marks[number - 1]) actions.mark(given.marks[number - 1], event);
  },
  c: () => change({ spans: [] }, []),
  t: editTimes,
  v: scrollPreview,
  x: actions.exclude,
  Enter: submit,
});
Object.assign(keys, { j: keys.ArrowDown, k: keys.ArrowUp, Backspace: actions.unmark });

given.sides.forEach((_, side) => {
  keys["ab"[side]] = (event) => {
    takeSide(side, event.shiftKey ? given.disputed : undecided().slice(0, 1));
    document.querySelector("#dispute .next")?.scrollIntoView({ block: "nearest" });
  };
});

exclusion.addEventListener("submit", ({ target }) =>
  change({ excluded: target.reason.value.trim() }, ["excluded"]),
);
(together ?? unmarked)?.addEventListener("submit", send);

onMouseSelection((start, end, extend) => {
  cursor.selectWithMouse(start, end, extend);
  drawReport(work().spans, cursor.selection());
});

// The account is usually the last of many updates, so start where the marks are.
const first = work().spans.find((span) => span.field !== "leak");
if (first) cursor.select({ start: first.start, end: first.end });
watch(draw, (drafts) => drawPreview(drafts, work().excluded));
if (first && !given.sides.length && !given.added.length) scrollTo(first);
