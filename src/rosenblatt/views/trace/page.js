// Shows the frames that page.py computed. It scores no row and updates no weight.
"use strict";
const byId = (id) => document.getElementById(id);
const { frames, points, y, plane } = JSON.parse(byId("replay").textContent);
const WRONG = 128, LEVELS = 63, NAMED_POINTS = 12;
const last = frames.length - 1;
const level = Number(byId("frame").dataset.level);
const radius = Math.max(1.8, Math.min(7, 34 / points.length ** 0.4));
let current = 0;
let tableRows = 0;
let playing = null; // when and where play began

function marker(x, top, sign) {
  const r = radius, d = 2 * r;
  return sign > 0
    ? `M${x - r} ${top}a${r} ${r} 0 1 0 ${d} 0a${r} ${r} 0 1 0 ${-d} 0`
    : `M${x - r} ${top - r}h${d}v${d}h${-d}z`;
}

function drawPlot(frame) {
  const marks = atob(frame.marks);
  const paths = { "positive-right": "", "positive-wrong": "", "negative-right": "", "negative-wrong": "" };
  let names = "";
  points.forEach(([x, base], row) => {
    const mark = marks.charCodeAt(row);
    const top = base - ((mark % WRONG) - LEVELS) * level;
    paths[`${y[row] > 0 ? "positive" : "negative"}-${mark >= WRONG ? "wrong" : "right"}`] += marker(x, top, y[row]);
    if (row === frame.row) byId("ring").setAttribute("transform", `translate(${x} ${top})`);
    if (row === frame.row || points.length <= NAMED_POINTS) {
      names += `<text x="${x}" y="${top + (top < 45 ? 32 : -22)}">x<tspan dy="4" font-size="75%">${row + 1}</tspan></text>`;
    }
  });
  for (const id in paths) byId(id).setAttribute("d", paths[id]);
  for (const id of ["line", "positive", "negative"]) byId(id).setAttribute("points", frame[id]);
  const updated = frame.row !== null;
  byId("before").setAttribute("points", updated && plane ? frames[current - 1].line : "");
  byId("ring").style.display = updated ? "" : "none";
  byId("names").innerHTML = names;
}

// Only the rows near the current one are in the page, so a long trace costs no more than a short one.
function drawTables() {
  const first = Math.max(0, Math.min(current - (tableRows >> 1), frames.length - tableRows));
  for (const form of ["primal", "dual"]) {
    byId(form).innerHTML = frames
      .slice(first, first + tableRows)
      .map((frame, i) => `<tr data-step="${first + i}" class="${first + i === current ? "now" : ""}">${frame[form]}</tr>`)
      .join("");
  }
}

// An unseen row of each column's longest cell keeps the columns still.
function fixColumns(form) {
  const longest = [];
  const size = (cell) => cell.replace(/<[^>]*>/g, "").length;
  for (const frame of frames) {
    frame[form].split("</td>", form === "primal" ? 5 : 4).forEach((cell, i) => {
      if (i >= longest.length || size(cell) > size(longest[i])) longest[i] = cell;
    });
  }
  byId(form).parentNode.createTFoot().innerHTML = `<tr class="widest" aria-hidden="true">${longest.join("")}</tr>`;
}

function show(step) {
  current = Math.max(0, Math.min(last, step));
  drawPlot(frames[current]);
  drawTables();
  byId("working").innerHTML = frames[current].working;
  byId("working").style.minHeight = `${byId("working").offsetHeight}px`; // what follows stays put
  byId("slider").value = current;
  byId("count").textContent = `${current} / ${last}`;
}

function fit() {
  const [primal, dual] = byId("tables").children;
  tableRows = primal.offsetTop === dual.offsetTop ? 9 : 5;
  byId("working").style.minHeight = "";
  show(current);
}

function pause() {
  if (playing) cancelAnimationFrame(playing.request);
  playing = null;
  byId("play").textContent = byId("play").dataset.play;
}

function play() {
  pause();
  show(current === last ? 0 : current + 1);
  playing = { time: performance.now(), step: current };
  byId("play").textContent = byId("play").dataset.pause;
  advance();
}

function advance() {
  const due = playing.step + Math.floor(((performance.now() - playing.time) / 1000) * byId("speed").value);
  if (due !== current) show(due);
  if (current === last) pause();
  else playing.request = requestAnimationFrame(advance);
}

function jump(step) {
  pause();
  show(step);
}

const toggle = () => (playing ? pause() : play());
byId("play").onclick = toggle;
byId("back").onclick = () => jump(current - 1);
byId("next").onclick = () => jump(current + 1);
byId("slider").oninput = (event) => jump(Number(event.target.value));
byId("speed").onchange = () => playing && play();
byId("tables").onclick = (event) => {
  const row = event.target.closest("[data-step]");
  if (row) jump(Number(row.dataset.step));
};
document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const step = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
  if (step !== undefined) jump(step);
  else if (event.key === " " && !event.target.closest("button, select")) toggle();
  else return;
  event.preventDefault();
};

byId("speed").value = last <= 30 ? 1 : last <= 150 ? 4 : last <= 600 ? 15 : 60;
byId("before-key").hidden = !plane;
["primal", "dual"].forEach(fixColumns);
onresize = fit;
fit();
