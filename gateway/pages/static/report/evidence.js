// Choosing a sentence, by pointer or by keyboard, shows what stands behind it in the side panel.
import { load } from "../frame/regions.js";
import { on } from "../frame/show.js";

const SENTENCE = ".sentence[data-key]";
const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const PASSING_MILLISECONDS = 120;

const side = document.getElementById("side");
const evidence = document.getElementById("evidence");
let chosenId = "";
let passing;

export const chosen = () => (chosenId ? document.getElementById(chosenId) : null);

export function showPane(name) {
  for (const tab of side.querySelectorAll("[role=tab]")) tab.setAttribute("aria-selected", tab.dataset.pane === name);
  for (const pane of side.querySelectorAll(".pane")) pane.hidden = pane.id !== `pane-${name}`;
  side.classList.add("open");
  side.dispatchEvent(new CustomEvent("pane", { detail: name, bubbles: true }));
}

function mark(sentence) {
  chosen()?.removeAttribute("aria-current");
  chosenId = sentence?.id ?? "";
  sentence?.setAttribute("aria-current", "true");
  evidence.hidden = !sentence;
  side.classList.toggle("showing", Boolean(sentence));
  // In the address, so that a reload or a link opens the same sentence.
  history.replaceState(null, "", location.pathname + location.search + (sentence ? `#${sentence.id}` : ""));
  document.dispatchEvent(new Event("chosen"));
}

function fetchEvidence(sentence, delay = 0) {
  const url = new URL(sentence.closest("[data-evidence]").dataset.evidence, location.href);
  url.searchParams.set("key", sentence.dataset.key);
  evidence.classList.add("loading"); // at once: what is there belongs to another sentence
  clearTimeout(passing);
  passing = setTimeout(async () => {
    await load(evidence, url);
    evidence.parentElement.scrollTop = 0;
  }, delay);
}

export function choose(sentence, delay = 0) {
  const known = sentence.hasAttribute("aria-current");
  mark(sentence);
  showPane("source");
  if (!known) fetchEvidence(sentence, delay);
  sentence.scrollIntoView({ block: "nearest" }); // on a phone, clear of the panel
}

export function closeSide() {
  const sentence = chosen();
  if (sentence && side.contains(document.activeElement)) sentence.focus({ preventScroll: true });
  mark(null);
  side.classList.remove("open");
}

on("click", SENTENCE, (_, sentence) => getSelection().isCollapsed && choose(sentence));
on("click", "#close-side", closeSide);

on("keyup", SENTENCE, (event, sentence) => {
  if (event.key === "Tab" && !side.contains(sentence)) choose(sentence, PASSING_MILLISECONDS);
});

on("keydown", SENTENCE, (event, sentence) => {
  if (event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in STEPS) {
    const all = [...sentence.closest("[data-evidence]").querySelectorAll(SENTENCE)];
    const next = all[all.indexOf(sentence) + STEPS[event.key]];
    if (!next) return;
    next.focus();
    if (!side.contains(next)) choose(next, PASSING_MILLISECONDS);
  } else if (event.key === "Enter" || event.key === " ") {
    choose(sentence);
    evidence.focus({ preventScroll: true });
  } else return;
  event.preventDefault();
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && !target.closest("dialog, form, .menu")) closeSide();
});

// The text has been rendered again, and the sentence may have a new verdict, or be gone.
document.addEventListener("renewed", () => {
  const sentence = chosen();
  if (!chosenId) return;
  mark(sentence);
  if (sentence) fetchEvidence(sentence);
  else side.classList.remove("open");
});

function chooseFromAddress() {
  const sentence = location.hash && document.getElementById(location.hash.slice(1));
  if (sentence && sentence.matches(SENTENCE)) choose(sentence);
}
addEventListener("hashchange", chooseFromAddress);
addEventListener("DOMContentLoaded", chooseFromAddress);
