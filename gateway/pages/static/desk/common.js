// What several of these pages do.
import { api, send } from "../frame/api.js";
import { announce, refresh } from "../frame/regions.js";
import { on, showError } from "../frame/show.js";

/** Fills `place` with the fragment that the server makes of `body`. */
export async function fill(place, url, body) {
  const reply = await send("POST", url, body);
  place.replaceChildren(...new DOMParser().parseFromString(await reply.text(), "text/html").body.childNodes);
  announce(place);
}

// <input type="checkbox" data-member="/api/path" data-refresh="id id">: ticking puts, unticking deletes.
on("change", "[data-member]", async (_, box) => {
  const wanted = box.checked;
  try {
    await api(wanted ? "PUT" : "DELETE", box.dataset.member);
    await refresh(...box.dataset.refresh.split(" "));
    // Whoever joins a group leaves the default one.
    const usual = box.dataset.member.replace(/^\/groups\/[^/]+/, "/groups/default");
    if (wanted && usual !== box.dataset.member) document.querySelector(`[data-member="${usual}"]`).checked = false;
  } catch (problem) {
    box.checked = !wanted;
    showError(box, problem);
  }
});
