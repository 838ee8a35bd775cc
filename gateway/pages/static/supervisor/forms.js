// The Supervisor's forms: scope and period, a plan's times, and sending a suggestion.
import { t } from "../frame/api.js";
import { element, on, toast } from "../frame/show.js";

const byId = (id) => document.getElementById(id);

/** Shows the chosen alternative. An empty scope means everything, so "some" must name one. */
function settle(group) {
  const chooser = group.querySelector("[data-chooses]");
  for (const part of group.querySelectorAll("[data-alternative]")) part.disabled = part.dataset.alternative !== chooser.value;
  const lacksOne = group.querySelector("[data-needs-one]:enabled:not(:has(:checked))");
  chooser.setCustomValidity(lacksOne ? t("supervisor.scope.needs_one") : "");
}
on("change", "[data-alternatives]", (_, group) => settle(group));

on("input", "[data-narrows]", (_, field) => {
  const wanted = field.value.trim().toLowerCase();
  for (const choice of field.parentElement.querySelectorAll(".check")) choice.hidden = !choice.textContent.toLowerCase().includes(wanted);
});
on("keydown", "[data-narrows]", (event) => event.key === "Enter" && event.preventDefault());

on("input", "#interval, #interval-unit", (_, { form }) => {
  form.elements.interval_minutes.value = byId("interval").value * byId("interval-unit").value;
});
// Sent only once it is changed: the plan may have fired since the page was loaded.
on("input", "#next-time", (_, { form, value }) => (form.elements.next_at.value = value && new Date(value).toISOString()));

document.addEventListener("rendered", ({ target }) => {
  target.querySelectorAll("[data-alternatives]").forEach(settle);
  const next = target.querySelector("#next-time");
  if (!next?.dataset.time || next.value) return;
  const time = new Date(next.dataset.time);
  time.setMinutes(time.getMinutes() - time.getTimezoneOffset());
  next.value = time.toISOString().slice(0, 16);
});

/** A record that has been regenerated is not on the list, so it is added. */
export function chooseRecord(select, id) {
  if (!id) return;
  if (![...select.options].some((option) => option.value === id)) select.prepend(new Option(t("supervisor.carry.its_record"), id));
  select.value = id;
}

const aim = () => (byId("sending").dataset.api = `POST /records/${byId("send-record").value}/feedback`);
on("change", "#send-record", aim);
on("click", "[data-send]", (_, { dataset }) => {
  byId("sending").elements.id.value = dataset.send;
  chooseRecord(byId("send-record"), dataset.record);
  aim();
});
on("saved", "#sending", () => {
  const href = `/research/${byId("send-record").value}#follow-up`;
  const link = element("a", { href }, t("supervisor.suggestions.open_conversation"));
  toast(element("div", { class: "notice row between" }, t("supervisor.suggestions.sent"), link));
});
