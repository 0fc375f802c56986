// An adjudication: the two opinions side by side, wherever they differ.

import { change, decided, work } from "./draft.js";
import { element } from "./page.js";
import { given, overlap, textOf, wordsIn } from "./text.js";
import { TIMES, timeOf } from "./times.js";

const CONTEXT_WORDS = 6;

const spansOf = (someWork, field) => someWork.spans.filter((span) => span.field === field);

export const undecided = () => given.disputed.filter((aspect) => !decided().includes(aspect));

export function takeSide(side, aspects) {
  const taken = given.sides[side];
  if (!aspects.length) return;
  const spans = [
    ...work().spans.filter((span) => !aspects.includes(span.field)),
    ...taken.spans.filter((span) => aspects.includes(span.field)),
  ].sort((a, b) => a.start - b.start);
  const others = aspects.filter((aspect) => !given.marks.includes(aspect));
  const values = Object.fromEntries(others.map((name) => [name, taken[name]]));
  change(others.length < aspects.length ? { spans, ...values } : values, aspects);
}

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
  if (aspect === "released") return someWork.released ? "Use the held item" : "Hold it back";
  if (TIMES.includes(aspect)) return timeOf(someWork, aspect);
  return spansOf(someWork, aspect).map(textOf).join(" ");
}

/** The words that only this side has in bold, and long stretches of the others cut short. */
function contrasted(words, isShared) {
  const stretches = [];
  for (const word of words) {
    const shared = isShared(word);
    if (stretches.at(-1)?.shared !== shared) stretches.push({ shared, texts: [] });
    stretches.at(-1).texts.push(textOf(word));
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
  const isShared = (word) => spansOf(other, aspect).some((span) => overlap(span, word));
  const words = contrasted(spansOf(own, aspect).flatMap(wordsIn), isShared);
  const content = words.length ? words : [wording || element("i", "muted", "nothing")];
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
