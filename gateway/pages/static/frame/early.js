// A page shows before its modules have loaded. What the reader does in between is held, and done
// once they listen. This is no module, since it must run before anything shows.
{
  const ACTS_BY_ITSELF = "a[href], input, label, select, summary, textarea";
  const listening = new AbortController();
  let held = [];

  const hold = (event) => {
    const { type, target } = event;
    if (type === "click" && target.closest(ACTS_BY_ITSELF)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    // An impatient second click is the same wish as the first.
    held = [...held.filter((earlier) => earlier.type !== type || earlier.target !== target), event];
  };

  const release = () => {
    listening.abort();
    document.documentElement.classList.remove("starting");
    for (const event of held) {
      if (event.type === "submit") event.target.requestSubmit(event.submitter);
      else event.target.dispatchEvent(new event.constructor(event.type, event));
    }
  };

  document.documentElement.classList.add("starting");
  for (const type of ["click", "input", "change", "submit"]) {
    addEventListener(type, hold, { capture: true, signal: listening.signal });
  }
  // Added this late, it runs after the modules' own listeners.
  document.addEventListener("DOMContentLoaded", () => addEventListener("DOMContentLoaded", release));
}
