// Follows the run that is building a record's map.
import { t } from "../frame/api.js";

const say = (words) => document.getElementById("growth")?.replaceChildren(words);

/** `changed()` is told of each snapshot, and of the run's end. */
export function follow(address, changed) {
  const events = new EventSource(address);
  events.addEventListener("open", () => say(document.getElementById("growth")?.dataset.words));
  events.addEventListener("map", changed);
  events.addEventListener("done", () => {
    events.close();
    changed();
  });
  events.addEventListener("error", () => say(events.readyState === EventSource.CLOSED ? t("maps.live.closed") : t("maps.live.lost")));
}
