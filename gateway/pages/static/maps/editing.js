// Turns the map's forms into operations. A form's data-operation holds the fixed fields.
import words from "/words.js";
import { api, Problem } from "../frame/api.js";
import { valuesOf } from "../frame/forms.js";

const asRendered = new WeakMap();

document.addEventListener("rendered", ({ target }) => {
  for (const form of target.querySelectorAll("form[data-operation]:not([data-makes])")) asRendered.set(form, valuesOf(form));
});

/** An edit names only what was changed, since a rebuild leaves alone whatever was set by hand. */
export function operationOf(form) {
  const { new_source: source, ...values } = valuesOf(form);
  if (source && Object.keys(source).length) values.sources = [...(values.sources ?? []), source];
  const before = asRendered.get(form) ?? {};
  const isNew = ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name] ?? []);
  return { ...Object.fromEntries(Object.entries(values).filter(isNew)), ...JSON.parse(form.dataset.operation) };
}

/** Gives the item's id. The API reports a failed operation in its reply, which becomes a Problem here. */
export async function apply(mapId, view, operation) {
  const { results: [outcome] } = await api("POST", `/maps/${mapId}/${view}`, { operations: [operation] });
  if (outcome.result !== "failed") return outcome.id;
  throw reworded(Object.assign(new Problem({ status: 400, detail: outcome.detail }), { code: outcome.code }));
}

/** In the map pages' own words, where they have some. An outage keeps its causes. */
export function reworded(problem) {
  const known = words[`maps.refused.${problem.code}`];
  return known ? Object.assign(problem, { message: known, detail: problem.status === 503 ? problem.detail : "" }) : problem;
}
