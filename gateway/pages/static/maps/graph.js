// A graph on a canvas, for templates/maps/canvas.html. Nodes have id, label, kind and placeholder;
// edges have id, from_node, to_node, verb and unsure.
import { t } from "../frame/api.js";
import { Camera, steer } from "./camera.js";
import { Layout } from "./layout.js";
import { Painter } from "./painter.js";

const FIRST_MILLISECONDS = 150; // of layout before anything shows, which settles a small graph
const FRAME_MILLISECONDS = 6;
const REACH_PIXELS = 7;
const ZOOM_STEP = 1.4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const ZOOM_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit" };

export class GraphView {
  #camera = new Camera();
  #layout = new Layout();
  #frame = null;
  #graph = { nodes: [], edges: [] };
  #chosen = null; // { part, id }
  #hovered = null;
  #wanted = "";
  #centres = false;

  /** `choose(part, id)` is told of a click or an arrow key, and `open()` of Enter. The browser keeps moved nodes' places under `name`. */
  constructor(holder, name, { choose, open }) {
    Object.assign(this, { holder, choose, open, canvas: holder.querySelector("canvas"), pinsKey: `places-${name}` });
    this.pins = JSON.parse(localStorage.getItem(this.pinsKey)) ?? {};
    this.painter = new Painter(this.canvas);
    this.painter.prepare();
    const renew = () => {
      this.painter.prepare();
      this.#paint(); // at once: a resized canvas is black
    };
    new ResizeObserver(renew).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", renew);
    steer(this.canvas, this.#camera, this);
    this.canvas.addEventListener("keydown", (event) => this.#key(event));
    for (const button of holder.querySelectorAll("[data-zoom]")) button.addEventListener("click", () => this.zoom(button.dataset.zoom));
  }

  show(graph) {
    const isFirst = !this.#layout.nodes.length;
    this.#graph = graph;
    this.#hovered = null;
    this.#layout.update(graph, this.pins, this.painter.width / this.painter.height);
    if (isFirst) this.#layout.advance(FIRST_MILLISECONDS);
    this.canvas.removeAttribute("data-settled"); // until the next frame has painted it
    this.holder.querySelector("[role=status]").textContent = t("maps.drawn", { nodes: graph.nodes.length, edges: graph.edges.length });
    this.redraw();
  }

  /** Forgets the places that the reader gave. */
  rearrange() {
    localStorage.removeItem(this.pinsKey);
    this.pins = {};
    this.#layout = new Layout();
    this.#camera.follows = true;
    this.show(this.#graph);
  }

  mark(chosen) {
    this.#chosen = chosen;
    this.#centres = true;
    const item = this.#item;
    if (item) this.holder.querySelector("[role=status]").textContent = item.label || item.verb;
    this.redraw();
  }

  narrow(wanted) {
    this.#wanted = wanted;
    this.redraw();
  }

  focus() {
    this.canvas.focus({ preventScroll: true });
  }

  zoom(way) {
    const { width, height } = this.painter;
    const item = this.#item;
    if (way === "fit") this.#camera.follows = true;
    else this.#camera.zoom(way === "in" ? ZOOM_STEP : 1 / ZOOM_STEP, item?.inSight ? [item.left, item.top] : [width / 2, height / 2]);
    this.redraw();
  }

  redraw() {
    const asked = performance.now();
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      // Where frames are slow anyway, a few milliseconds in each would take very long.
      this.#layout.advance(Math.min(Math.max((performance.now() - asked) / 2, FRAME_MILLISECONDS), FIRST_MILLISECONDS));
      const { isSettled } = this.#layout;
      this.canvas.toggleAttribute("data-settled", isSettled);
      if (isSettled || !matchMedia("(prefers-reduced-motion: reduce)").matches) this.#paint();
      if (!isSettled) this.redraw();
    });
  }

  nodeAt([x, y]) {
    const gap = (node) => Math.hypot(node.left - x, node.top - y) - node.size;
    return least(this.#layout.nodes.filter((node) => gap(node) < REACH_PIXELS), gap);
  }

  click(place) {
    const gap = (edge) => distanceTo(edge, place);
    const item = this.#itemAt(place) ?? least(this.#layout.edges.filter((edge) => gap(edge) < REACH_PIXELS), gap);
    this.choose(item && (item.source ? "edge" : "node"), item?.id);
  }

  hover(place) {
    const item = place && this.#itemAt(place);
    const node = item?.source ? null : (item ?? null);
    this.canvas.classList.toggle("pointing", Boolean(item));
    if (node === this.#hovered) return;
    this.#hovered = node;
    this.canvas.title = node?.label ?? "";
    this.redraw();
  }

  drag(node, [x, y]) {
    Object.assign(node, { x, y, fx: x, fy: y });
    this.#camera.follows = false;
  }

  drop(node) {
    this.pins[node.id] = [Math.round(node.x), Math.round(node.y)];
    localStorage.setItem(this.pinsKey, JSON.stringify(this.pins));
  }

  get #item() {
    const { part, id } = this.#chosen ?? {};
    return part === "edge" ? this.#layout.edges.find((edge) => edge.id === id) : this.#layout.byId.get(id);
  }

  #itemAt([x, y]) {
    return this.nodeAt([x, y]) ?? this.painter.labels.find(([left, top, right, bottom]) => x >= left && x <= right && y >= top && y <= bottom)?.[4];
  }

  #paint() {
    const { width, height } = this.painter;
    const [layout, camera, chosen] = [this.#layout, this.#camera, this.#item];
    if (camera.follows) camera.fit(layout.nodes, width, height);
    else if (this.#centres && chosen) this.#bringIntoSight(chosen.source ?? chosen);
    this.#centres = false;
    let lit = this.#wanted && new Set(layout.nodes.filter(({ label }) => label.toLowerCase().includes(this.#wanted)));
    if (chosen) lit = new Set(chosen.source ? [chosen.source, chosen.target] : [chosen, ...chosen.near]);
    this.painter.paint(layout, camera, { chosen, hovered: this.#hovered, lit: lit || null });
  }

  #bringIntoSight(node) {
    const [{ width, height }, camera] = [this.painter, this.#camera];
    const [x, y] = [node.x * camera.scale + camera.x, node.y * camera.scale + camera.y];
    if (x < 20 || y < 20 || x > width - 20 || y > height - 20) camera.pan(width / 2 - x, height / 2 - y);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [way, item] = [ARROWS[event.key], this.#item];
    const node = item?.source ?? item;
    if (ZOOM_KEYS[event.key]) this.zoom(ZOOM_KEYS[event.key]);
    else if (event.key === "Enter" && item) this.open();
    else if (!way) return;
    else if (event.shiftKey && node) {
      const step = 20 / this.#camera.scale;
      this.drag(node, [node.x + way[0] * step, node.y + way[1] * step]);
      this.drop(node);
    } else if (event.shiftKey) this.#camera.pan(-60 * way[0], -60 * way[1]);
    else {
      const next = node ? nextFrom(node, way, this.#layout.nodes) : this.#layout.byWeight?.[0];
      if (next) this.choose("node", next.id);
    }
    event.preventDefault();
    this.redraw();
  }
}

const least = (items, measure) => items.reduce((best, item) => (best && measure(best) <= measure(item) ? best : item), undefined);

/** The nearest node that way, where straying to the side counts double. */
function nextFrom(node, [dx, dy], nodes) {
  const ahead = ({ x, y }) => (x - node.x) * dx + (y - node.y) * dy;
  const aside = ({ x, y }) => Math.abs((x - node.x) * dy - (y - node.y) * dx);
  return least(nodes.filter((other) => ahead(other) > 0), (other) => ahead(other) + 2 * aside(other));
}

function distanceTo({ source, target }, [x, y]) {
  const [dx, dy] = [target.left - source.left, target.top - source.top];
  const along = Math.min(Math.max(((x - source.left) * dx + (y - source.top) * dy) / (dx * dx + dy * dy), 0), 1);
  return Math.hypot(source.left + along * dx - x, source.top + along * dy - y);
}
