import { on } from "../frame/show.js";

on("saved", "#purge", ({ detail }, form) => {
  const done = document.getElementById("purged");
  Object.assign(done.querySelector(".notice"), { textContent: detail.still_to_do, hidden: !detail.still_to_do });
  form.remove();
  done.hidden = false;
  done.focus();
});
