// A map's page: one of the three views, the panel for what is chosen, and the edits.
import { api, t } from "../frame/api.js";
import { load, refresh } from "../frame/regions.js";
import { busy, confirmed, element, on, toast } from "../frame/show.js";
import { apply, operationOf } from "./editing.js";
import { GraphView } from "./graph.js";
import { follow } from "./live.js";
import { RowsView } from "./rows.js";

const KEY_REPEAT_MILLISECONDS = 60; // a held arrow key does not ask the server about every stop
const byId = (id) => document.getElementById(id);
const { map: mapId, view: viewName, events } = byId("map-head").dataset;
const stage = document.querySelector(".stage");
const isPhone = matchMedia("(max-width: 52rem)");
let chosen = null; // { part, id }
let drawn = { nodes: [], edges: [] };
let loading;
let renewing = Promise.resolve();
let isBehind = false;

const open = () => byId("chosen").focus();
const move = (node, parent) => busy(stage, () => change({ op: "move", node, parent }, "branch"));
const view = viewName === "graph" ? new GraphView(stage.querySelector(".drawing"), mapId, { choose, open }) : new RowsView(stage, { choose, open, move });

/** Its label, and whether it is `sketched`: found by a run that has not ended, and not stored yet. */
function itemOf({ part, id }) {
  if (viewName === "graph") return drawn[`${part}s`]?.find((each) => each.id === id);
  const row = byId(`item-${id}`);
  return row?.dataset.part === part ? { label: row.querySelector("[lang]").textContent, sketched: "sketched" in row.dataset } : undefined;
}

function choose(part, id) {
  const item = part && itemOf({ part, id });
  const stored = item && !item.sketched;
  chosen = item ? { part, id, stored } : null;
  if (document.activeElement.closest(".side")) queueMicrotask(() => (chosen ? open() : view.focus()));
  history.replaceState(null, "", `?${new URLSearchParams({ view: viewName, ...(chosen && { [part]: id }) })}`);
  byId("overview").hidden = Boolean(chosen);
  byId("chosen").hidden = !chosen;
  if (chosen && isPhone.matches) stage.scrollIntoView(); // clear of the panel
  view.mark(chosen);
  clearTimeout(loading);
  byId("item").classList.toggle("loading", Boolean(stored));
  byId("item").inert = Boolean(stored); // its buttons are still those of the item before
  if (stored) loading = setTimeout(loadItem, KEY_REPEAT_MILLISECONDS, chosen);
  else byId("item").replaceChildren(item ? element("article", { class: "stack" }, element("h2", {}, item.label || t(`maps.edge.${item.kind}`)), element("p", { class: "muted" }, t("maps.live.details_later"))) : "");
}

async function loadItem(wanted) {
  await load(byId("item"), `/maps/${mapId}/item?${new URLSearchParams({ part: wanted.part, item: wanted.id })}`);
  if (chosen !== wanted) return;
  byId("item").inert = false;
  for (const scroller of [byId("chosen"), byId("chosen").parentElement]) scroller.scrollTop = 0;
}

function draw() {
  if (viewName !== "graph") return view.show();
  drawn = JSON.parse(byId("map-content").dataset.drawing);
  view.show({
    nodes: drawn.nodes,
    edges: drawn.edges.map((edge) => ({ ...edge, verb: edge.label || t(`maps.edge.${edge.kind}`), unsure: edge.origin === "model" })),
  });
}

function narrow() {
  const wanted = byId("find").value.trim().toLowerCase();
  for (const entry of document.querySelectorAll(".index li")) entry.hidden = !entry.textContent.toLowerCase().includes(wanted);
  view.narrow(wanted);
  byId("no-match").hidden = !wanted || matches().length > 0;
}

function matches() {
  const wanted = byId("find").value.trim().toLowerCase();
  return [...document.querySelectorAll(":is(.index, #map-content) [data-id]")].filter((each) => each.textContent.toLowerCase().includes(wanted));
}

/** One at a time: a refresh that another overtakes would end before the page shows its edit. */
function renew() {
  const step = async () => {
    isBehind = false;
    await refresh("map-head", "map-content", "map-index");
    draw();
    narrow();
  };
  if (!isBehind) renewing = renewing.then(step, step);
  isBehind = true;
  return renewing;
}

/** `makes` is the part that the operation adds or moves, which is then chosen. */
async function change(operation, makes, form) {
  const id = await apply(mapId, viewName, operation);
  form?.reset();
  form?.closest("dialog").close();
  if (makes) byId("find").value = "";
  await renew();
  choose(makes ?? chosen?.part, makes ? id : chosen?.id);
  view.focus();
}

on("click", "[data-part]", ({ target }, { dataset }) => target.closest(".fold:has(.icon)") || choose(dataset.part, dataset.id));
on("click", "[data-unchoose]", () => choose());
on("keydown", ".workspace", ({ key, target }) => {
  if (target.closest("dialog, input")) return;
  if (key === "Escape") choose();
  if (key === "Delete" && !byId("item").inert) byId("item").querySelector("[data-delete]")?.click();
});
on("input", "#find", narrow);
on("keydown", "#find", ({ key, isComposing }) => key === "Enter" && !isComposing && matches()[0]?.click());

on("submit", "form[data-operation]", (event, form) => {
  event.preventDefault();
  const operation = operationOf(form);
  // Two nodes may share a label.
  if (chosen?.stored && chosen.part === "node" && operation.from_node === labelOfChosen()) operation.from_node = chosen.id;
  busy(form, () => change(operation, form.dataset.makes, form));
});

on("click", "[data-delete]", (_, button) =>
  busy(button, async () => (await confirmed(button.dataset.question)) && change(JSON.parse(button.dataset.delete))),
);

const labelOfChosen = () => itemOf(chosen)?.label;

on("click", "[data-open=add-edge]", () => {
  if (chosen?.stored && chosen.part === "node") byId("add-edge").querySelector("[name=from_node]").value = labelOfChosen() ?? "";
});
on("click", "[data-open=add-branch]", () => {
  byId("add-branch").querySelector("[name=parent]").value = chosen?.stored ? chosen.id : "";
  byId("under").textContent = chosen?.stored ? t("maps.field.under", { label: labelOfChosen() }) : t("maps.field.from_root");
});

on("saved", "#diving", () => choose(chosen.part, chosen.id));
on("click", "[data-rearrange]", () => view.rearrange());
on("click", "[data-rebuild]", () =>
  busy(byId("rebuilding"), async () => {
    byId("rebuilding").hidden = false;
    await api("POST", `/maps/${mapId}/rebuild`).finally(() => (byId("rebuilding").hidden = true));
    await renew();
    choose(chosen?.part, chosen?.id);
    toast(t("maps.rebuilt"));
  }),
);

draw();
const asked = [...new URLSearchParams(location.search)].find(([part]) => ["node", "edge", "branch", "event"].includes(part));
if (asked) choose(...asked);

if (events) {
  follow(events, async () => {
    await renew();
    const item = chosen && itemOf(chosen);
    const hasChanged = chosen && (!item || chosen.stored === Boolean(item.sketched) || !byId("growth"));
    if (hasChanged && !document.querySelector("dialog[open]")) choose(chosen.part, chosen.id);
  });
}
