// The form for a new map, whose refusals have words of their own.
import { api } from "../frame/api.js";
import { valuesOf } from "../frame/forms.js";
import { busy, on } from "../frame/show.js";
import { reworded } from "./editing.js";

on("submit", "#making", (event, form) => {
  event.preventDefault();
  busy(form, async () => {
    const { id } = await api("POST", "/maps", valuesOf(form)).catch((problem) => Promise.reject(reworded(problem)));
    delete form.dataset.dirty;
    location.assign(`/maps/${id}`);
  });
});
