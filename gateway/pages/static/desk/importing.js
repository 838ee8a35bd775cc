import { api } from "../frame/api.js";
import { busy, on } from "../frame/show.js";

on("submit", "#import-form", (event, form) => {
  event.preventDefault();
  busy(form, async () => location.assign(`/research/${(await api("POST", "/imports", new FormData(form))).id}`));
});
