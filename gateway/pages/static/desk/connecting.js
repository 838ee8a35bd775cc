// The forms that add a model or a service: a preset fills its fields, and shows the ones it needs.
import { on } from "../frame/show.js";

function follow(select) {
  const { form, selectedOptions: [chosen] } = select;
  for (const [name, value] of Object.entries(JSON.parse(chosen.dataset.fills ?? "{}"))) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = part.querySelector("input").disabled = !part.dataset.for.split(" ").includes(chosen.value);
  }
}

on("change", "[data-presets]", (_, select) => follow(select));
on("saved", "form", (_, form) => {
  form.reset(); // so that the key is gone from the page
  form.querySelectorAll("[data-presets]").forEach(follow);
});
document.querySelectorAll("[data-presets]").forEach(follow);
