// Show and correct the incident's times.

import { change, work } from "./draft.js";
import { actions } from "./page.js";
import { given } from "./text.js";

export const TIMES = ["started_at", "ended_at"];
const TYPED = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d)\s*(?:UTC|Z|([+-]\d\d:\d\d))?$/i;

const dialog = document.getElementById("times");
const form = dialog.querySelector("form");
const mistake = form.querySelector(".mistake");

export function timeOf(someWork, name) {
  const time = someWork[name] ?? given.vendor[name];
  return time ? written(time) : "";
}

const written = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");

export function drawTimes() {
  for (const name of TIMES) {
    const isCorrected = timeOf(work(), name) !== timeOf({}, name);
    document.getElementById(name).textContent =
      (timeOf(work(), name) || "unknown") + (isCorrected ? " ✎" : "");
  }
}

export function editTimes() {
  for (const name of TIMES) form[name].value = timeOf(work(), name);
  mistake.textContent = "";
  dialog.showModal();
  form.started_at.select();
}

function read(name) {
  const typed = form[name].value.trim();
  if (!typed || typed === timeOf({}, name)) return null;
  const [, day, time, offset] = TYPED.exec(typed) ?? [];
  const moment = new Date(`${day}T${time}${offset ?? "Z"}`);
  // Date would roll 30 February over into March.
  if (!day || isNaN(moment) || !new Date(day).toISOString().startsWith(day)) {
    throw new Error(`“${typed}” is not a time. Write it as 2026-03-01 14:30.`);
  }
  const [first, last] = given.years;
  if (moment.getUTCFullYear() < first || moment.getUTCFullYear() > last) {
    throw new Error(`“${typed}” has an impossible year. It must be from ${first} to ${last}.`);
  }
  return moment.toISOString();
}

/** An unknown time starts from the other one. */
actions.shiftTime = (minutes, { target }) => {
  const name = target.dataset.time;
  try {
    const known = [name, ...TIMES].map((each) => read(each) ?? given.vendor[each]).find(Boolean);
    form[name].value = written(new Date(known ?? Date.now()).getTime() + minutes * 60_000);
  } catch (error) {
    mistake.textContent = error.message;
  }
};

form.addEventListener("submit", (event) => {
  try {
    const times = Object.fromEntries(TIMES.map((name) => [name, read(name)]));
    const [start, end] = TIMES.map((name) => timeOf(times, name));
    if (end && end < start) throw new Error("The incident would end before it starts.");
    change(times, TIMES);
  } catch (error) {
    event.preventDefault();
    mistake.textContent = error.message;
  }
});
