// Draws the pruned network, lit by the values that the engine recorded. It evaluates nothing.

const NETWORK_WIDTH = 340;
const NODE_SPACING = 15;
const LONGEST_NAME = 14; // characters; the tooltip has the rest

const shortened = (name) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name);
const signColour = (value) => (value < 0 ? "var(--negative)" : "var(--positive)");

/** Give each node an x and a y, with hidden nodes in the order of their sources. Returns the height. */
function layOut(nodes, links) {
  const layers = range(Math.max(...nodes.map((node) => node.layer)) + 1).map((layer) =>
    nodes.filter((node) => node.layer === layer),
  );
  const height = NODE_SPACING * Math.max(8, ...layers.map((layer) => layer.length));
  const roomFor = (layer) => 14 + 5.6 * Math.max(0, ...layer.map((node) => shortened(node.name).length));
  const [left, right] = [roomFor(layers[0]), NETWORK_WIDTH - roomFor(layers.at(-1))];
  const pull = (node) => {
    const heights = links.filter((link) => link.to === node && "y" in link.from).map((link) => link.from.y);
    return heights.reduce((sum, y) => sum + y, 0) / heights.length || 0;
  };
  layers.forEach((layer, depth) => {
    if (layer[0]?.kind === "hidden") {
      const pulls = new Map(layer.map((node) => [node, pull(node)]));
      layer.sort((first, second) => pulls.get(first) - pulls.get(second));
    }
    const x = left + ((right - left) * depth) / (layers.length - 1);
    layer.forEach((node, k) => Object.assign(node, { x, y: (height * (k + 0.5)) / layer.length }));
  });
  return height;
}

function curve({ from, to }) {
  if (from === to) return `M${to.x},${to.y} c-16,-20 16,-20 0,0`;
  // A link within a layer bows out, so as not to cross the nodes between its ends.
  const [leave, enter] = from.x === to.x ? [-24, -24] : [(to.x - from.x) / 2, (from.x - to.x) / 2];
  return `M${from.x},${from.y} C${from.x + leave},${from.y} ${to.x + enter},${to.y} ${to.x},${to.y}`;
}

class Network {
  constructor(svg, network) {
    this.nodes = network.nodes.map((node) => ({ ...node, track: `${node.kind}.${node.name}` }));
    this.links = network.links.map((link) => ({ ...link, from: this.nodes[link.source], to: this.nodes[link.target] }));
    svg.setAttribute("viewBox", `0 -4 ${NETWORK_WIDTH} ${layOut(this.nodes, this.links) + 8}`);
    const strongest = Math.max(...this.links.map((link) => Math.abs(link.weight)));
    for (const link of this.links) {
      link.path = add(svg, "path", {
        d: curve(link),
        stroke: signColour(link.weight),
        "stroke-width": 0.5 + (2.5 * Math.abs(link.weight)) / strongest,
        "stroke-dasharray": link.delayed ? "4 3" : "none",
      });
    }
    for (const node of this.nodes) this.addNode(svg, node);

    const hidden = this.nodes.filter((node) => node.kind === "hidden").length;
    const drawn = this.links.length < network.link_count ? ` (the strongest ${this.links.length} are drawn)` : "";
    const dashed = this.links.some((link) => link.delayed) ? " Dashed links lag a step." : "";
    byId("network-note").textContent =
      `Hidden nodes: ${hidden}. Links: ${network.link_count}${drawn}. ` +
      `Orange is positive, blue negative, and bright active.${dashed}`;
  }

  addNode(svg, node) {
    const group = add(svg, "g", { "data-track": node.track });
    const circle = { cx: node.x, cy: node.y, r: node.kind === "output" ? 7 : 5 };
    node.tooltip = add(group, "title");
    add(group, "circle", { ...circle, class: "socket" });
    node.circle = add(group, "circle", { ...circle, class: "node" });
    if (node.kind === "hidden") return;
    const [shift, anchor] = node.kind === "output" ? [11, "start"] : [-9, "end"];
    add(group, "text", { x: node.x + shift, y: node.y, "text-anchor": anchor }, shortened(node.name));
  }

  draw({ clip, robot, step }) {
    for (const node of this.nodes) {
      const track = clip.tracks.get(node.track);
      const level = track.level(robot, step);
      Object.assign(node.circle.style, { fill: signColour(level), fillOpacity: Math.abs(level) });
      setText(node.tooltip, `${node.kind} ${node.name}: ${formatted(track.at(robot, step))}`);
    }
    for (const { from, path, delayed } of this.links) {
      const level = clip.tracks.get(from.track).level(robot, delayed ? Math.max(0, step - 1) : step);
      path.style.strokeOpacity = 0.09 + 0.8 * Math.abs(level);
    }
  }
}
