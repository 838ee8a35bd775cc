// A record's page: the side panel's tabs, follow-up questions, reruns, regenerating and sharing.
import { api, t } from "../frame/api.js";
import { valuesOf } from "../frame/forms.js";
import { announce, refresh, refreshFrom } from "../frame/regions.js";
import { busy, element, on, toast } from "../frame/show.js";
import { addAfter, edit, isEditable } from "./edit.js";
import { chosen, showPane } from "./evidence.js";
import { recordId, renew } from "./live.js";

const RECORD = `/records/${recordId}`;
const PANE_KEY = "report-pane";
const CONVERSATION = "#follow-up"; // no element's id, or the page would scroll to it
const IN_REPORT = "#record-body [data-section] .sentence";

const byId = (id) => document.getElementById(id);

async function showConversation() {
  await refreshFrom(byId("conversation").dataset.from, "conversation");
  byId("conversation").lastElementChild.scrollIntoView({ block: "nearest" });
}

function showActions() {
  const sentence = chosen();
  byId("sentence-actions").hidden = byId("pane-source").hidden || !isEditable(sentence);
}

on("click", "[data-pane]", (_, button) => {
  showPane(button.dataset.pane);
  if (button.role !== "tab") byId(`tab-${button.dataset.pane}`).focus({ preventScroll: true });
});

on("keydown", "[role=tab]", (event, tab) => {
  const next = { ArrowRight: tab.nextElementSibling, ArrowLeft: tab.previousElementSibling }[event.key];
  next?.focus();
  next?.click();
});

document.addEventListener("chosen", showActions);
document.addEventListener("pane", ({ detail: name }) => {
  sessionStorage.setItem(PANE_KEY, name);
  showActions();
  if (name === "ask") showConversation();
  if (name === "ask" || location.hash === CONVERSATION) {
    const hash = name === "ask" ? CONVERSATION : chosen() ? `#${chosen().id}` : "";
    history.replaceState(null, "", location.pathname + location.search + hash);
  }
  const later = byId(`pane-${name}`).querySelector("[data-later]");
  if (!later) return;
  const place = element("div", { "data-load": later.dataset.later });
  later.replaceWith(place);
  announce(place);
});

// Its buttons would render the whole page again, and close what the reader has open.
on("rendered", "#pane-supervisor", (_, pane) => {
  for (const button of pane.querySelectorAll("[data-api]")) button.dataset.refresh ??= "none";
});

on("saved", "[data-feedback]", () => {
  const link = element("a", { href: CONVERSATION }, t("supervisor.suggestions.open_conversation"));
  toast(element("div", { class: "notice row between" }, t("supervisor.suggestions.sent"), link));
});

addEventListener("hashchange", () => location.hash === CONVERSATION && showPane("ask"));

// Whoever keeps the Supervisor's feedback at their side has it there in the next record too.
addEventListener("DOMContentLoaded", () => {
  if (location.hash === CONVERSATION) return showPane("ask");
  if (chosen() || sessionStorage.getItem(PANE_KEY) !== "supervisor") return;
  showPane("supervisor");
  byId("side").classList.remove("open");
});

function setSubject(sentences) {
  const words = sentences.map((sentence) => sentence.querySelector(".words").textContent).join(" ");
  byId("ask").dataset.body = JSON.stringify({ sentence_ids: sentences.map((sentence) => sentence.dataset.key) });
  byId("ask-about").hidden = !words;
  byId("ask-about").firstElementChild.textContent = words;
}

function askAbout(sentences) {
  setSubject(sentences);
  showPane("ask");
  byId("ask").elements.text.focus();
}

function selected() {
  const selection = getSelection();
  if (selection.isCollapsed || !byId("record-body").contains(selection.anchorNode)) return [];
  return [...document.querySelectorAll(IN_REPORT)].filter((sentence) => selection.containsNode(sentence, true));
}

const ACTIONS = { edit, add: addAfter, ask: (sentence) => askAbout([sentence]) };
on("click", "[data-do]", (_, button) => ACTIONS[button.dataset.do](chosen()));
on("click", "#ask-about button", () => setSubject([]));
on("saved", "#ask", (_, form) => {
  form.reset();
  setSubject([]);
  showConversation();
});
on("keydown", "#ask textarea", (event, field) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  field.form.requestSubmit(field.form.querySelector(".primary"));
});

document.addEventListener("selectionchange", () => {
  const button = byId("ask-selection");
  if (!button) return;
  button.hidden = !selected().length;
  if (button.hidden) return;
  const { left, bottom } = getSelection().getRangeAt(0).getBoundingClientRect();
  button.style.translate = `${Math.min(left, innerWidth - button.offsetWidth - 8)}px ${bottom + scrollY + 8}px`;
});
on("mousedown", "#ask-selection", (event) => event.preventDefault()); // or the selection would go
on("click", "#ask-selection", () => askAbout(selected()));

on("click", "[data-route]", (_, { dataset: { route, title } }) => {
  const form = byId("rerun").querySelector("form");
  if (form.dataset.api !== route) form.reset(); // what was wished for another section
  form.dataset.api = route;
  byId("rerun-section").textContent = title;
});
on("saved", "[data-starts]", async () => {
  await renew();
  for (const id of ["live", "outcome"]) byId(id).scrollIntoView({ block: "nearest" });
});

on("submit", "#regenerate form", (event, form) => {
  event.preventDefault();
  const runs = event.submitter?.value !== "plan";
  busy(form, async () => {
    // If the run is refused, trying again must not make one more version.
    form.dataset.made ??= (await api("POST", `${RECORD}/regenerate`, valuesOf(form))).id;
    if (runs) await api("POST", `/records/${form.dataset.made}/run`, {});
    location.assign(`/research/${form.dataset.made}`);
  });
});

on("submit", "#share form", (event, form) => {
  event.preventDefault();
  busy(form, async () => {
    const { shows, days } = valuesOf(form);
    const version = shows === "fixed" ? Number(byId("links").dataset.version) : null;
    const link = await api("POST", `${RECORD}/shares`, { version, days });
    byId("link").value = `${location.origin}${link.path}/read`;
    byId("new-link").dataset.link = link.id;
    byId("new-link").hidden = false;
    byId("link").select();
    await refresh("links");
  });
});

on("click", "[data-revoke]", (_, button) =>
  busy(button, async () => {
    await api("DELETE", `${RECORD}/shares/${button.dataset.revoke}`);
    byId("new-link").hidden ||= byId("new-link").dataset.link === button.dataset.revoke;
    await refresh("links");
  }),
);
