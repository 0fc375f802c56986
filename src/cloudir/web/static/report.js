// Draw the report with its marks, and find the mouse's place in it.

import { element } from "./page.js";
import { given, isHeading, lines, overlap, textOf } from "./text.js";

// A drag this near the top, where a bar lies over the report, scrolls it.
const EDGE = 48;
// A hand slips by so many pixels in a click.
const SLIP = 5;

const article = document.getElementById("report");
const dateLines = new Set(given.date_lines);
const added = new Set(given.added);

const rows = lines.map((line, number) => {
  const [tag, hidden] = number === 0 ? ["h1", 0] : isHeading(line) ? ["h2", "## ".length] : ["p", 0];
  const node = element(tag, dateLines.has(line.start) ? "stamp" : "");
  node.classList.toggle("added", added.has(line.start));
  article.append(node);
  return { start: line.start + hidden, end: line.end, node, drawn: null };
});

export function drawReport(spans, selection) {
  for (const row of rows) {
    const marks = spans.filter((span) => overlap(span, row));
    const selected = overlap(selection, row) && !dateLines.has(row.start) ? selection : null;
    const look = JSON.stringify([marks, selected]);
    if (look === row.drawn) continue;
    row.drawn = look;
    row.node.classList.toggle("current", Boolean(selected));
    row.node.replaceChildren(...segments(row, joined(marks), selected));
  }
}

/** Neighbouring spans of a field read as one. */
function joined(spans) {
  const runs = [];
  for (const span of spans) {
    const last = runs.findLast((run) => run.field === span.field);
    if (last && !textOf({ start: last.end, end: span.start }).trim()) {
      last.end = Math.max(last.end, span.end);
    } else runs.push({ ...span });
  }
  return runs;
}

function segments(row, runs, selected) {
  const edges = [row, selected ?? row, ...runs].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set(edges)]
    .filter((cut) => row.start <= cut && cut <= row.end)
    .sort((a, b) => a - b);
  return cuts.slice(1).flatMap((end, number) => {
    const part = { start: cuts[number], end };
    const over = runs.filter((run) => overlap(run, part));
    const node = element("span", over.map((run) => run.field).join(" "), textOf(part));
    node.dataset.start = part.start;
    node.classList.toggle("marked", over.length > 0);
    node.classList.toggle("ends", over.some((run) => run.end === end));
    node.classList.toggle("selected", Boolean(selected) && overlap(selected, part));
    const begun = over.filter((run) => Math.max(run.start, row.start) === part.start);
    return [...begun.map(tagOf), node];
  });
}

/** Its name is drawn by the style sheet, so that it is no part of the text. */
function tagOf(run) {
  const tag = element("span", `tag ${run.field}`);
  Object.assign(tag.dataset, { name: given.names[run.field], start: run.start });
  return tag;
}

export function scrollTo(range, block = "nearest") {
  const parts = [...article.querySelectorAll(".selected")];
  const part = parts.findLast((each) => Number(each.dataset.start) <= range.start) ?? parts[0];
  part?.scrollIntoView({ block });
}

/**
 * Call back with the code points between which the mouse drags or clicks. The browser's own
 * selection is not used, because it takes the rest of the report once the mouse leaves it.
 */
export function onMouseSelection(callback) {
  const pane = article.parentElement;
  article.addEventListener("mousedown", (down) => {
    const start = offsetAt(down.clientX, down.clientY);
    if (down.button || start === undefined) return;
    down.preventDefault();
    document.activeElement.blur();
    let y = down.clientY;
    let isDrag = false;
    const drag = ({ clientX, clientY }) => {
      isDrag ||= Math.hypot(clientX - down.clientX, clientY - down.clientY) > SLIP;
      if (!isDrag) return;
      const [view, text] = [pane, article].map((each) => each.getBoundingClientRect());
      if (clientX < view.right) {
        y = clamp(clientY, view.top + EDGE, view.bottom - EDGE / 4);
        pane.scrollBy(0, clientY - y);
      }
      const x = clamp(clientX, text.left + 1, text.right - 1);
      const end = offsetAt(x, clamp(y, text.top + 1, text.bottom - 1));
      if (end !== undefined) callback(Math.min(start, end), Math.max(start, end), down.shiftKey);
    };
    addEventListener("mousemove", drag);
    addEventListener("mouseup", () => removeEventListener("mousemove", drag), { once: true });
    callback(start, start, down.shiftKey);
  });
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function offsetAt(x, y) {
  // Safari had only the second until version 26.
  const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
  const node = caret?.offsetNode ?? caret?.startContainer;
  return article.contains(node ?? null) ? offsetOf(node, caret.offset ?? caret.startOffset) : undefined;
}

function offsetOf(node, offset) {
  const before = new Range();
  before.selectNodeContents(document.body);
  before.setEnd(node, offset);
  const parts = [...article.querySelectorAll("[data-start]:not(.tag)")];
  const part = parts.findLast((each) => before.intersectsNode(each));
  if (!part) return 0;
  before.setStart(part, 0);
  const counted = Array.from(part.contains(node) ? before.toString() : part.textContent);
  return Number(part.dataset.start) + counted.length;
}
