// Forms and buttons that call the API with no script of their own.
//
//   data-api="POST /records/…"    on a form, or on a button outside one or of type="button"
//   data-body='{"a": 1}'          fixed JSON, under the fields; a submit button's is added too
//   data-confirm="Question?"      asks first
//   data-done="Saved"             a toast on success
//   data-refresh="id id"          the regions to render again (all by default; "none" for none)
//   data-go="/research/{id}"      or where to go, with fields of the reply filled in
//   data-guard                    on any form: leaving with unsaved edits asks first
//
// Success fires "saved" on the form or button, with the reply as its detail. A failure is shown
// in the form, which keeps what was typed. Ctrl+Enter submits from a text area.
import { api } from "./api.js";
import { refresh } from "./regions.js";
import { busy, confirmed, on, toast } from "./show.js";

/**
 * `a.b` nests and `a[]` collects. A lone checkbox is a boolean and a number field a number.
 * data-as="lines" or "json" reads a field so. An empty field is left out, unless it has
 * data-empty, whose JSON it then takes.
 */
export function valuesOf(form, values = {}) {
  for (const field of form.elements) {
    if (!field.name || field.matches(":disabled, button") || (field.type === "radio" && !field.checked)) continue;
    const path = field.name.replace(/\[\]$/, "").split(".");
    const key = path.pop();
    const holder = path.reduce((outer, name) => (outer[name] ??= {}), values);
    if (field.name.endsWith("[]")) {
      holder[key] ??= [];
      if (field.value && (field.type !== "checkbox" || field.checked)) holder[key].push(valueOf(field));
    } else if (field.type === "checkbox") holder[key] = field.checked;
    else if (field.value || field.dataset.as === "lines") holder[key] = valueOf(field);
    else if (field.dataset.empty) holder[key] = JSON.parse(field.dataset.empty);
  }
  return values;
}

function valueOf({ type, value, dataset }) {
  if (dataset.as === "lines") return value.split("\n").map((line) => line.trim()).filter(Boolean);
  if (dataset.as === "json") return JSON.parse(value);
  return type === "number" ? Number(value) : value;
}

async function call(source, submitter) {
  const { api: route, body, confirm, done, go, refresh: regions } = { ...source.dataset, ...submitter?.dataset };
  if (confirm && !(await confirmed(confirm))) return;
  const [method, path] = route.split(" ");
  const fixed = { ...JSON.parse(source.dataset.body ?? "{}"), ...JSON.parse(body ?? "{}") };
  const values = source.matches("form") ? valuesOf(source, fixed) : fixed;
  const bodiless = method === "GET" || (method === "DELETE" && !Object.keys(values).length);
  const reply = await api(method, path, bodiless ? undefined : values);
  delete source.dataset.dirty;
  source.closest("dialog")?.close();
  source.dispatchEvent(new CustomEvent("saved", { detail: reply, bubbles: true }));
  if (go) return location.assign(go.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(reply[name])));
  if (done) toast(done);
  if (regions !== "none") await refresh(...(regions?.split(" ") ?? []));
}

on("submit", "form[data-api]", (event, form) => {
  event.preventDefault();
  busy(form, () => call(form, event.submitter));
});

on("click", "button[data-api]", (_, button) => {
  if (!button.form || button.type === "button") busy(button, () => call(button));
});

on("keydown", "form textarea", (event, field) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.form.requestSubmit();
});

on("input", "form:not([data-filter])", (_, form) => (form.dataset.dirty = "true"));
on("reset", "form", (_, form) => delete form.dataset.dirty);
addEventListener("beforeunload", (event) => {
  const unsaved = [...document.querySelectorAll("[data-guard][data-dirty]")];
  if (unsaved.some((form) => !form.closest("dialog:not([open])"))) event.preventDefault();
});
