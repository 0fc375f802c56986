// Drafts that the server has not acknowledged. They outlive the tab, the lease and the sign-in.

const { annotator, activity, subject, assignment, isCorrection } = document.body.dataset;
const PREFIX = `unsaved/${annotator}/${activity}/`;

export const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
// Each page has its own, so that no tab writes over another's.
const ownKey = PREFIX + randomName();

const newestFirst = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }))
    .sort((a, b) => b.time - a.time);
const found = newestFirst();

/** The draft that an earlier page left of this page's report. */
export const leftHere = found.find((draft) => draft.subject === subject && (!isCorrection || draft.assignment === assignment));
/** One that it left of another report, which is no longer the one that the server gives. */
export const leftElsewhere = leftHere || isCorrection ? undefined : found.find((draft) => draft.subject !== subject);

export function keep(steps, stamps) {
  localStorage.setItem(ownKey, JSON.stringify({ subject, assignment, steps, stamps, time: Date.now() }));
}

export const forget = (key = ownKey) => localStorage.removeItem(key);

/** What any tab left of a report that the person has closed. */
export function forgetReport(closed = subject) {
  for (const draft of newestFirst()) if (draft.subject === closed) forget(draft.key);
}
