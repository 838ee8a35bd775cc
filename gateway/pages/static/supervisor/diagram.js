// A story line's events and entities, with the relations between them, on the maps' canvas.
import { t } from "../frame/api.js";
import { GraphView } from "../maps/graph.js";

const LOOKS = { document: "paper", name: "concept", claim: "claim" }; // an event takes a method's

function graphOf(items) {
  const nodes = new Map();
  for (const { id, type, kind, title, basis } of items) {
    if (type === "event" || type === "entity") nodes.set(id, { id, label: title, kind: LOOKS[kind] ?? "method", placeholder: basis === "to_check" });
  }
  const edges = items
    .filter(({ type }) => type === "relation")
    .map(({ id, kind, from_id, to_id, basis }) => ({ id, from_node: from_id, to_node: to_id, verb: t(`supervisor.kind.${kind}`), unsure: basis === "to_check" }));
  return { nodes: [...nodes.values()], edges };
}

document.addEventListener("rendered", ({ target }) => {
  const diagram = target.querySelector("#diagram");
  if (!diagram) return;
  let chosen;
  const open = () => location.assign(`/supervisor/story/${chosen.id}`);
  const view = new GraphView(diagram.querySelector(".drawing"), location.pathname, {
    open,
    choose(part, id) {
      if (id && id === chosen?.id) return open();
      view.mark((chosen = part ? { part, id } : null));
    },
  });
  view.show(graphOf(JSON.parse(diagram.dataset.items)));
});
