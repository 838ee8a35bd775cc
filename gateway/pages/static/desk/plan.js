// Editing the parts of a plan, or the sections of an outline, and starting the run.
import { api, t } from "../frame/api.js";
import { busy, on, toast } from "../frame/show.js";

const parts = () => [...document.querySelectorAll(".parts > .part")];
const textOf = (part) => part.querySelector(".part-text").value.trim().replace(/\s+/g, " ");

function showLimits() {
  const all = parts();
  for (const [at, part] of all.entries()) {
    part.querySelector("[data-move=up]").disabled = at === 0;
    part.querySelector("[data-move=down]").disabled = at === all.length - 1;
    part.querySelector("[data-remove]").disabled = all.length === 1;
  }
  document.getElementById("add-part")?.toggleAttribute("disabled", all.length >= all[0].parentElement.dataset.most);
}
document.addEventListener("rendered", showLimits);

function changed(part, wanted) {
  part.closest("form").dataset.dirty = "true";
  showLimits();
  (wanted && !wanted.disabled ? wanted : part.querySelector(".part-text")).focus();
}

on("click", "[data-move]", (_, button) => {
  const part = button.closest(".part");
  if (button.dataset.move === "up") part.previousElementSibling.before(part);
  else part.nextElementSibling.after(part);
  changed(part, button);
});

on("click", "[data-remove]", (_, button) => {
  const part = button.closest(".part");
  const neighbour = part.nextElementSibling ?? part.previousElementSibling;
  part.remove();
  changed(neighbour);
});

on("click", "#add-part", () => {
  const part = document.getElementById("new-part").content.firstElementChild.cloneNode(true);
  const taken = parts().map((each) => each.dataset.id);
  let number = 1;
  while (taken.includes(`q${number}`)) number += 1;
  part.dataset.id = `q${number}`;
  document.querySelector(".parts").append(part);
  changed(part);
});

// A part that now asks something else must not be searched for in its old wordings.
on("input", "#plan .part-text", (_, text) => {
  const queries = text.closest(".part").querySelector(".part-queries");
  if (!queries.defaultValue || queries.value !== queries.defaultValue) return;
  queries.value = "";
  queries.previousElementSibling.textContent = t("plan.add_queries");
});

async function save(form) {
  if (!form.dataset.dirty) return;
  const plan = JSON.parse(form.dataset.plan);
  // How a need is read, and of what, holds for as long as it asks the same.
  const asPlanned = (part) => plan.sub_questions.find(({ id, text }) => id === part.dataset.id && text === textOf(part));
  const sub_questions = parts().map((part) => ({
    ...asPlanned(part),
    id: part.dataset.id,
    text: textOf(part),
    queries: part.querySelector(".part-queries").value.split("\n").map((line) => line.trim()).filter(Boolean),
  }));
  // The Planner's summary was of its own plan.
  await api("PUT", `${form.dataset.path}/plan`, { plan: { ...plan, summary: "", sub_questions } });
  delete form.dataset.dirty;
}

const toReport = () => location.replace(location.pathname.replace(/\/plan$/, ""));

on("click", "#save-plan", (_, { form }) => {
  if (form.reportValidity()) busy(form, () => save(form).then(() => toast(t("common.saved"))));
});

on("submit", "#plan", (event, form) => {
  event.preventDefault();
  busy(form, async () => {
    await save(form);
    await api("POST", `${form.dataset.path}/run`, {});
    toReport();
  });
});

on("submit", "#outline", (event, form) => {
  event.preventDefault();
  const sections = parts().map((part) => ({
    id: part.dataset.id,
    title: textOf(part),
    claim_ids: [...part.querySelectorAll("input:checked")].map((box) => box.value),
  }));
  busy(form, async () => {
    await api("POST", `${form.dataset.path}/outline/approve`, { sections });
    delete form.dataset.dirty;
    toReport();
  });
});

// The task's form sends its user here to see the plan being made.
if (location.hash === "#start") {
  history.replaceState(null, "", location.pathname);
  document.getElementById("planning")?.requestSubmit();
}
