import { actions, assignmentId, complain, keys, leave } from "./page.js";

const { subject } = document.body.dataset;
const reason = document.getElementById("reason");
const verdicts = document.querySelectorAll("[data-action=judge]");

actions.judge = (verdict, { target }) =>
  leave(
    `assignments/${assignmentId}/verdict`,
    { verdict, reason: reason.value.trim() || null },
    `Saved as “${target.closest("button").dataset.name}”. Undo takes it back, and Your work lists it.`,
    { onDone: () => sessionStorage.removeItem(subject), insists: true },
  ).catch(complain);
keys.digit = (_, number) => verdicts[number - 1]?.click();
keys.r = () => reason.focus();

reason.value = sessionStorage.getItem(subject) ?? reason.value;
reason.addEventListener("input", () => sessionStorage.setItem(subject, reason.value));
reason.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && reason.blur());
