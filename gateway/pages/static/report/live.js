// Follows a record's run. An event only says that something has happened: the server adds the
// events up and renders the panel, so a reloaded page shows just what a patient one does.
import { t } from "../frame/api.js";
import { refresh, refreshFrom } from "../frame/regions.js";
import { element } from "../frame/show.js";

const NEWS = ["status", "plan", "source", "handoff", "section_delta", "section_checked"];
const BETWEEN_RENDERS_MILLISECONDS = 300;
const RECONNECT_MILLISECONDS = 3000;

const panel = () => document.getElementById("live");
export const recordId = panel().dataset.record;
export const isRunning = () => Boolean(panel().dataset.run);

let following = null;
let turn = Promise.resolve();
let renderIsDue = false;
let owed = false;

/** One render at a time, so that an older state never overwrites a newer one. */
function inTurn(work) {
  turn = turn.then(work, work);
  return turn;
}
export const settled = () => turn;

/** Renders again all that a new revision changes. While a sentence is being edited, that waits. */
export const renew = () =>
  inTurn(async () => {
    const ids = [...document.querySelectorAll("[data-changes]")].map((region) => region.id);
    if (!ids.length) return location.reload(); // the first report, or the way back to the plan
    owed = Boolean(document.querySelector("form.editor"));
    if (owed) return refresh("live");
    await refresh("live", ...ids, "overview");
    document.dispatchEvent(new Event("renewed"));
  });

export const renewIfOwed = () => owed && renew();

async function renderProgress() {
  renderIsDue = false;
  if (!following) return;
  const hasText = () => Boolean(panel().querySelector("[data-begun]"));
  const hadText = hasText();
  const ids = [...panel().querySelectorAll("[data-grows]")].map((region) => region.id);
  // A failure is told in the first of them, which must be one that a folded panel shows.
  if (ids.length) await refreshFrom(`/research/${recordId}/live`, ...ids.reverse());
  if (hasText() && !hadText) panel().querySelector("details").open = false;
}

function renderSoon() {
  if (!renderIsDue) setTimeout(inTurn, BETWEEN_RENDERS_MILLISECONDS, renderProgress);
  renderIsDue = true;
}

function follow() {
  const { run, after } = panel().dataset;
  if (!run || following?.run === run) return;
  following?.stream.close();
  const stream = new EventSource(`/api/v1/records/${recordId}/runs/${run}/events?after=${after}`);
  following = { run, stream };
  for (const type of NEWS) stream.addEventListener(type, renderSoon);
  stream.addEventListener("done", () => {
    stream.close();
    following = null;
    renew();
  });
  stream.addEventListener("open", () => document.getElementById("lost")?.remove());
  stream.addEventListener("error", () => {
    if (!document.getElementById("lost")) {
      panel().before(element("p", { id: "lost", class: "notice warn state", role: "status" }, t("report.live.lost")));
    }
    if (stream.readyState !== EventSource.CLOSED) return; // the browser tries again by itself
    following = null;
    setTimeout(follow, RECONNECT_MILLISECONDS);
  });
}

document.addEventListener("rendered", follow);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
