// Small things that the pages show: elements, errors, toasts and questions.
import { Problem, t } from "./api.js";

const TOAST_MILLISECONDS = 6000;

/** Strings among the children become text, never markup. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.filter((child) => child !== false && child != null));
  return made;
}

/** Listens for an event on every element that matches, now or later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(event, target);
  });
}

export function errorNotice(problem) {
  if (!(problem instanceof Problem)) throw problem;
  let detail = problem.detail && element("span", { lang: "en" }, problem.detail);
  if (detail && document.documentElement.lang !== "en") detail = element("details", {}, element("summary", {}, t("errors.in_english")), detail);
  return element("div", { class: "notice bad problem", role: "alert" }, element("strong", {}, problem.message), detail);
}

export function toast(content) {
  const note = content instanceof Node ? content : element("div", { class: "notice" }, content);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS);
}

/** In the form or dialog that `source` belongs to, which keeps what was typed; else as a toast. */
export function showError(source, problem) {
  const notice = errorNotice(problem);
  const place = source?.closest("form, dialog");
  if (!place?.checkVisibility() || place.matches(".row")) return toast(notice);
  place.append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/** Runs `work` once at a time for this form or button, and shows its failure. */
export async function busy(source, work) {
  if (source.getAttribute("aria-busy")) return;
  source.closest("form, dialog")?.querySelector(":scope > .problem")?.remove();
  source.setAttribute("aria-busy", "true");
  try {
    return await work();
  } catch (problem) {
    showError(source, problem);
  } finally {
    source.removeAttribute("aria-busy");
  }
}

export function confirmed(question) {
  const dialog = document.getElementById("confirmation");
  document.getElementById("confirmation-text").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }),
  );
}
