// The annotation and adjudication page: what each key and button does.

import * as cursor from "./cursor.js";
import { drawDispute, takeProposal, takeSide, undecided } from "./dispute.js";
import { change, finish, undo, watch, work } from "./draft.js";
import { SKIPPED, actions, keys, say } from "./page.js";
import { drawPreview, scrollPreview } from "./preview.js";
import { drawReport, onMouseSelection, scrollTo } from "./report.js";
import { given, isMarked, marked, marksIn, without, wordsIn } from "./text.js";
import { drawTimes, editTimes } from "./times.js";
import { drawText } from "./typing.js";

const exclusion = document.getElementById("exclusion");
const proposal = document.getElementById("proposal");
const unmarked = document.getElementById("unmarked");
const keepOthers = document.getElementById("keep-others");
const takeBack = actions.undo;

function draw() {
  drawReport(work().spans, cursor.selection());
  drawTimes();
  drawText();
  drawDispute();
  for (const button of document.querySelectorAll(".palette button")) {
    const spans = work().spans.filter((span) => span.field === button.dataset.value);
    const count = spans.flatMap(wordsIn).length;
    button.querySelector("small").textContent = count ? `${count} w` : "";
  }
  const button = document.getElementById("submit");
  button.textContent = isAsSuggested() ? "Accept" : button.dataset.name;
}

/** A reference may also stand with no marks, as a sheet's does. */
const hasText = ({ task }) =>
  work().typed[task] ?? (!marksIn(given.work.spans, [task]) && given.preview[task]);
const isEmpty = () => !work().spans.length && !given.preview.items.some(hasText);

function isAsSuggested() {
  if (!given.acceptable || isEmpty()) return false;
  const { spans, typed, ...others } = work();
  const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  return (
    marksIn(spans, given.marks) === marksIn(given.acceptable.spans, given.marks) &&
    Object.entries(typed).every(([part, text]) => text === null || isSame(text, given.acceptable.typed[part])) &&
    Object.entries(others).every(([name, value]) => value === given.acceptable[name])
  );
}

function move(how) {
  return (event) => {
    how(event.shiftKey);
    drawReport(work().spans, cursor.selection());
    scrollTo(cursor.cursor());
  };
}

const send = () => finish("label", "Label saved. Undo takes it back.");
const sendOrPropose = () => (proposal ? proposal.showModal() : send());

function submit() {
  const open = work().excluded ? [] : undecided().map((aspect) => given.names[aspect]);
  if (open.length) say(`Still to settle: ${open.join(", ")}. Take a side, or mark or type it yourself.`);
  else if (isEmpty() && !work().excluded) unmarked.showModal();
  else sendOrPropose();
}

/** A field's key also takes the field away. Its button never does, which would surprise. */
function toggle(field, event) {
  const [spans, range] = [work().spans, cursor.selection()];
  if (!isMarked(spans, range, field)) actions.mark(field, event);
  else change({ spans: without(spans, range, (span) => span.field === field) }, [field]);
}

Object.assign(actions, {
  mark(field, event) {
    const keepsOthers = event.shiftKey || keepOthers.checked;
    change({ spans: marked(work().spans, cursor.selection(), field, keepsOthers) }, [field]);
  },
  unmark: () => change({ spans: without(work().spans, cursor.selection()) }, []),
  exclude: () => (work().excluded ? change({ excluded: null }, ["excluded"]) : exclusion.showModal()),
  unmarkAll: () => change({ spans: [] }, []),
  toMark: (step) => move(() => cursor.moveToMark(Number(step), work().spans))({}),
  release: () => change({ released: !work().released }, ["released"]),
  takeAll: (side) => takeSide(side, given.disputed),
  skip: () => finish("skip", SKIPPED),
  undo: () => undo() || takeBack(),
  takeProposal,
  editTimes,
  submit,
});

Object.assign(keys, {
  ArrowDown: move((extend) => cursor.moveBySentence(1, extend)),
  ArrowUp: move((extend) => cursor.moveBySentence(-1, extend)),
  ArrowRight: move((extend) => cursor.moveByWord(1, extend)),
  ArrowLeft: move((extend) => cursor.moveByWord(-1, extend)),
  n: () => actions.toMark(1),
  p: () => actions.toMark(-1),
  digit(event, number) {
    if (number === 0) actions.unmark();
    else if (given.marks[number - 1]) toggle(given.marks[number - 1], event);
  },
  c: actions.unmarkAll,
  r: () => document.querySelector("[data-action=release]")?.click(),
  e: actions.editText,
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

exclusion.addEventListener("submit", ({ target, submitter }) =>
  change({ excluded: submitter.value || target.reason.value.trim() }, ["excluded"]),
);
unmarked.addEventListener("submit", () => setTimeout(sendOrPropose)); // once it has closed
proposal?.addEventListener("submit", send);

onMouseSelection((start, end, extend) => {
  cursor.selectWithMouse(start, end, extend);
  drawReport(work().spans, cursor.selection());
});

// The account is usually the last of many updates, so start where the marks are.
const first = work().spans.find((span) => span.field !== "leak");
if (first) cursor.select({ start: first.start, end: first.end });
watch(draw, (preview) => {
  drawPreview(preview, work());
  drawText(preview);
});
if (first && !given.sides.length && !given.added.length) scrollTo(first);
