import { actions, assignmentId, keys, leave } from "./page.js";

const reason = document.getElementById("reason");
const verdicts = document.querySelectorAll("[data-action=judge]");

actions.judge = (verdict) =>
  leave(
    `assignments/${assignmentId}/verdict`,
    { verdict, reason: reason.value.trim() || null },
    "Saved. Press u to take it back.",
  );
keys.digit = (_, number) => verdicts[number - 1]?.click();
keys.r = () => reason.focus();

reason.value = sessionStorage.getItem(assignmentId) ?? "";
reason.addEventListener("input", () => sessionStorage.setItem(assignmentId, reason.value));
reason.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && reason.blur());
