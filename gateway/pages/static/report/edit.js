// Editing in place. Each save is a revision of its own, and the page shows it being checked.
import { api, send, t } from "../frame/api.js";
import { load } from "../frame/regions.js";
import { busy, confirmed, element, on, toast } from "../frame/show.js";
import { choose } from "./evidence.js";
import { isRunning, recordId, renew, renewIfOwed, settled } from "./live.js";

const EDITABLE = "[data-editable] [data-section] .sentence";
const VERDICTS = ["narrow", "reject", "unknown"];

const body = () => document.getElementById("record-body");
const sentenceOf = (key) => document.getElementById(`s-${key}`);
// A table shows only a cell's value, and an attribution may change a capital.
const textOf = (sentence) => sentence.dataset.text ?? sentence.querySelector(".words").textContent;
export const isEditable = (sentence) => Boolean(sentence?.matches(EDITABLE));

let editor = null; // { form, sentence, target, digest }
let awaited = ""; // the sentence whose verdict is to be told

function save(edits, digest = body().dataset.digest) {
  return api("PATCH", `/records/${recordId}/draft`, { package_digest: digest, edits });
}

async function mayLeaveEditor() {
  if (editor?.form.dataset.dirty && !(await confirmed(t("report.edit.discard")))) return false;
  close();
  return true;
}

function close() {
  editor?.form.remove();
  editor?.sentence?.classList.remove("editing");
  editor = null;
}

/** `target` is the edit, less its text. The form goes after what `place` finds, once no render is under way. */
async function open(target, place) {
  if (!(await mayLeaveEditor())) return;
  await settled();
  const anchor = place();
  if (!anchor || editor) return;
  const sentence = target.op === "edit_sentence" ? anchor : null;
  const form = document.getElementById("editor").content.firstElementChild.cloneNode(true);
  editor = { form, sentence, target, digest: body().dataset.digest };
  const { text, kind } = form.elements;
  if (sentence) {
    text.defaultValue = textOf(sentence);
    for (const option of kind.options) option.defaultSelected = sentence.classList.contains(option.value);
    sentence.classList.add("editing");
  }
  form.querySelector(".existing").hidden = !sentence;
  for (const mover of form.querySelectorAll("[data-move]")) mover.hidden = Boolean(anchor.closest("table"));
  const details = form.querySelector("details");
  const address = `/research/${recordId}/passages?${new URLSearchParams({ key: sentence?.dataset.key ?? "" })}`;
  details.addEventListener("toggle", () => load(form.querySelector(".passages"), address), { once: true });
  details.open = !sentence;
  if (anchor.closest("td, th")) anchor.closest(".scrolls").after(form);
  else anchor.after(form);
  document.getElementById("side").classList.remove("open");
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
}

export function edit(sentence) {
  const id = sentence.dataset.key;
  open({ op: "edit_sentence", id }, () => sentenceOf(id));
}

const newId = () => `u${crypto.getRandomValues(new Uint32Array(1))[0].toString(16)}`;

/** An edit knows only "before": the new sentence goes in before this one, and they change places. */
export function addAfter(sentence) {
  const { key } = sentence.dataset;
  if (sentence.closest("td, th")) return addTo(sentence.closest("[data-section]").dataset.section);
  const place = () => sentenceOf(key)?.closest("li")?.lastElementChild ?? sentenceOf(key);
  open({ op: "add_sentence", id: newId(), before: key, swap: true }, place);
}

function addTo(section_id) {
  const place = () => document.getElementById(`part-${section_id}`)?.lastElementChild;
  open({ op: "add_sentence", id: newId(), section_id }, place);
}

function editsOf({ form, target: { swap, ...target } }) {
  const boxes = [...form.querySelectorAll("[name=cite]")];
  const change = { ...target, text: form.elements.text.value, kind: form.elements.kind.value };
  if (boxes.some((box) => box.checked !== box.defaultChecked)) {
    change.cite = boxes.filter((box) => box.checked).map((box) => JSON.parse(box.value));
  }
  return swap ? [change, { op: "move_sentence", id: target.before, before: target.id }] : [change];
}

