// An adjudication: the two opinions side by side, wherever they differ.

import { change, decided, work } from "./draft.js";
import { element } from "./page.js";
import { findingLines } from "./preview.js";
import { given, overlap, textOf, wordsIn } from "./text.js";
import { TIMES, timeOf } from "./times.js";

const CONTEXT_WORDS = 6;

const spansOf = (someWork, field) => someWork.spans.filter((span) => span.field === field);

export const undecided = () => given.disputed.filter((aspect) => !decided().includes(aspect));

export const takeSide = (side, aspects) => aspects.length && take(given.sides[side], aspects);

export function takeProposal() {
  const { is_held, ...proposed } = given.proposal;
  change(proposed, given.disputed, { isTaken: true });
}

/** A part comes with its marks and its text. */
function take(side, aspects) {
  const fields = aspects.map((aspect) => (aspect === "findings" ? "finding" : aspect));
  const spans = [
    ...work().spans.filter((span) => !fields.includes(span.field)),
    ...side.spans.filter((span) => fields.includes(span.field)),
  ].sort((a, b) => a.start - b.start);
  const picked = (from) => Object.fromEntries(aspects.filter((a) => a in from).map((a) => [a, from[a]]));
  const values = picked({ ...side, released: usesHeld(side) });
  change({ ...values, spans, typed: { ...work().typed, ...picked(side.typed) } }, aspects, { isTaken: true });
}

/** A label may also give an item that the other holds back because it was never held. */
const usesHeld = (side) =>
  side.released || (side.is_held === false && given.sides.every((each) => !each.released));

export function drawDispute() {
  const rows = given.disputed.map((aspect) => {
    const name = element("span", `tag ${aspect}`, given.names[aspect]);
    const cells = [0, 1].map((side) => cellOf(aspect, side));
    const row = element("tr", aspect === undecided()[0] ? "next" : "", element("th", "", name));
    row.append(...cells);
    return row;
  });
  document.querySelector("#dispute tbody")?.replaceChildren(...rows);
}

function wordingOf(someWork, aspect) {
  if (aspect === "excluded") return someWork.excluded ? `Excluded: ${someWork.excluded}` : "Included";
  if (aspect === "released") return usesHeld(someWork) ? "Use the held item" : "Hold it back";
  if (TIMES.includes(aspect)) return timeOf(someWork, aspect);
  const marks = spansOf(someWork, aspect).map(textOf).join(" ");
  return aspect in someWork.typed ? JSON.stringify([marks, someWork.typed[aspect] ?? given.preview[aspect]]) : marks;
}

const bare = (word) => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

function contrastedText(text, other) {
  const shared = new Set(wordsOf(other).map(bare));
  return contrasted(wordsOf(text), (word) => shared.has(bare(word)), String);
}

/** A side's marks, or its text, or both where the text is not just the marked words. */
function contentOf(aspect, own, other) {
  if (aspect === "findings") return findingLines(own.typed.findings);
  const isShared = (word) => spansOf(other, aspect).some((span) => overlap(span, word));
  const words = spansOf(own, aspect).flatMap(wordsIn);
  const marks = contrasted(words, isShared, textOf);
  if (!(aspect in own.typed)) return words.length ? marks : [wordingOf(own, aspect)].filter(Boolean);
  const text = contrastedText(own.typed[aspect], other.typed[aspect]);
  if (!words.length) return text;
  const isAsMarked = (side) => bare(side.typed[aspect]) === bare(spansOf(side, aspect).map(textOf).join(""));
  if (isAsMarked(own) && isAsMarked(other)) return marks;
  return isAsMarked(own) ? text : [...text, element("small", "line", "Marked: ", ...marks)];
}

/** The words that only this side has in bold, and long stretches of the others cut short. */
function contrasted(words, isShared, spell) {
  const stretches = [];
  for (const word of words) {
    const shared = isShared(word);
    if (stretches.at(-1)?.shared !== shared) stretches.push({ shared, texts: [] });
    stretches.at(-1).texts.push(spell(word));
  }
  return stretches.map(({ shared, texts }) => {
    const left = texts.length - 2 * CONTEXT_WORDS;
    if (shared && left > CONTEXT_WORDS) texts.splice(CONTEXT_WORDS, left, `[${left} words alike]`);
    return element(shared ? "span" : "b", shared ? "muted" : "", `${texts.join(" ")} `);
  });
}

function cellOf(aspect, side) {
  const [own, other] = [given.sides[side], given.sides[1 - side]];
  const wording = wordingOf(own, aspect);
  const parts = contentOf(aspect, own, other);
  const content = parts.length ? parts : [element("i", "muted", "nothing")];
  const button = element("button", "", element("span", "", ...content));
  const isChosen = decided().includes(aspect) && wordingOf(work(), aspect) === wording;
  button.setAttribute("aria-pressed", isChosen);
  button.id = `side-${side}-${aspect}`;
  button.addEventListener("click", (event) => {
    takeSide(side, [aspect]);
    if (!event.detail) document.getElementById(button.id).focus(); // it has been drawn anew
  });
  return element("td", "", button);
}
