// Zooms, searches and scrolls the drawing of svg.c, whose frames are in depth-first order.
"use strict";

const byId = (id) => document.getElementById(id);
const page = document.documentElement, drawing = byId("frames"), searchBox = byId("search");
const { row: ROW, above: ABOVE, below: BELOW, labelled: LABELLED } = JSON.parse(drawing.dataset.layout);

const frames = readFrames(), frameOf = new Map(frames.map((frame) => [frame.node, frame]));
const root = frames[0];
let focus = root, selected = null, height = page.height.baseVal.value;

function readFrames() {
  const all = [], path = [];
  for (const node of drawing.children) {
    const [x, y, width] = ["x", "y", "width"].map((name) => parseFloat(node.getAttribute(name)));
    while (path.length && path.at(-1).y <= y) path.pop();
    const name = node.querySelector("text").textContent.toLowerCase();
    const frame = { node, x, y, width, name, depth: path.length, caller: path.at(-1), callees: [] };
    frame.caller?.callees.push(frame);
    path.push(frame);
    all.push(frame);
  }
  return all;
}

/** Returns the frame and all that it calls. */
function subtree(frame) {
  const first = frames.indexOf(frame);
  let end = first + 1;
  while (frames[end]?.depth > frame.depth) end++;
  return frames.slice(first, end);
}

/* Zooming. */

function place(frame, x, width) {
  frame.node.classList.remove("hidden");
  frame.node.classList.toggle("narrow", width < LABELLED);
  frame.node.classList.toggle("caller", frame.depth < focus.depth);
  frame.node.setAttribute("x", `${x}%`);
  frame.node.setAttribute("width", `${width}%`);
}

const bottomOf = (frame) => height - BELOW - frame.depth * ROW;

/** The page is only as tall as the frames that are shown, so it cannot be scrolled to a blank part. */
function fit() {
  const rows = subtree(focus).reduce((most, frame) => Math.max(most, frame.depth + 1), 0);
  height = Math.max(innerHeight, ABOVE + rows * ROW + BELOW);
  page.setAttribute("height", height);
  byId("ground").setAttribute("transform", `translate(0 ${bottomOf(root) - ROW - root.y})`);
  const callersInView = 3;
  scrollTo(0, bottomOf(focus) + callersInView * ROW + BELOW - innerHeight);
  keepBarsInView();
}

function zoom(frame) {
  focus = frame;
  for (const other of frames) other.node.classList.add("hidden");
  for (const inner of subtree(focus))
    place(inner, (100 * (inner.x - focus.x)) / focus.width, (100 * inner.width) / focus.width);
  for (let outer = focus.caller; outer; outer = outer.caller) place(outer, 0, 100);
  byId("reset").classList.toggle("hidden", focus === root);
  fit();
  search();
}

function keepBarsInView() {
  byId("heading").setAttribute("transform", `translate(0 ${scrollY})`);
  byId("footing").setAttribute("transform", `translate(0 ${scrollY + innerHeight - BELOW - byId("footing").dataset.y})`);
}

/* Searching. */

/** The width of the matches within a frame, where one that lies in another counts once. */
function matchedWidth(within) {
  let width = 0, matchDepth = Infinity;
  for (const frame of subtree(within)) {
    if (frame.depth > matchDepth) continue;
    matchDepth = frame.isFound ? frame.depth : Infinity;
    width += frame.isFound ? frame.width : 0;
  }
  return width;
}

function search() {
  const text = searchBox.value.toLowerCase();
  for (const frame of frames) {
    frame.isFound = text !== "" && frame !== root && frame.name.includes(text);
    frame.node.classList.toggle("found", frame.isFound);
  }
  const shareOf = (frame) => `${((100 * matchedWidth(frame)) / frame.width).toFixed(2)}%`;
  const ofView = focus === root ? "" : `${shareOf(focus)} of this view, `;
  const answer = frames.some((frame) => frame.isFound) ? `Matches: ${ofView}${shareOf(root)} of all` : "No match";
  byId("share").textContent = text && answer;
}

/** Selects the next match, or the previous one, from the widest to the narrowest. */
function stepThroughMatches(step) {
  const matches = frames.filter((frame) => frame.isFound).sort((a, b) => b.width - a.width);
  const at = matches.indexOf(selected);
  const match = matches.at(at < 0 && step < 0 ? -1 : (at + step) % matches.length);
  if (match?.node.classList.contains("hidden")) zoom(root);
  select(match);
}

/* Selecting. */

function describe(frame) {
  byId("details").textContent = frame?.node.querySelector("title").textContent ?? "";
}

function mark(frame) {
  selected?.node.classList.remove("selected");
  selected = frame;
  selected?.node.classList.add("selected");
  describe(frame);
}

function select(frame) {
  if (!frame) return;
  mark(frame);
  const bottom = bottomOf(frame);
  scrollTo(0, Math.min(bottom - ROW - ABOVE, Math.max(scrollY, bottom + BELOW - innerHeight)));
}

const shownCallees = (frame) => frame?.callees.filter(({ node }) => !node.classList.contains("hidden")) ?? [];

function sibling(frame, step) {
  const siblings = shownCallees(frame.caller);
  return siblings[siblings.indexOf(frame) + step];
}

function reset() {
  searchBox.value = "";
  mark(null);
  zoom(root);
}

const keys = {
  "/": () => { searchBox.focus(); searchBox.select(); },
  n: () => stepThroughMatches(1),
  N: () => stepThroughMatches(-1),
  ArrowUp: (frame) => select(shownCallees(frame).sort((a, b) => b.width - a.width)[0]),
  ArrowDown: (frame) => select(frame.caller),
  ArrowLeft: (frame) => select(sibling(frame, -1)),
  ArrowRight: (frame) => select(sibling(frame, 1)),
  Enter: (frame) => zoom(frame),
  Backspace: () => zoom(focus.caller ?? root),
  Escape: reset,
};

const keysInSearchBox = {
  Enter: () => { searchBox.blur(); stepThroughMatches(1); },
  Escape: () => { searchBox.blur(); searchBox.value = ""; search(); },
};

function pressKey(event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const action = hasModifier ? event.key === "f" && keys["/"] : (event.target === searchBox ? keysInSearchBox : keys)[event.key];
  if (!action) return;
  event.preventDefault();
  action(selected && !selected.node.classList.contains("hidden") ? selected : focus);
}

if (root) {
  drawing.onclick = (event) => {
    const frame = frameOf.get(event.target.parentNode);
    if (!frame) return;
    mark(null);
    zoom(frame);
  };
  drawing.onmouseover = (event) => describe(frameOf.get(event.target.parentNode));
  drawing.onmouseleave = () => describe(selected);
  byId("reset").onclick = () => zoom(root);
  searchBox.oninput = search;
  addEventListener("keydown", pressKey);
  addEventListener("scroll", keepBarsInView);
  addEventListener("resize", fit);
  addEventListener("load", fit);
}
