// Parts of a page that the server renders again.
//
//   <div id data-poll="2">        is refreshed every 2 s, until it comes back without the attribute
//     … data-from="/address"      from that fragment, not from the whole page
//   <div data-load="/address">    is filled from there, once it is on the page
//   <form data-filter="id id">    puts its fields in the address and refreshes those regions
//
// Each new piece fires "rendered", which bubbles.
import { send, t } from "./api.js";
import { element, errorNotice, on } from "./show.js";

const TYPING_MILLISECONDS = 250;
const fetching = new WeakMap();

/** Gives null if a newer request for the same place has overtaken this one. */
async function fetchFor(place, url) {
  fetching.get(place)?.abort();
  const controller = new AbortController();
  fetching.set(place, controller);
  try {
    const reply = await send("GET", url, undefined, controller.signal);
    return new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch (error) {
    if (error.name === "AbortError") return null;
    throw error;
  }
}

function swap(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  for (const details of old.querySelectorAll("details[id]")) {
    fresh.querySelector(`details#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  // What is being typed in one form outlasts the saving of another.
  for (const form of old.querySelectorAll("form[id][data-dirty]")) {
    fresh.querySelector(`form#${CSS.escape(form.id)}`)?.replaceWith(form);
  }
  old.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  announce(fresh);
}

export function announce(piece) {
  piece.dispatchEvent(new Event("rendered", { bubbles: true }));
}

function showFailure(place, problem, retry) {
  const notice = errorNotice(problem);
  const button = element("button", { type: "button" }, t("common.retry"));
  button.addEventListener("click", retry);
  notice.append(button);
  place.querySelector(":scope > .problem")?.remove();
  place.prepend(notice);
}

/** Renders these regions of the present page again; with no ids, all of it. */
export const refresh = (...ids) => refreshFrom(location.href, ...ids);

/** As `refresh`, from another address that has the same regions. */
export async function refreshFrom(url, ...ids) {
  const regions = () => (ids.length ? ids : ["main"]).map((id) => document.getElementById(id)).filter(Boolean);
  const [first] = regions();
  if (!first) return;
  try {
    const page = await fetchFor(first, url);
    if (page) for (const old of regions()) swap(old, page.getElementById(old.id) ?? element("div", { id: old.id }));
  } catch (problem) {
    first.classList.remove("loading");
    showFailure(first, problem, () => refreshFrom(url, ...ids));
  }
}

/** Fills `place` with a fragment, showing that it is loading or why it failed. */
export async function load(place, url) {
  place.classList.add("loading");
  if (!place.children.length) place.append(element("p", { class: "muted" }, t("common.loading")));
  try {
    const page = await fetchFor(place, url);
    if (!page) return;
    place.replaceChildren(...page.body.childNodes);
    announce(place);
  } catch (problem) {
    place.replaceChildren();
    showFailure(place, problem, () => load(place, url));
  }
  place.classList.remove("loading");
}

async function poll(region) {
  await new Promise((wake) => setTimeout(wake, region.dataset.poll * 1000));
  const inUse = region.querySelector("dialog[open], details.menu[open], [data-dirty], [aria-busy]");
  if (region.isConnected && !inUse && !document.hidden) await refreshFrom(region.dataset.from ?? location.href, region.id);
  if (region.isConnected) poll(region); // its replacement has a poll of its own
}

function filter(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  const ids = form.dataset.filter.split(" ");
  document.getElementById(ids[0])?.classList.add("loading");
  refresh(...ids);
}

let typing;
for (const type of ["input", "submit"]) {
  on(type, "form[data-filter]", (event, form) => {
    event.preventDefault();
    clearTimeout(typing);
    if (!event.isComposing) typing = setTimeout(filter, event.inputType ? TYPING_MILLISECONDS : 0, form);
  });
}
on("compositionend", "form[data-filter]", (_, form) => filter(form));

const started = new WeakSet();
document.addEventListener("rendered", ({ target }) => {
  for (const each of [target, ...target.querySelectorAll("[data-poll], [data-load]")]) {
    if (started.has(each)) continue;
    started.add(each);
    if (each.dataset.poll) poll(each);
    if (each.dataset.load) load(each, each.dataset.load);
  }
});
