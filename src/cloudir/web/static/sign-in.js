import { post } from "./page.js";

const token = location.hash.slice(1);
history.replaceState(null, "", location.pathname);
try {
  await post("sign-in", { token });
  location.replace("/annotate");
} catch (error) {
  document.getElementById("outcome").textContent = error.message;
}
