// The search tree on a canvas. Leaves stand side by side, and a parent over the middle of its children.
// A tree that is too large for the canvas follows the current node.
class Tree {
  static MARGIN = 16;

  constructor(canvas, { nodes, steps, texts }) {
    this.canvas = canvas;
    this.nodes = nodes.map(({ parent, label }) => ({ parent, label: texts[label], children: [] }));
    steps.forEach((step, index) => {
      const node = this.nodes[step.node];
      node.step ??= index;
      if (step.kind === "failure" || step.kind === "solution") node.outcome = step.kind;
    });
    // Nodes come in depth-first order, so parents precede their children and leaves go from left to right.
    for (const node of this.nodes) {
      node.parent = this.nodes[node.parent];
      node.parent?.children.push(node);
      node.row = node.parent ? node.parent.row + 1 : 0;
    }
    this.columns = this.rows = 0;
    for (const node of this.nodes) {
      if (!node.children.length) node.first = this.columns++;
      this.rows = Math.max(this.rows, node.row + 1);
    }
    for (const node of [...this.nodes].reverse()) {
      node.first = node.children[0]?.first ?? node.first;
      node.last = node.children.at(-1)?.last ?? node.first;
    }
  }

  // The distance between places along one axis, and where place 0 lies.
  static axis(room, places, focus, least, most) {
    const inner = room - 2 * Tree.MARGIN;
    const pitch = Math.min(most, Math.max(least, inner / Math.max(1, places - 1)));
    const spare = inner - pitch * (places - 1);
    const shift = spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, inner / 2 - pitch * focus));
    return { pitch, at: (place) => Tree.MARGIN + shift + pitch * place };
  }

  draw(stepIndex, nodeIndex) {
    const { canvas, nodes } = this;
    const [width, height, current] = [canvas.clientWidth, canvas.clientHeight, nodes[nodeIndex]];
    const across = (this.across = Tree.axis(width, this.columns, current.first, 5, 56));
    const down = (this.down = Tree.axis(height, this.rows, current.row, 6, 48));
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const colours = getComputedStyle(canvas);
    const colour = (name) => colours.getPropertyValue(`--${name}`);
    const point = (node) => [across.at(node.column), down.at(node.row)];
    const radius = Math.max(1.6, Math.min(11, 0.44 * across.pitch, 0.4 * down.pitch));

    const path = [];
    for (let node = current; node; node = node.parent) path.push(node);
    // Only children in view count for their parent's place, so the way from the root is always in sight.
    for (const node of nodes) node.column = undefined;
    const visible = (this.visible = nodes.filter((node) => across.at(node.last) >= 0 && across.at(node.first) <= width));
    for (const node of [...visible].reverse()) {
      const columns = node.children.map((child) => child.column).filter((column) => column !== undefined);
      node.column = columns.length ? (columns[0] + columns.at(-1)) / 2 : node.first;
    }
    const [past, future] = [true, false].map((seen) => visible.filter((node) => node.step <= stepIndex === seen));

    const edges = (group, stroke, lineWidth) => {
      pen.beginPath();
      for (const node of group.filter((node) => node.parent)) {
        pen.moveTo(...point(node.parent));
        pen.lineTo(...point(node));
      }
      Object.assign(pen, { strokeStyle: stroke, lineWidth }).stroke();
    };
    const discs = (group, fill, size) => {
      pen.beginPath();
      for (const [x, y] of group.map(point)) {
        pen.moveTo(x + size, y);
        pen.arc(x, y, size, 0, 2 * Math.PI);
      }
      Object.assign(pen, { fillStyle: fill }).fill();
    };
    edges(future, "#eceef2", 1);
    discs(future, "#eceef2", radius);
    edges(past, "#b9bfc9", 1);
    edges(path, colour("choice"), 2);
    discs([current], colour("ink"), radius + 4);
    discs([current], "white", radius + 2);
    discs(past, "#7d8696", radius);
    discs(path, colour("choice"), radius);
    for (const outcome of ["failure", "solution"]) {
      discs(past.filter((node) => node.outcome === outcome), colour(outcome), radius);
    }
    if (radius < 6) return;
    Object.assign(pen, { fillStyle: "white", textAlign: "center", font: `${Math.min(12, 1.4 * radius)}px sans-serif` });
    for (const node of past) {
      const [x, y] = point(node);
      pen.fillText([...node.label].length > 3 ? [...node.label][0] : node.label, x, y + 0.4 * radius, 1.8 * radius);
    }
  }

  // The step at which the search enters the node nearest to a point, if one is near.
  stepAt(x, y) {
    const distance = (node) => Math.hypot(this.across.at(node.column) - x, this.down.at(node.row) - y);
    const nearest = this.visible.reduce((best, node) => (distance(node) < distance(best) ? node : best));
    return distance(nearest) < 20 ? nearest.step : undefined;
  }
}
