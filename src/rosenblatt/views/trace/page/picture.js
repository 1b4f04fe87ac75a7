// Draws a frame that drawing.py computed. It scores no row and updates no weight.
"use strict";
const byId = (id) => document.getElementById(id);
const WIDTH = 400, HEIGHT = 300, WRONG = 128, LEVELS = 63; // as in drawing.py
const MAX_NAMES = 20;
const className = (sign) => (sign > 0 ? "positive" : "negative");
const markerRadius = (count) => Math.max(1.5, Math.min(6, 17 / count ** 0.45));

// For each row, whether a point of the other class would hide it.
function sharedPlaces({ points, y, level }) {
  if (level) return [];
  const size = markerRadius(points.length) / 2;
  const cell = (row, sign, i = 0, j = 0) =>
    `${sign} ${Math.floor(points[row][0] / size) + i} ${Math.floor(points[row][1] / size) + j}`;
  const taken = new Set(y.map((sign, row) => cell(row, sign)));
  const near = [-1, 0, 1];
  return y.map((sign, row) => near.some((i) => near.some((j) => taken.has(cell(row, -sign, i, j)))));
}

// Where the classes share a place, each gets half of its marker.
function marker([x, top], sign, r, isHalf) {
  if (isHalf) {
    r *= 1.25;
    return sign > 0
      ? `M${x - 1} ${top - r}a${r} ${r} 0 0 0 0 ${2 * r}z`
      : `M${x + 1} ${top - r}h${r}v${2 * r}h${-r}z`;
  }
  return sign > 0
    ? `M${x - r} ${top}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`
    : `M${x - r} ${top - r}h${2 * r}v${2 * r}h${-2 * r}z`;
}

function drawAxes(replay) {
  replay.shared ??= sharedPlaces(replay);
  byId("both-key").hidden = !replay.shared.includes(true);
  byId("before-key").hidden = replay.level > 0;
  byId("alpha-key").hidden = replay.form !== "dual";
  const pixels = (markerRadius(replay.points.length) * byId("frame").clientWidth) / WIDTH;
  byId("frame").style.setProperty("--outline", Math.min(2.5, 0.5 * pixels)); // a small marker stays hollow
  // Show every tick, or every second one, and so on, until they do not touch.
  const ticks = [...byId("x-ticks").children];
  for (const tick of ticks) tick.hidden = false;
  const boxes = ticks.map((tick) => tick.getBoundingClientRect());
  const plot = byId("plot").getBoundingClientRect();
  const touch = (n) => boxes.some((box, i) => i + n < boxes.length && box.right + 8 > boxes[i + n].left);
  let stride = 1;
  while (touch(stride)) stride++;
  const anchor = Math.max(0, ticks.findIndex((tick) => tick.textContent === "0"));
  ticks.forEach((tick, i) => {
    tick.hidden = (i - anchor) % stride !== 0 || boxes[i].right > plot.right + 6 || boxes[i].left < plot.left;
  });
}

function drawPicture(replay, step) {
  const { frames, points, y, level, shared } = replay;
  const frame = frames[step], marks = atob(frame.marks), r = markerRadius(points.length);
  const places = points.map(([x, base], row) => [x, base - ((marks.charCodeAt(row) % WRONG) - LEVELS) * level]);
  const paths = { "positive-right": "", "positive-wrong": "", "negative-right": "", "negative-wrong": "", corrected: "" };
  places.forEach((place, row) => {
    const verdict = marks.charCodeAt(row) >= WRONG ? "wrong" : "right";
    const path = marker(place, y[row], r, shared[row]);
    paths[`${className(y[row])}-${verdict}`] += path;
    if (row !== frame.row) return;
    // It is drawn again on top, so that no other point is taken for it.
    paths.corrected = path;
    byId("corrected").setAttribute("class", `${className(y[row])} ${verdict}`);
    byId("ring").setAttribute("transform", `translate(${place})`);
  });
  for (const id in paths) byId(id).setAttribute("d", paths[id]);
  for (const id of ["line", "positive", "negative"]) byId(id).setAttribute("points", frame[id]);
  const isUpdate = frame.row !== null, ring = r * 1.45 + 3;
  byId("before").setAttribute("points", isUpdate && !level ? frames[step - 1].line : "");
  byId("ring").setAttribute("r", isUpdate ? ring : 0);
  byId("note").textContent = frame.note ?? "";

  const alphas = new Map(); // each corrected row's text, and its share of the largest
  for (let k = 1; k <= step; k++) if (frames[k].alpha) alphas.set(frames[k].row, frames[k].alpha);
  byId("halos").innerHTML = [...alphas]
    .map(([row, [, share]]) => {
      const size = r * Math.sqrt(1 + 15 * share);
      return `<circle class="${className(y[row])} halo" transform="translate(${places[row]})" r="${size}"/>`;
    })
    .join("");
  drawNames(places, alphas, frame.row, r * 1.25, ring);
}

// Each name takes the first free spot around its point. A name with no free spot is left out.
function drawNames(places, alphas, corrected, radius, ring) {
  const isFew = places.length <= MAX_NAMES;
  const heaviest = [...alphas.keys()].sort((a, b) => alphas.get(b)[1] - alphas.get(a)[1]);
  const rows = [...new Set([corrected, ...(isFew ? places.keys() : heaviest.slice(0, 8))])].filter((row) => row !== null);
  const name = (row) =>
    alphas.has(row) && alphas.get(row)[0].length <= 12
      ? `α<sub>${row + 1}</sub> = ${alphas.get(row)[0]}`
      : `x<sub>${row + 1}</sub>`;
  byId("names").innerHTML = rows.map((row) => `<span data-row="${row}">${name(row)}</span>`).join("");
  const scale = WIDTH / byId("frame").clientWidth, spans = [...byId("names").children];
  const sizes = spans.map((span) => [((span.offsetWidth + 2) * scale) / 2, ((span.offsetHeight + 2) * scale) / 2]);
  // A box is its middle, half its width and half its height.
  const overlap = (a, b) => Math.abs(a[0] - b[0]) < a[2] + b[2] && Math.abs(a[1] - b[1]) < a[3] + b[3];
  const isInside = ([x, top, w, h]) => x >= w && x + w <= WIDTH && top >= h && top + h <= HEIGHT;
  const markers = places.map((place, row) => (row === corrected ? [...place, ring, ring] : [...place, radius, radius]));
  const names = [], sides = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, 1], [-1, -1], [1, 1]];
  rows.forEach((row, i) => {
    const [x, top] = places[row], [w, h] = sizes[i];
    const gaps = row === corrected ? [ring] : [radius, ring];
    const spots = gaps
      .flatMap((gap) => sides.map(([u, v]) => [x + u * (w + gap + 0.5), top + v * (h + gap + 0.5), w, h]))
      .filter((spot) => isInside(spot) && !names.some((other) => overlap(spot, other)));
    const free = spots.find((spot) => !markers.some((other) => overlap(spot, other)));
    const spot = free ?? (row === corrected ? spots[0] : null);
    if (!spot) return spans[i].remove();
    names.push(spot);
    spans[i].style.cssText = `left:${(100 * spot[0]) / WIDTH}%;top:${(100 * spot[1]) / HEIGHT}%;translate:-50% -50%`;
  });
}
