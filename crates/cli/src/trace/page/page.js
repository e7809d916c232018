// Replays the recording. Users' text goes in through textContent, and the shapes come escaped.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const { steps, nodes, texts, shapes, frames, looks, variables, unlisted } = data.recording;
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, content, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...[content].flat());
  return made;
}

function showHeading() {
  document.title = `${data.title}: backtracking`;
  for (const id of ["title", "caption", "about", "goal"]) $(id).textContent = data[id];
  $("cut").hidden = !data.cut;
  $("cut").textContent = `The search goes on: this page is cut off after its first ${counted(steps.length, "step")}.`;
  const methods = { none: "plain backtracking", forward: "forward checking", full: "the engine's propagation" };
  // A count that was given up has a bar that is longer than all others, and fades out.
  const scale = Math.max(1, ...data.levels.map(({ nodes, finished }) => (finished ? nodes : 2 * nodes)));
  for (const { name, nodes, finished } of data.levels) {
    const bar = element("i", [], finished ? "" : "endless");
    if (finished) bar.style.width = `${(100 * nodes) / scale}%`;
    const heading = element("th", [element("b", name), element("small", methods[name])]);
    const total = element("td", [`${finished ? "" : "at least "}${number(nodes)}`, bar]);
    $("levels").append(element("tr", [heading, total], name === data.propagation ? "shown" : ""));
  }
}

// One view box fits every frame, so that the board stands still.
const board = { frame: undefined };

function setUpBoard() {
  const [width, height] = [0, 1].map((side) => frames.reduce((most, frame) => Math.max(most, frame[side]), 1) + 8);
  $("board").setAttribute("viewBox", `-4 -4 ${width} ${height}`);
  $("board").setAttribute("font-family", data.fonts);
  document.body.classList.toggle("wide", width > 600 && width > 2 * height);
  Object.assign($("board").style, { maxWidth: `${2.2 * width}px`, margin: "auto" });
}

function showBoard(frame) {
  if (frame === board.frame) return;
  board.frame = frame;
  const ranges = frames[frame]?.[2] ?? [];
  let markup = "";
  for (let i = 0; i < ranges.length; i += 2) markup += shapes.slice(ranges[i], ranges[i + 1]).join("");
  $("board").innerHTML = markup;
}

const rows = variables.map(({ name, chips }) => {
  const spans = (chips.length ? chips : [""]).map((chip) => element("span", chip));
  return { spans, element: element("div", [element("b", name), element("div", spans)]) };
});

// Each change learns what it replaces, so that steps can be undone; and each step learns the totals so far.
function prepareSteps() {
  const before = [];
  const totals = { choice: -1, failure: 0, solution: 0 };
  for (const step of steps) {
    for (const change of step.looks) {
      change.push(before[change[0]]);
      before[change[0]] = change[1];
    }
    if (step.kind === "failure") totals.choice++;
    if (step.kind !== "back") totals[step.kind]++;
    step.totals = { ...totals };
  }
}

function showDomains(from, to) {
  for (let i = from + 1; i <= to; i++) for (const [row, look] of steps[i].looks) rows[row].look = look;
  for (let i = from; i > to; i--) for (const [row, , look] of steps[i].looks) rows[row].look = look;
  const current = steps[to].kind === "solution" ? null : nodes[steps[to].node].variable;
  rows.forEach((row, index) => {
    const key = `${row.look} ${index === current}`;
    if (row.shown === key) return;
    row.shown = key;
    const { left, removed, assigned, text } = looks[row.look];
    const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");
    row.element.className = classes({ variable: true, assigned, empty: !left, current: index === current });
    row.spans.forEach((span, bit) => (span.className = classes({ left: (left >> bit) & 1, removed: (removed >> bit) & 1 })));
    if (!variables[index].chips.length) row.spans[0].textContent = text || "none";
  });
  const [name, box] = [rows[current]?.element.firstChild, $("domains")];
  if (name && (name.offsetTop < box.scrollTop || name.offsetTop + name.offsetHeight > box.scrollTop + box.clientHeight)) {
    box.scrollTop = name.offsetTop - box.clientHeight / 2;
  }
}

function showStory(step, isLast) {
  const [headline, ...details] = step.lines.map((line) => texts[line]);
  $("headline").textContent = headline;
  const items = details.map((line) => element("li", line));
  // The reason for a dead end comes first, where a long list of removals cannot hide it.
  if (step.kind === "failure") items.unshift(Object.assign(items.pop(), { className: "failure" }));
  if (isLast) items.push(element("li", data.conclusion, "conclusion"));
  $("details").replaceChildren(...items);
  const inShort = ({ kind, lines }) => texts[lines[0]] + (kind === "failure" ? `: ${texts[lines.at(-1)]}` : "");
  const earlier = steps.slice(Math.max(0, at - 8), at).reverse();
  $("earlier").replaceChildren(...earlier.map((step) => element("li", inShort(step))));
  const { choice, failure, solution } = step.totals;
  $("tally").textContent = [counted(choice, "choice"), counted(failure, "dead end"), counted(solution, "solution")].join(" · ");
}

const tree = new Tree($("tree"), data.recording);
const last = steps.length - 1;
const nextSolution = () => steps.findIndex((step, index) => index > at && step.kind === "solution");
let at = -1;
let timer = null;

function go(target) {
  const to = Math.max(0, Math.min(last, target));
  const step = steps[to];
  document.body.dataset.kind = step.kind;
  showDomains(at, to);
  at = to;
  showBoard(step.frame);
  showStory(step, at === last);
  tree.draw(at, step.node);
  $("slider").value = at + 1;
  $("position").textContent = `step ${number(at + 1)} of ${number(steps.length)}`;
  $("first").disabled = $("back").disabled = at === 0;
  $("last").disabled = $("step").disabled = at === last;
  $("solution").disabled = nextSolution() < 0;
}

function pause() {
  clearInterval(timer);
  timer = null;
  $("play").textContent = "Play";
}

function play() {
  pause();
  if (at === last) go(0);
  const speed = Number($("speed").value);
  const stride = Math.ceil(speed / 30);
  timer = setInterval(() => {
    go(at + stride);
    if (at === last) pause();
  }, (1000 * stride) / speed);
  $("play").textContent = "Pause";
}

function jump(target) {
  pause();
  go(target);
}

const actions = {
  first: () => jump(0),
  back: (event) => jump(at - (event.shiftKey ? 10 : 1)),
  play: () => (timer ? pause() : play()),
  step: (event) => jump(at + (event.shiftKey ? 10 : 1)),
  solution: () => jump(Math.max(at, nextSolution())),
  last: () => jump(last),
};
const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "step", s: "solution", S: "solution", End: "last" };

for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target === $("speed")) return;
  event.preventDefault();
  actions[keys[event.key]](event);
});
// Some browsers click the focused button when space is released.
addEventListener("keyup", (event) => event.key === " " && event.target !== $("speed") && event.preventDefault());
$("slider").max = steps.length;
$("slider").addEventListener("input", () => jump($("slider").value - 1));
$("speed").addEventListener("change", () => {
  $("speed").blur();
  if (timer) play();
});
$("tree").addEventListener("click", (event) => jump(tree.stepAt(event.offsetX, event.offsetY) ?? at));
addEventListener("resize", () => go(at));

showHeading();
setUpBoard();
prepareSteps();
$("domains").append(...rows.map((row) => row.element));
if (unlisted) $("domains").append(element("p", `and ${counted(unlisted, "more variable")}`));
go(0);
