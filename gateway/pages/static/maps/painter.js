// Paints one frame of a graph. Labels keep their size at any zoom, and give way where they would
// overlap, so a frame costs about the same however large the graph is.
const LABEL_WIDTH = 150;
const LINE_HEIGHT = 15;
const MOST_LABELS = 80;
const CROWD = 200; // among so many nodes, labels would hide the shape of the whole
const FEW_EDGES = 30; // so few in sight are all named
const MOST_ARROWS = 400;
const COLOURS = ["surface", "ink", "muted", "accent", "thread", ...["paper", "method", "concept", "dataset", "benchmark", "claim"].map((kind) => `kind-${kind}`)];
const CLOSING = /^[\p{Pe}\p{Pf}\p{Po}]$/u; // may overhang, so that no line begins with it
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });

export class Painter {
  labels = []; // where each was painted: [left, top, right, bottom, node]

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d", { alpha: false });
  }

  /** After a change of size or theme. A variable that holds light-dark() resolves only as a colour. */
  prepare() {
    const { canvas, pen } = this;
    this.colours = {};
    for (const name of COLOURS) {
      canvas.style.color = `var(--${name})`;
      this.colours[name] = getComputedStyle(canvas).color;
    }
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
  }

  /** `lit` are the nodes to stand out, if any; `chosen` is a node or an edge. */
  paint(layout, camera, { chosen, hovered, lit }) {
    const { pen, colours, width, height } = this;
    pen.globalAlpha = 1;
    pen.fillStyle = colours.surface;
    pen.fillRect(0, 0, width, height);
    const size = Math.min(Math.max(Math.sqrt(camera.scale), 0.3), 1.2);
    for (const node of layout.nodes) {
      node.left = node.x * camera.scale + camera.x;
      node.top = node.y * camera.scale + camera.y;
      node.size = node.radius * size;
      node.inSight = node.left > -30 && node.left < width + 30 && node.top > -30 && node.top < height + 30;
    }
    const isBold = (edge) => edge === chosen || edge.source === (chosen ?? hovered) || edge.target === (chosen ?? hovered);
    const edges = layout.edges.filter((edge) => this.#mayCross(edge));
    const bold = edges.filter(isBold);
    const arrows = edges.length <= MOST_ARROWS;
    pen.globalAlpha = lit ? 0.4 : 1;
    this.#edges(edges, colours.thread, 1, arrows);
    pen.globalAlpha = 1;
    this.#edges(bold, colours.accent, 1.5, true);

    const seen = layout.byWeight.filter((node) => node.inSight);
    for (const node of seen) this.#node(node, !lit || lit.has(node), node === chosen);
    pen.globalAlpha = 1;
    this.labels = [];
    const first = [hovered, chosen].filter((node) => node?.inSight);
    const named = new Set([...first, ...seen.filter((node) => lit?.has(node)), ...seen]);
    const avoided = seen.length <= MOST_LABELS ? seen : [];
    for (const node of named) {
      if (this.labels.length >= (seen.length > CROWD ? MOST_LABELS / 2 : MOST_LABELS)) break;
      this.#label(node, !lit || lit.has(node) || node === hovered, first.includes(node) ? [] : avoided);
    }
    for (const edge of bold.length ? bold.slice(0, FEW_EDGES) : edges.length <= FEW_EDGES ? edges : []) this.#verb(edge, bold.length, avoided);
  }

  #mayCross({ source: a, target: b }) {
    const { width, height } = this;
    return !((a.left < 0 && b.left < 0) || (a.top < 0 && b.top < 0) || (a.left > width && b.left > width) || (a.top > height && b.top > height));
  }

  /** One by one: without a graphics card, one path of many long lines is much slower. */
  #edges(edges, colour, thickness, arrows) {
    const { pen } = this;
    pen.strokeStyle = pen.fillStyle = colour;
    pen.lineWidth = thickness;
    for (const { source, target, unsure } of edges) {
      if (unsure) pen.setLineDash([4, 3]);
      pen.beginPath();
      pen.moveTo(source.left, source.top);
      pen.lineTo(target.left, target.top);
      pen.stroke();
      if (unsure) pen.setLineDash([]);
      const length = Math.hypot(target.left - source.left, target.top - source.top);
      if (!arrows || !target.inSight || length < 30) continue;
      const [ux, uy] = [(target.left - source.left) / length, (target.top - source.top) / length];
      const [x, y] = [target.left - ux * (target.size + 3), target.top - uy * (target.size + 3)];
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x - 8 * ux + 3.2 * uy, y - 8 * uy - 3.2 * ux);
      pen.lineTo(x - 8 * ux - 3.2 * uy, y - 8 * uy + 3.2 * ux);
      pen.fill();
    }
  }

  #node({ left, top, size, kind, placeholder }, isLit, isChosen) {
    const { pen, colours } = this;
    pen.globalAlpha = isLit ? 1 : 0.25;
    pen.strokeStyle = colours[`kind-${kind}`];
    pen.fillStyle = placeholder ? colours.surface : pen.strokeStyle;
    pen.lineWidth = 1.5;
    pen.beginPath();
    if (kind === "paper") pen.rect(left - size * 0.85, top - size * 0.85, size * 1.7, size * 1.7);
    else if (kind === "method" || kind === "dataset") {
      for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(left + dx * size * 1.15, top + dy * size * 1.15);
      pen.closePath();
    } else pen.arc(left, top, size, 0, 2 * Math.PI);
    pen.fill();
    if (placeholder) pen.stroke();
    if (!isChosen) return;
    pen.strokeStyle = colours.accent;
    pen.beginPath();
    pen.arc(left, top, size * 1.2 + 4, 0, 2 * Math.PI);
    pen.stroke();
  }

  #isFree([left, top, right, bottom], nodes = []) {
    return (
      !this.labels.some((box) => left < box[2] + 4 && right + 4 > box[0] && top < box[3] && bottom > box[1]) &&
      !nodes.some((node) => node.left + node.size > left && node.left - node.size < right && node.top + node.size > top && node.top - node.size < bottom)
    );
  }

  /** Under its node, or else above it. */
  #label(node, isLit, avoided) {
    node.lines ??= this.#wrap(node.label);
    const { texts, width } = node.lines;
    const [height, gap] = [texts.length * LINE_HEIGHT, node.size * 1.2 + 5];
    const left = node.left > 0 && node.left < this.width ? Math.min(Math.max(node.left - width / 2, 3), this.width - width - 3) : node.left - width / 2;
    const box = [node.top + gap, node.top - gap - height].map((top) => [left, top, left + width, top + height, node]).find((each) => this.#isFree(each, avoided));
    if (box) this.#write(box, texts, this.colours.ink, isLit ? 1 : 0.35);
  }

  #verb(edge, isBold, avoided) {
    const { source, target, verb } = edge;
    edge.width ??= this.pen.measureText(verb).width;
    const [x, y] = [(source.left + target.left) / 2, (source.top + target.top) / 2];
    const box = [x - edge.width / 2, y - LINE_HEIGHT / 2, x + edge.width / 2, y + LINE_HEIGHT / 2, edge];
    if (this.#isFree(box, [source, target, ...avoided])) this.#write(box, [verb], isBold ? this.colours.accent : this.colours.muted, 1);
  }

  #write(box, texts, colour, strength) {
    const { pen } = this;
    const [left, top, right, bottom] = box;
    this.labels.push(box);
    pen.globalAlpha = 0.85 * strength;
    pen.fillStyle = this.colours.surface;
    pen.fillRect(left - 2, top, right - left + 4, bottom - top);
    pen.globalAlpha = strength;
    pen.fillStyle = colour;
    texts.forEach((text, line) => pen.fillText(text, Math.round((left + right) / 2), Math.round(top + (line + 0.55) * LINE_HEIGHT)));
  }

  /** At most two lines, broken between words. */
  #wrap(label) {
    const widthOf = (text) => this.pen.measureText(text).width;
    const most = Math.min(LABEL_WIDTH, this.width / 3.6);
    const words = [...WORDS.segment(label.slice(0, 120))].flatMap(({ segment }) => (widthOf(segment) > most ? [...segment] : segment));
    const texts = [""];
    for (const word of words) {
      const line = texts.length - 1;
      if (widthOf(texts[line] + word) <= most + (CLOSING.test(word) ? LINE_HEIGHT : 0)) texts[line] += word;
      else if (line === 0) texts.push(word.trimStart());
      else {
        texts[line] = `${texts[line].trimEnd()}…`;
        break;
      }
    }
    return { texts, width: Math.max(...texts.map(widthOf)) };
  }
}
