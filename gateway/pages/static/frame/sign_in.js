import { send } from "./api.js";
import { busy } from "./show.js";

const form = document.getElementById("sign-in");

function signIn(linkOrToken) {
  busy(form, async () => {
    await send("POST", "/sign-in", { token: linkOrToken.split("#").pop() });
    location.replace(form.dataset.next);
  });
}

function useLink() {
  const code = location.hash;
  if (!code.startsWith("#fd_")) return;
  history.replaceState(null, "", location.pathname + location.search);
  signIn(code);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(form.elements.token.value);
});
addEventListener("hashchange", useLink);
useLink();
