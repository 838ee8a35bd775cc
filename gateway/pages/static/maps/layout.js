// Where a graph's nodes stand. They keep their places when the graph changes.
import "../vendor/d3/d3-dispatch.min.js";
import "../vendor/d3/d3-quadtree.min.js";
import "../vendor/d3/d3-timer.min.js";
import "../vendor/d3/d3-force.min.js";

const { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } = globalThis.d3;
const GOLDEN_ANGLE = 2.4;

export class Layout {
  nodes = [];
  edges = [];
  byId = new Map();
  #shape = "";
  #simulation = forceSimulation().alphaDecay(0.03).alphaMin(0.004).alpha(0).stop();

  /** `pins` are the places, by id, that the reader has given; `aspect` is the window's width over its height. */
  update(graph, pins, aspect) {
    const known = this.byId;
    this.nodes = graph.nodes.map((given) => Object.assign(known.get(given.id) ?? {}, given, { near: new Set(), lines: null }));
    this.byId = new Map(this.nodes.map((node) => [node.id, node]));
    this.edges = graph.edges
      .map((edge) => ({ ...edge, source: this.byId.get(edge.from_node), target: this.byId.get(edge.to_node) }))
      .filter(({ source, target }) => source && target && source !== target);
    for (const { source, target } of this.edges) {
      source.near.add(target);
      target.near.add(source);
    }
    this.nodes.forEach((node, index) => {
      node.radius = Math.min(5 + 1.7 * Math.sqrt(node.near.size), 17);
      [node.fx, node.fy] = Object.hasOwn(pins, node.id) ? pins[node.id] : [null, null];
      const beside = !known.has(node.id) && [...node.near].find((other) => known.has(other.id));
      if (beside) [node.x, node.y] = [beside.x + 40 * Math.cos(index * GOLDEN_ANGLE), beside.y + 40 * Math.sin(index * GOLDEN_ANGLE)];
    });
    this.byWeight = this.nodes.toSorted((one, other) => other.near.size - one.near.size);

    const stretch = Math.min(Math.max(aspect, 0.7), 1.6) ** 0.6;
    const pull = (node) => (node.near.size ? 0.1 : 0.16); // what has no edge would drift off
    this.#simulation
      .force("links", null)
      .nodes(this.nodes)
      .force("links", forceLink(this.edges).distance(({ source, target }) => 70 + 28 * Math.sqrt(Math.min(source.near.size, target.near.size))))
      .force("apart", forceManyBody().strength(this.nodes.length > 150 ? -400 : -1100))
      .force("room", forceCollide(this.nodes.length > 150 ? 28 : 58))
      .force("x", forceX().strength((node) => pull(node) / stretch))
      .force("y", forceY().strength((node) => pull(node) * stretch));

    // Rewording an item moves nothing.
    const shape = JSON.stringify([this.nodes.map(({ id }) => id), this.edges.map((edge) => [edge.from_node, edge.to_node])]);
    const fresh = this.nodes.filter(({ id }) => !known.has(id)).length / (this.nodes.length || 1);
    if (shape !== this.#shape) this.#simulation.alpha(Math.max(this.#simulation.alpha(), fresh, 0.15));
    this.#shape = shape;
  }

  get isSettled() {
    return this.#simulation.alpha() < this.#simulation.alphaMin();
  }

  /** Works for about this long. */
  advance(milliseconds) {
    const until = performance.now() + milliseconds;
    while (!this.isSettled) {
      this.#simulation.tick();
      if (performance.now() >= until) break;
    }
  }
}
