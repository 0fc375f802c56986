// The report and its ranges. Offsets are code points, as in the store, never UTF-16 units.

export const given = JSON.parse(document.getElementById("state").textContent);
const points = Array.from(given.report);

export const textOf = ({ start, end }) => points.slice(start, end).join("");
export const overlap = (one, other) => one.start < other.end && other.start < one.end;
export const hull = (one, other) => ({
  start: Math.min(one.start, other.start),
  end: Math.max(one.end, other.end),
});
export const isHeading = (range) => textOf(range).startsWith("## ");

/** The longest stretches of a range that hold no separator. */
function split(range, separator) {
  const parts = [];
  let start = range.start;
  for (let at = start; at <= range.end; at++) {
    if (at < range.end && !separator.test(points[at])) continue;
    if (at > start) parts.push({ start, end: at });
    start = at + 1;
  }
  return parts;
}

export const wordsIn = (range) => split(range, /\s/);
export const lines = split({ start: 0, end: points.length }, /\n/);
export const sentences = given.sentences
  .map(([start, end]) => ({ start, end }))
  .filter((sentence) => !isHeading(sentence));
export const words = sentences.flatMap(wordsIn);

/** The spans with a range cut out of those that `applies` to. */
export function without(spans, range, applies = () => true) {
  return spans.flatMap((span) => {
    if (!overlap(span, range) || !applies(span)) return [span];
    const rests = [{ ...span, end: range.start }, { ...span, start: range.end }].map(wordsIn);
    const kept = rests.filter((rest) => rest.length);
    return kept.map((rest) => ({ field: span.field, ...hull(rest[0], rest.at(-1)) }));
  });
}

/** The marks of these fields, as a text that can be compared. */
export const marksIn = (spans, fields) =>
  String(spans.filter((s) => fields.includes(s.field)).map((s) => [s.field, s.start, s.end]).sort());

const piecesOf = (range, field) =>
  sentences
    .filter((sentence) => overlap(sentence, range))
    .map(({ start, end }) => ({
      field,
      start: Math.max(start, range.start),
      end: Math.min(end, range.end),
    }));

/** Whether every word of a range belongs to a field. */
export function isMarked(spans, range, field) {
  const own = spans.filter((span) => span.field === field);
  const wanted = piecesOf(range, field).flatMap(wordsIn);
  return wanted.every((word) => own.some((span) => overlap(span, word)));
}

/** The spans with a range given to a field. A leak or a finding lies over other fields. */
export function marked(spans, range, field, keepsOthers) {
  const pieces = piecesOf(range, field);
  const yields = (span) =>
    span.field === field || !(keepsOthers || field === "leak" || ["leak", "finding"].includes(span.field));
  return [...without(spans, range, yields), ...pieces].sort((a, b) => a.start - b.start);
}
