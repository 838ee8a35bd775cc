// Sends a draft to be checked, and shows the grounds of the sentence that is chosen.
import { api, send, t } from "../frame/api.js";
import { busy, element, on } from "../frame/show.js";
import { fill } from "./common.js";
import { whenDropped } from "./uploading.js";

// Markdown would join the single line breaks that end the paragraphs of other pasted text.
const MARKDOWN = /^#{1,6} |\[\^\w+\]|\]\(\S+\)|^\|? ?:?-{3,}:? ?\|/m;
const form = document.getElementById("draft");
const result = document.getElementById("checked");
const attached = document.getElementById("attached");
const { text, file: chooser, library } = form.elements;
let file, checked;

// For this tab and this sign-in alone.
const KEPT = `draft ${document.querySelector("meta[name=csrf-token]").content}`;
text.value ||= sessionStorage.getItem(KEPT) ?? "";
text.addEventListener("input", () => sessionStorage.setItem(KEPT, text.value));

/** Named after its first words, which become the title if it is kept. */
function pasted(words) {
  const name = /[\p{L}\p{N}][\p{L}\p{N} ]{0,59}/u.exec(words)?.[0].trim() ?? t("check.draft");
  return new File([words], `${name}.${MARKDOWN.test(words) ? "md" : "txt"}`);
}

function attach(chosen) {
  file = chosen;
  attached.hidden = !file;
  text.hidden = text.disabled = Boolean(file);
  attached.querySelector("strong").textContent = file?.name ?? "";
  chooser.value = "";
  showForm(true);
}

function showForm(shown) {
  form.hidden = !shown;
  result.hidden = shown;
  (shown ? (file ? library : text) : result).focus();
}

chooser.addEventListener("change", () => attach(chooser.files[0]));
on("click", "#detach", () => attach());
on("click", "#back-to-draft", () => showForm(true));
whenDropped(text, ([first]) => first && attach(first[0]));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const draft = file ?? pasted(text.value);
  const [body, id] = [new FormData(), library.value];
  body.append("file", draft);
  busy(form, async () => {
    await fill(result, `/check/${id}`, body);
    checked = { body, path: `/libraries/${id}`, name: draft.name.replace(/\.\w+$/, "") };
    history.replaceState(null, "", `?library=${id}`);
    showForm(false);
    const first = doubtful()[0] ?? sentences()[0];
    if (first) choose(first);
  });
});

const sentences = () => [...result.querySelectorAll("[data-number]")];
const doubtful = () => sentences().filter((each) => !each.matches(".is-supported"));
const chosen = () => result.querySelector("[data-number][aria-pressed=true]");

function choose(sentence) {
  for (const [each, shown] of [[chosen(), false], [sentence, true]].filter(([each]) => each)) {
    each.setAttribute("aria-pressed", shown);
    document.getElementById(`grounds-${each.dataset.number}`).hidden = !shown;
  }
}

on("click", "[data-number]", (_, sentence) => choose(sentence));
on("focusin", "[data-number]", (_, sentence) => choose(sentence));
on("keydown", "[data-number]", (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  result.querySelector(".grounds :not([hidden])[id] a")?.focus();
});

on("click", "[data-step]", (_, button) => {
  const stops = doubtful().length > 1 ? doubtful() : sentences();
  const step = Number(button.dataset.step);
  if (step < 0) stops.reverse();
  const next = stops.find((each) => (each.dataset.number - chosen().dataset.number) * step > 0) ?? stops[0];
  choose(next);
  next.scrollIntoView({ block: "nearest" });
});

on("click", "#word-copy", (_, button) =>
  busy(button, async () => {
    const reply = await send("POST", `/api/v1${checked.path}/check?format=docx`, checked.body);
    const link = element("a", { href: URL.createObjectURL(await reply.blob()), download: t("check.word_name", checked) });
    link.click();
  }),
);

on("click", "#keep", (_, button) =>
  busy(button, async () => location.assign(`/research/${(await api("POST", `${checked.path}/manuscripts`, checked.body)).id}`)),
);
