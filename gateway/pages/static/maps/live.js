// Follows the run that is building a record's map.
import { t } from "../frame/api.js";

const say = (words) => document.getElementById("growth")?.replaceChildren(words);

/** `sketched(event)` is told of each snapshot, and `ended()` once the stored map is all there is. */
export function follow(address, { sketched, ended }) {
  const events = new EventSource(address);
  let growth = t("maps.live.waiting");
  events.addEventListener("open", () => say(growth));
  events.addEventListener("map", ({ data }) => {
    const sketch = JSON.parse(data);
    const { total_nodes: nodes, total_edges: edges, total_events: events } = sketch;
    say((growth = t(`maps.live.${sketch.stage}`, { nodes, edges, events })));
    sketched(sketch);
  });
  events.addEventListener("done", () => {
    events.close();
    ended();
  });
  events.addEventListener("error", () => say(events.readyState === EventSource.CLOSED ? t("maps.live.closed") : t("maps.live.lost")));
}
