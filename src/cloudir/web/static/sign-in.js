import { post } from "./page.js";

// A second link, pasted into the same tab, differs only in its fragment and loads no page.
addEventListener("hashchange", () => location.reload());

const token = location.hash.slice(1);
history.replaceState(null, "", location.pathname);
try {
  await post("sign-in", { token });
  location.replace("/annotate");
} catch (error) {
  document.getElementById("outcome").textContent = error.message;
}