/** Shows what the other person made of the sentence. Saving again is then a choice, not a slip. */
async function catchUp(form) {
  const page = new DOMParser().parseFromString(await (await send("GET", location.pathname)).text(), "text/html");
  editor.digest = page.getElementById("record-body").dataset.digest;
  const theirs = editor.sentence && page.getElementById(editor.sentence.id);
  const changed = theirs && textOf(theirs) !== textOf(editor.sentence);
  const told = changed ? t("report.edit.overtaken", { text: textOf(theirs) }) : t("report.edit.moved_on");
  form.append(element("p", { class: "notice warn problem", role: "alert" }, told));
  await renew();
}

function saveFromEditor(form, edits, key) {
  busy(form, async () => {
    try {
      await save(edits, editor.digest);
    } catch (problem) {
      if (problem.code === "stale_digest") return catchUp(form);
      throw problem;
    }
    close();
    await renew();
    if (!sentenceOf(key)) return;
    sentenceOf(key).focus();
    choose(sentenceOf(key));
    awaited = key;
    tellVerdict();
  });
}

function tellVerdict() {
  const sentence = awaited && sentenceOf(awaited);
  if (!sentence || isRunning() || sentence.classList.contains("checking")) return;
  awaited = "";
  const verdict = VERDICTS.find((name) => sentence.classList.contains(name));
  if (verdict || sentence.classList.contains("claim")) {
    toast(t("report.edit.checked", { verdict: t(`common.verdict.${verdict ?? "supported"}`) }));
  }
}
document.addEventListener("renewed", tellVerdict);

async function cancel() {
  const { sentence } = editor;
  if (!(await mayLeaveEditor())) return;
  sentence?.focus();
  renewIfOwed();
}

on("submit", "form.editor", (event, form) => {
  event.preventDefault();
  if (editor.sentence && !form.dataset.dirty) return cancel();
  saveFromEditor(form, editsOf(editor), editor.target.id);
});

on("keydown", "form.editor", (event, form) => {
  if (event.isComposing || event.keyCode === 229) return; // these keys belong to the input method
  if (event.key === "Escape") {
    event.preventDefault();
    cancel();
  } else if (event.key === "Enter" && event.target.matches("textarea") && !event.shiftKey) {
    event.preventDefault();
    form.requestSubmit();
  }
});

on("click", "form.editor [data-cancel]", cancel);

on("click", "form.editor [data-remove]", async (_, button) => {
  if (await confirmed(t("report.edit.sure"))) saveFromEditor(button.form, [{ op: "delete_sentence", id: editor.target.id }]);
});

on("click", "form.editor [data-move]", (_, button) => {
  const all = [...document.querySelectorAll(EDITABLE)].filter((each) => !each.closest("table"));
  const { sentence, target } = editor;
  const down = button.dataset.move === "1";
  const neighbour = all[all.indexOf(sentence) + (down ? 1 : -1)];
  if (!neighbour) return;
  const [id, other] = [target.id, neighbour.dataset.key];
  const section = neighbour.closest("[data-section]");
  const edits = [{ op: "move_sentence", id, before: other }];
  if (section.contains(sentence) && down) edits.push({ op: "move_sentence", id: other, before: id });
  if (!section.contains(sentence) && !down) edits[0] = { op: "move_sentence", id, section_id: section.dataset.section };
  saveFromEditor(button.form, [...(button.form.dataset.dirty ? editsOf(editor) : []), ...edits], id);
});

on("dblclick", EDITABLE, (_, sentence) => {
  getSelection().removeAllRanges();
  edit(sentence);
});

on("keydown", EDITABLE, (event, sentence) => {
  if (event.key.toLowerCase() !== "e" || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  edit(sentence);
});

on("click", "[data-add]", (_, button) => addTo(button.dataset.add));

on("click", "[data-edits]", (_, button) =>
  busy(button, async () => {
    if (button.dataset.confirm && !(await confirmed(button.dataset.confirm))) return;
    if (!(await mayLeaveEditor())) return;
    await save(JSON.parse(button.dataset.edits));
    await renew();
  }),
);

const naming = document.getElementById("naming");
on("click", "[data-name]", async (_, { dataset }) => {
  if (!(await mayLeaveEditor())) return;
  naming.dataset.edit = dataset.name;
  naming.querySelector("h2").textContent = dataset.label;
  naming.querySelector("input").value = dataset.text;
  naming.showModal();
  naming.querySelector("input").select();
  naming.querySelector("input").focus();
});

on("submit", "#naming form", (event, form) => {
  event.preventDefault();
  busy(form, async () => {
    await save([{ ...JSON.parse(naming.dataset.edit), text: form.elements.text.value }]);
    naming.close();
    await renew();
  });
});
