// Takes ticked items and sources into a follow-up, or into a library note after a preview.
import { api, t } from "../frame/api.js";
import { valuesOf } from "../frame/forms.js";
import { busy, element, on, showError, toast } from "../frame/show.js";
import { chooseRecord } from "./forms.js";

const byId = (id) => document.getElementById(id);
const picked = { item: new Set(), source: new Set() }; // outlives searches and refreshes
let carried, preview;

function showPicked() {
  for (const box of document.querySelectorAll("[data-pick]")) box.checked = picked[box.dataset.pick].has(box.value);
  const count = picked.item.size + picked.source.size;
  if (!byId("picked")) return;
  byId("carrier").hidden = false;
  byId("picked").hidden = !count;
  byId("picked-note").hidden = !picked.item.size;
  byId("picked-count").textContent = t("supervisor.carry.picked", { count });
}

function unpick() {
  picked.item.clear();
  picked.source.clear();
  showPicked();
}

document.addEventListener("rendered", showPicked);
on("click", "#unpick", unpick);
on("change", "[data-pick]", (_, box) => {
  picked[box.dataset.pick][box.checked ? "add" : "delete"](box.value);
  showPicked();
});

/** The forms are fetched after the page, and a quick hand may be there first. */
async function formsArrived() {
  if (!byId("picked")) byId("carrier").hidden = false; // it says that it is loading, or why it failed
  while (!byId("picked")) await new Promise((wake) => document.addEventListener("rendered", wake, { once: true }));
}

on("click", "[data-carry]", async (_, { dataset: { carry, item, source } }) => {
  await formsArrived();
  const [items, sources] = item || source ? [[item], [source]] : [[...picked.item], [...picked.source]];
  carried = { item_ids: items.filter(Boolean), source_ids: sources.filter(Boolean) };
  const dialog = byId(carry);
  const form = dialog.querySelector("form");
  if (dialog.open) return;
  dialog.showModal();
  form?.elements[0].focus();
  if (form?.id === "noting") await listNotes(form);
  else if (form) {
    form.dataset.body = JSON.stringify(carried);
    chooseRecord(form.elements.record_id, byId("carrier").dataset.record);
  }
});

function finish(form, words, href, name) {
  form.reset();
  form.closest("dialog").close();
  unpick();
  toast(element("div", { class: "notice" }, words, element("a", { href }, name)));
}

on("saved", "#following-up", (_, form) => {
  const [{ value, text }] = form.elements.record_id.selectedOptions;
  finish(form, t("supervisor.carry.asked"), `/research/${value}#follow-up`, text);
});

function showPreview(found) {
  preview = found;
  byId("note-preview").hidden = !found;
  byId("note-button").textContent = found ? t("supervisor.carry.save") : t("supervisor.carry.preview");
  if (!found) return;
  byId("note-name").textContent = t("supervisor.carry.previewed", { name: found.name });
  byId("note-text").textContent = found.text;
  byId("note-text").scrollTop = found.document_id ? byId("note-text").scrollHeight : 0;
}

async function listNotes(form) {
  const { library_id: library, document_id: where } = form.elements;
  const asked = library.value;
  showPreview(null);
  where.length = 1;
  try {
    const { items } = await api("GET", `/libraries/${asked}/documents`);
    if (library.value !== asked) return;
    const notes = items.filter(({ name, error }) => !error && /\.(md|markdown)$/i.test(name));
    where.replaceChildren(where.options[0], ...notes.map(({ document_id: id, name }) => new Option(t("supervisor.carry.add_to", { name }), id)));
  } catch (problem) {
    showError(form, problem);
  }
}

on("input", "#noting", ({ target }, form) => (target.name === "library_id" ? listNotes(form) : showPreview(null)));

on("submit", "#noting", (event, form) => {
  event.preventDefault();
  busy(form, async () => {
    const note = valuesOf(form, { item_ids: carried.item_ids });
    if (!preview) return showPreview(await api("POST", "/story-graph/notes/preview", note));
    const { digest, name } = preview;
    showPreview(null); // whether or not it is saved, this preview is spent
    await api("POST", "/story-graph/notes", { ...note, digest });
    finish(form, t("supervisor.carry.saved"), `/libraries/${note.library_id}`, name);
  });
});
