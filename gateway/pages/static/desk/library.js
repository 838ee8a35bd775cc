import { refresh } from "../frame/regions.js";
import { busy, on } from "../frame/show.js";
import { fill } from "./common.js";
import { uploader } from "./uploading.js";

const { id, path } = document.getElementById("library").dataset;

if (document.getElementById("upload")) {
  uploader({ libraryFor: () => id, onBusy: (working) => working || refresh("documents", "counts") });
}

on("submit", "#ask", (event, form) => {
  event.preventDefault();
  const place = document.getElementById("answer");
  place.replaceChildren();
  busy(form, () => fill(place, `${path}/answer`, { question: form.elements.question.value }));
});
