// Shows a new sign-in link or token, once, and the outcome of a test.
import { api, t } from "../frame/api.js";
import { element, on, showError } from "../frame/show.js";
import "./common.js";

for (const snippet of document.querySelectorAll(".snippet pre")) {
  snippet.textContent = snippet.textContent.replaceAll("{origin}", location.origin);
}

function reveal(name, secrets) {
  for (const kind of ["link", "token"]) {
    const part = document.getElementById(`secret-${kind}-part`);
    part.hidden = !secrets[kind];
    part.querySelector("label").textContent = t(`account.secret.${kind}`, { name });
    part.querySelector("input").value = secrets[kind] ?? "";
  }
  document.getElementById("secret").showModal();
  const first = document.querySelector("#secret .field:not([hidden]) input");
  first.focus();
  first.select();
}

on("saved", "[data-reveals]", ({ detail: { path, token } }, source) => {
  reveal(source.dataset.reveals, { link: path && location.origin + path, token });
});

on("saved", "#new-user form", async ({ detail: { id, name, token } }, form) => {
  form.reset();
  const made = await api("POST", `/users/${id}/sign-in-link`).catch((problem) => showError(null, problem));
  reveal(name, { link: made && location.origin + made.path, token });
});

document.getElementById("secret")?.addEventListener("close", ({ target }) => {
  for (const input of target.querySelectorAll("input")) input.value = "";
});

const outcomeOf = (button) => button.closest("li").querySelector("[role=status]");
on("click", "[data-test]", (_, button) => outcomeOf(button).replaceChildren());
on("saved", "[data-test]", ({ detail }, button) => {
  const cause = element("span", { lang: "en" }, detail.detail);
  const verdict = element("strong", {}, t(detail.answers ? "admin.answers" : "admin.fails"));
  outcomeOf(button).replaceChildren(element("p", { class: `notice ${detail.answers ? "good" : "bad"}` }, verdict, " ", cause));
});

// Sent only once it is changed, so that the other roles keep following the settings.
on("input", "[data-name]", (_, field) => (field.name = field.dataset.name));

// <input type="checkbox" data-enables="id">
on("change", "[data-enables]", (_, box) => (document.getElementById(box.dataset.enables).disabled = !box.checked));
