// The tree and the timeline. The server renders their rows; this chooses, folds, zooms and drags them.
import { on } from "../frame/show.js";
import { ZOOM_KEYS } from "./graph.js";

const SCALES = [0.65, 0.8, 1, 1.2, 1.45];
const ROW = "#map-content [data-id]";
const rows = () => [...document.querySelectorAll(ROW)];
const parentOf = (row) => row.closest("[role=group]")?.previousElementSibling;

export class RowsView {
  #folded = new Set();
  #step = SCALES.indexOf(1);
  #wanted = "";
  #chosen = null;
  #scrolled = 0;

  constructor(stage, { choose, open, move }) {
    Object.assign(this, { stage, choose, open });
    on("click", ".fold:has(.icon)", (_, fold) => this.#fold(fold.parentElement));
    on("click", "[data-zoom]", (_, button) => this.zoom(button.dataset.zoom));
    on("keydown", ROW, (event, row) => this.#key(event, row));
    stage.addEventListener("scroll", ({ target }) => (this.#scrolled = target.scrollTop), true);

    let dragged;
    const takes = (row) => dragged && !("sketched" in row.dataset) && !dragged.parentElement.contains(row) && parentOf(dragged) !== row;
    on("dragstart", ROW, (event, row) => event.dataTransfer.setData("text/plain", (dragged = row).textContent.trim()));
    on("dragend", ROW, () => (dragged = null));
    on("dragover", ROW, (event, row) => {
      if (!takes(row)) return;
      event.preventDefault();
      row.classList.add("target");
    });
    on("dragleave", ROW, (_, row) => row.classList.remove("target"));
    on("drop", ROW, (event, row) => {
      event.preventDefault();
      row.classList.remove("target");
      move(dragged.dataset.id, row.dataset.id);
    });
  }

  /** After the rows have been rendered. */
  show() {
    this.narrow(this.#wanted);
    document.getElementById("map-content").scrollTop = this.#scrolled;
  }

  mark(chosen) {
    this.#chosen = chosen;
    const row = rows().find(({ dataset }) => dataset.id === chosen?.id);
    for (let above = row && parentOf(row); above; above = parentOf(above)) this.#folded.delete(above.dataset.id);
    this.narrow(this.#wanted);
    row?.scrollIntoView({ block: "nearest" });
  }

  /** A match keeps the branches above it in sight. */
  narrow(wanted) {
    this.#wanted = wanted;
    this.stage.classList.toggle("narrowed", Boolean(wanted));
    for (const row of rows()) {
      const whole = row.closest("li") ?? row;
      whole.hidden = Boolean(wanted) && !whole.textContent.toLowerCase().includes(wanted);
      row.ariaSelected = String(row.dataset.id === this.#chosen?.id);
      if (row.ariaExpanded) row.ariaExpanded = String(Boolean(wanted) || !this.#folded.has(row.dataset.id));
    }
    const inSight = rows().filter((row) => row.checkVisibility());
    const entry = inSight.find((row) => row.ariaSelected === "true") ?? inSight.find((row) => row.tabIndex === 0) ?? inSight[0];
    for (const row of rows()) row.tabIndex = row === entry ? 0 : -1;
  }

  focus() {
    this.stage.querySelector("[tabindex='0']")?.focus({ preventScroll: true });
  }

  zoom(way) {
    const step = { in: this.#step + 1, out: this.#step - 1 }[way] ?? SCALES.indexOf(1);
    this.#step = Math.min(Math.max(step, 0), SCALES.length - 1);
    this.stage.style.setProperty("--scale", SCALES[this.#step]);
    this.stage.classList.toggle("far", SCALES[this.#step] < 1);
  }

  #fold(row) {
    if (!this.#folded.delete(row.dataset.id)) this.#folded.add(row.dataset.id);
    this.narrow(this.#wanted);
  }

  #key(event, row) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const inSight = rows().filter((each) => each.checkVisibility());
    const at = inSight.indexOf(row);
    const go = (next) => {
      next?.focus();
      if (next) this.choose(next.dataset.part, next.dataset.id);
    };
    const act = {
      ArrowDown: () => go(inSight[at + 1]),
      ArrowUp: () => go(inSight[at - 1]),
      Home: () => go(inSight[0]),
      End: () => go(inSight.at(-1)),
      ArrowLeft: () => (row.ariaExpanded === "true" ? this.#fold(row) : go(parentOf(row))),
      ArrowRight: () => (row.ariaExpanded === "false" ? this.#fold(row) : row.ariaExpanded && go(inSight[at + 1])),
      " ": () => go(row),
      Enter: () => (go(row), this.open()),
    }[event.key];
    if (!act && !ZOOM_KEYS[event.key]) return;
    event.preventDefault();
    if (act) act();
    else this.zoom(ZOOM_KEYS[event.key]);
  }
}
