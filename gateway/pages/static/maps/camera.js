// Panning, zooming and dragging, by mouse, wheel and fingers.
const MOST_SCALE = 3;
const LEAST_SCALE = 0.03;
const CLICK_PIXELS = 5;

export class Camera {
  x = 0; // where the graph's origin is on the screen
  y = 0;
  scale = 1;
  follows = true; // keeps everything in sight, until the reader takes over

  toGraph([x, y]) {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.follows = false;
  }

  zoom(factor, about) {
    const [x, y] = this.toGraph(about);
    this.scale = Math.min(Math.max(this.scale * factor, LEAST_SCALE), MOST_SCALE);
    this.pan(about[0] - x * this.scale - this.x, about[1] - y * this.scale - this.y);
  }

  fit(nodes, width, height) {
    if (!nodes.length) return;
    const [xs, ys] = [nodes.map(({ x }) => x), nodes.map(({ y }) => y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const margin = Math.min(width * 0.22, 190); // for the outermost labels
    this.scale = Math.max(Math.min((width - margin) / (right - left), (height - 120) / (bottom - top), 1.5), LEAST_SCALE);
    this.x = width / 2 - (this.scale * (left + right)) / 2;
    this.y = height / 2 - 18 - (this.scale * (top + bottom)) / 2;
  }
}

/** `scene` has nodeAt, click, hover, drag, drop and redraw. */
export function steer(canvas, camera, scene) {
  const pointers = new Map();
  const place = (event) => [event.offsetX, event.offsetY];
  const apart = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);
  let pressedAt, held, moved;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
    pressedAt = place(event);
    moved = pointers.size > 1;
    held = moved ? null : scene.nodeAt(pressedAt);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), place(event)];
    if (!before) return scene.hover(now);
    moved ||= apart(pressedAt, now) > CLICK_PIXELS;
    if (!moved) return;
    const other = [...pointers.values()].find((each) => each !== before);
    pointers.set(event.pointerId, now);
    if (other) camera.zoom(apart(now, other) / (apart(before, other) || 1), other);
    else if (held) scene.drag(held, camera.toGraph(now));
    else camera.pan(now[0] - before[0], now[1] - before[1]);
    scene.redraw();
  });

  for (const type of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (moved && held) scene.drop(held);
      else if (!moved && type === "pointerup") scene.click(place(event));
    });
  }
  canvas.addEventListener("pointerleave", () => scene.hover(null));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
      const speed = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
      camera.zoom(Math.exp(-Math.max(Math.min(event.deltaY * speed, 0.5), -0.5)), place(event));
      scene.redraw();
    },
    { passive: false },
  );
}
