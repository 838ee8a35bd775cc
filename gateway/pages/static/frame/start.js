// What every page does: dialogs (data-open="id", data-close), menus, copying (data-copy="id"),
// preferences and local times.
import { send, t } from "./api.js";
import "./forms.js";
import { announce } from "./regions.js";
import { busy, on, toast } from "./show.js";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

on("click", "[data-open]", (_, button) => {
  const dialog = document.getElementById(button.dataset.open);
  dialog.showModal();
  dialog.querySelector("input:not([type=hidden], :disabled), textarea, select")?.focus();
});
on("click", "[data-close]", (_, button) => button.closest("dialog").close());

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest("a, button")) menu.open = false;
  }
});
on("keydown", "details.menu[open]", (event, menu) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

on("click", "[data-copy]", async (_, button) => {
  const source = document.getElementById(button.dataset.copy);
  source.select?.(); // there is no clipboard on plain http, but the reader can still press Ctrl+C
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  toast(t("common.copied"));
});

on("click", "[data-prefer]", (_, button) => {
  document.cookie = `${button.dataset.prefer}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  location.reload();
});

on("click", "[data-sign-out]", (_, button) =>
  busy(button, async () => {
    await send("POST", "/sign-out");
    sessionStorage.clear();
    location.assign("/sign-in");
  }),
);

const local = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
// So that the server reads a typed date as the day that these times show.
document.cookie = `zone=${local.resolvedOptions().timeZone}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
document.addEventListener("rendered", ({ target }) => {
  for (const time of target.querySelectorAll("time[datetime]")) time.textContent = local.format(new Date(time.dateTime));
});

// On a phone these scroll sideways, and the present one may be out of sight.
for (const link of document.querySelectorAll(":is(.masthead nav, .tabs) [aria-current]")) {
  link.parentElement.scrollLeft += link.getBoundingClientRect().left - innerWidth / 2;
}

// By then the page's own scripts have run, and are listening.
addEventListener("DOMContentLoaded", () => announce(document.body));
