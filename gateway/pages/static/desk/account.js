// A user's own templates. The API names one twice, in its address and in its text.
import { api, t } from "../frame/api.js";
import { refresh } from "../frame/regions.js";
import { busy, on, toast } from "../frame/show.js";
import "./people.js";

const NAME = /^\s*name\s*=\s*["']([^"'\n]+)["']/m;
const form = document.querySelector("#template form");

on("click", "[data-template]", (_, { dataset }) => {
  form.elements.source.value = dataset.copyAs ? dataset.template.replace(NAME, `name = "${dataset.copyAs}"`) : dataset.template;
  form.elements.source.setSelectionRange(0, 0);
  form.elements.source.scrollTop = 0;
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const source = form.elements.source.value;
  busy(form, async () => {
    await api("PUT", `/templates/${encodeURIComponent(NAME.exec(source)?.[1] ?? "-")}`, { source });
    delete form.dataset.dirty;
    form.closest("dialog").close();
    toast(t("common.saved"));
    await refresh("templates");
  });
});
