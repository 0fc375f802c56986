// The selection: whole sentences or whole words, from an anchor to a focus.

import { hull, overlap, sentences, textOf, words } from "./text.js";

let anchor = sentences[0];
let focus = anchor;

export const selection = () => hull(anchor, focus);
export const cursor = () => focus;

export function select(range, extend = false) {
  if (!range) return;
  focus = range;
  if (!extend) anchor = range;
}

const beyond = (ranges, step) =>
  step > 0
    ? ranges.find((range) => range.start > focus.start)
    : ranges.findLast((range) => range.start < focus.start);

export const moveBySentence = (step, extend) => select(beyond(sentences, step), extend);

/** A section is a span for each sentence, so go to where a stretch of one field begins. */
export function moveToMark(step, spans) {
  const continues = (span, last) =>
    last?.field === span.field && !textOf({ start: last.end, end: span.start }).trim();
  select(beyond(spans.filter((span, at) => !continues(span, spans[at - 1])), step));
}

/** From a sentence, the first step goes in: to its first word, or backwards to its last. */
export function moveByWord(step, extend) {
  const inside = words.filter((word) => overlap(word, focus));
  if (inside.length > 1) select(inside.at(step > 0 ? 0 : -1));
  else select(beyond(words, step), extend);
}

/** A drag takes the words that it touches, and a click its sentence. */
export function selectWithMouse(start, end, extend) {
  if (start === end) {
    select(sentences.find((each) => each.start <= start && start <= each.end), extend);
    return;
  }
  const touched = words.filter((word) => overlap(word, { start, end }));
  select(touched[0], extend);
  select(touched.at(-1), true);
}
