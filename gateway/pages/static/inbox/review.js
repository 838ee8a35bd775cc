// Deciding by keyboard: a choice's key, a reason, Enter.
import { t } from "../frame/api.js";
import { on, toast } from "../frame/show.js";
import "../report/evidence.js";
import { isRunning, renew } from "../report/live.js";

const MOVES = { j: 1, k: -1 };
const TYPING = "textarea, select, input:not([type=radio]), dialog";

const matters = () => [...document.querySelectorAll(".matter")];
let renewing = false;
let queued = null;

function makeCurrent(matter) {
  for (const each of matters()) each.classList.toggle("current", each === matter);
}
const current = () => document.activeElement.closest(".matter") ?? document.querySelector(".matter.current");

on("focusin", ".matter", (_, matter) => makeCurrent(matter));
document.addEventListener("rendered", () => makeCurrent(current() ?? matters()[0]));

on("change", ".matter [name=action]", (_, choice) => {
  const { form, value } = choice;
  form.elements.side.value = choice.dataset.side ?? "";
  form.elements.text.disabled = form.querySelector(".wording").hidden = value !== "rewrite";
  Object.assign(form.querySelector(".effect"), { hidden: false, textContent: t(`inbox.effect.${value}`) });
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !current()) return;
  if (event.key === "Escape" && !event.isComposing && event.target.closest(".matter")) return current().focus();
  if (event.target.closest(TYPING)) return;
  const key = event.key.toLowerCase();
  const choice = [...current().querySelectorAll("[data-shortcut]")].find((each) => each.dataset.shortcut === key);
  if (choice) {
    choice.click();
    choice.form.elements[choice.value === "rewrite" ? "text" : "reason"].focus();
  } else if (key in MOVES) {
    const next = matters()[matters().indexOf(current()) + MOVES[key]];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "start" });
  } else return;
  event.preventDefault();
});

// A decision that changes the text starts a check, during which the server takes no other.
document.addEventListener(
  "submit",
  (event) => {
    if (!event.target.closest(".matter") || !(isRunning() || renewing)) return;
    event.preventDefault();
    event.stopPropagation();
    if (queued !== event.target) toast(t("inbox.after_check"));
    queued = event.target;
  },
  { capture: true },
);

function moveOn() {
  if (isRunning() || renewing) return;
  if (queued?.isConnected) queued.requestSubmit();
  else if (document.activeElement === document.body) (matters()[0] ?? document.getElementById("to-sign"))?.focus();
  queued = null;
}
document.addEventListener("renewed", moveOn);

on("saved", "#record-body form", async () => {
  renewing = true;
  await renew();
  renewing = false;
  if (isRunning()) matters()[0]?.focus();
  moveOn();
});
