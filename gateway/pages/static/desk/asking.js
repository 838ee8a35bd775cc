// The task's form: what belongs to a template or a source is shown with it, and dropped files become a library.
import { api, t } from "../frame/api.js";
import { load } from "../frame/regions.js";
import { element, on } from "../frame/show.js";
import { uploader } from "./uploading.js";

const BLANK = /\[[^\]]*\]|【[^】]*】/;
const NAME_CHARACTERS = 80;
const form = document.getElementById("task");
const question = document.getElementById("question");
const submit = document.getElementById("make-plan");
const field = (name) => form.elements[`task.${name}`];

function offer(part, shown) {
  part.hidden = !shown;
  if (part.matches("fieldset")) part.disabled = !shown;
}

function follow() {
  for (const part of form.querySelectorAll("[data-for-template]")) offer(part, part.dataset.forTemplate === field("template").value);
  offer(document.getElementById("paper-wishes"), field("papers").checked);
  field("max_words").placeholder = form.querySelector("[data-words]:checked").dataset.words;
  const chosen = [...form.querySelectorAll("[data-source]")].some((each) => (each.type === "checkbox" ? each.checked : each.value));
  if (chosen || "hasMaterials" in form.dataset) delete form.dataset.confirm;
  else form.dataset.confirm = t("asking.no_sources");
}
form.addEventListener("change", follow);
addEventListener("pageshow", follow);
// Back from the plan then changes this record's task, and makes no second one.
form.addEventListener("saved", ({ target, detail }) => {
  if (target !== form) return;
  history.replaceState(null, "", `?edit=${detail.id}`);
  addEventListener("pageshow", () => location.reload()); // if the browser has kept the page
});
follow();

const starters = [...form.querySelectorAll("[data-starter]")].map((button) => button.dataset.starter);
on("click", "[data-starter]", (_, { dataset: { starter } }) => {
  const own = starters.includes(question.value) ? "" : question.value.trim();
  question.value = own ? `${own}\n${starter}` : starter; // never over what was typed
  const blank = BLANK.exec(starter);
  const start = question.value.length - starter.length + blank.index;
  question.focus();
  question.setSelectionRange(start, start + blank[0].length);
});

let library;
const refused = submit.disabled;
const showDropped = () => library && load(document.getElementById("dropped"), `/libraries/${library}/files`);
document.getElementById("dropped").addEventListener("saved", showDropped);
// Ctrl+Enter would otherwise get past the disabled button.
form.addEventListener("submit", (event) => submit.disabled && (event.preventDefault(), event.stopPropagation()));

uploader({
  async libraryFor([first, ...others]) {
    if (library) return library;
    const name = [...first.split("/")[0]].slice(0, NAME_CHARACTERS).join("");
    const several = others.length && !first.includes("/");
    library = (await api("POST", "/libraries", { name: several ? t("libraries.and_others", { name }) : name })).id;
    form.append(element("input", { type: "hidden", name: "task.library_ids[]", value: library, "data-source": true }));
    follow();
    return library;
  },
  onBusy(busy) {
    submit.disabled = busy || refused;
    if (!busy) showDropped();
  },
});
