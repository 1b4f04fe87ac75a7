// Turns the mouse, touch and keys into edits. It scores no row and updates no weight.
const frame = byId("frame"), handles = byId("handles");
const tools = byId("tools").elements, settings = byId("settings").elements;
const fields = (name) => [...document.getElementsByName(name)];
const MAGNET = 6; // within this distance, a point goes back to exactly where it was
let chosen = null; // the row that was touched last
let isPrefilled = false; // whether the typed coordinates began as those of that row
let press = null; // the pointer that is down in the picture

// Geometry, in the units of the SVG

function placeOf(x) {
  const [[left, right], [bottom, top]] = replay.axes;
  return [((x[0] - left) / (right - left)) * WIDTH, ((top - (x[1] ?? 0)) / (top - bottom)) * HEIGHT];
}

function pointerPlace(event) {
  const box = frame.getBoundingClientRect();
  return [((event.clientX - box.left) / box.width) * WIDTH, ((event.clientY - box.top) / box.height) * HEIGHT];
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const least = (items, size) => items.reduce((best, item) => (size(item) < size(best) ? item : best));

function snapped(place, formerPlaces = []) {
  const former = formerPlaces.find((x) => distance(placeOf(x), place) < MAGNET);
  return former ?? replay.grid.map((lines, j) => least(lines, (text) => Math.abs(placeOf([text, text])[j] - place[j])));
}

// Edits

const isMistake = (row) => atob(replay.frames[current].marks).charCodeAt(row) >= WRONG;
const withPoint = (row, changes) => ({ points: state.points.map((point, i) => (i === row ? { ...point, ...changes } : point)) });
const homeOf = (point) => point.home ?? point.x; // where the file or the user first put it
const move = (row, x, options) => newRun(withPoint(row, { x, home: homeOf(state.points[row]) }), options);

function add(x) {
  [chosen, isPrefilled] = [state.points.length, false];
  return newRun({ points: [...state.points, { x, y: Number(tools.sign.value) }] });
}

const actions = {
  correct(row) {
    if (!isMistake(row)) return say(editor.messages.right.replace("{row}", row + 1));
    const picks = [...replay.frames.slice(1, current + 1).map((frame) => frame.row), row];
    change({ picks: picks.map((row) => row + 1), cap: editor.quickCap }, { step: picks.length });
  },
  flip: (row) => newRun(withPoint(row, { y: -state.points[row].y })),
  remove(row) {
    chosen = null;
    newRun({ points: state.points.filter((_, i) => i !== row) });
  },
};
const act = (name, row) => whenSettled(() => row < state.points.length && actions[name](row));

// Showing

function choose(row) {
  [chosen, isPrefilled] = [row, true];
  drawHandles();
  fields("x").forEach((field, j) => (field.value = state.points[row]?.x[j] ?? ""));
}

// Each point has a real button over it, for the keyboard and for screen readers.
function drawHandles() {
  const hadFocus = handles.contains(document.activeElement), count = replay.points.length;
  while (handles.children.length > count) handles.lastChild.remove();
  while (handles.children.length < count) handles.append(document.createElement("button"));
  replay.points.forEach((place, row) => {
    const handle = handles.children[row];
    handle.dataset.row = row;
    handle.className = row === chosen ? "chosen" : "";
    handle.style.cssText = `left:${(100 * place[0]) / WIDTH}%;top:${(100 * place[1]) / HEIGHT}%`;
    handle.title = replay.labels[row];
    handle.setAttribute("aria-label", replay.labels[row] + (isMistake(row) ? editor.messages.misclassified : ""));
  });
  if (hadFocus && !handles.contains(document.activeElement)) (handles.lastChild ?? byId("undo")).focus();
  byId("more").hidden = !replay.nextCap || current < last;
}

function drawStatus() {
  byId("verdict").dataset.verdict = replay.verdict;
  byId("undo").setAttribute("aria-disabled", !undoStack.length);
}

function drawSettings() {
  for (const name of ["eta", "form", "order"]) settings[name].value = state[name];
  fields("init").forEach((field, j) => (field.value = state.init[j]));
  for (const field of settings) field.removeAttribute("aria-invalid");
}

// The mouse and touch

// Buttons overlap where points are close, so take the nearest. At one place, take the likeliest.
function nearestRow(place, preferred) {
  return least([...replay.points.keys()], (row) => distance(replay.points[row], place) - (preferred(row) ? 0.5 : 0));
}

frame.onpointerdown = (event) => {
  if (press || event.button !== 0) return;
  const place = pointerPlace(event), isOnPoint = handles.contains(event.target);
  const row = isOnPoint ? nearestRow(place, (row) => row === chosen) : null;
  const point = state.points[row];
  if (isOnPoint && !point) return; // it has just been deleted
  press = { id: event.pointerId, place, row, point, isMoving: false, hasEdited: false };
  frame.setPointerCapture(event.pointerId);
  if (isOnPoint) choose(row);
};

frame.onpointermove = (event) => {
  if (press?.id !== event.pointerId) return;
  const place = pointerPlace(event), pixels = (distance(place, press.place) * frame.clientWidth) / WIDTH;
  press.isMoving ||= pixels > (event.pointerType === "mouse" ? 4 : 10);
  if (!press.isMoving || !state.points[press.row]) return;
  const target = placeOf(press.point.x).map((value, j) => value + (j < replay.grid.length ? place[j] - press.place[j] : 0));
  const x = snapped(target, [homeOf(press.point), press.point.x]);
  if (`${x}` === `${state.points[press.row].x}`) return;
  // A whole drag is one step to undo, and the axes hold still until it ends.
  const points = withPoint(press.row, { x, home: homeOf(press.point) });
  newRun({ ...points, isDragging: true }, { canUndo: !press.hasEdited });
  press.hasEdited = true;
};

frame.onpointerup = frame.onpointercancel = (event) => {
  if (press?.id !== event.pointerId) return;
  const { place, row, isMoving, hasEdited } = press, action = tools.action.value;
  press = null;
  if (hasEdited) change({ isDragging: false }, { canUndo: false }).then(() => chosen === row && choose(row));
  if (event.type === "pointercancel" || (row === null && isMoving) || hasEdited) return;
  if (row === null) return add(snapped(place));
  handles.children[row]?.focus({ preventScroll: true, focusVisible: false });
  if (isMoving) return;
  if (action === "correct") whenSettled(() => replay.points.length && actions.correct(nearestRow(place, isMistake)));
  else act(action, row);
};

// The keyboard

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] };

function nudge(row, axis, direction) {
  const point = state.points[row];
  if (!point || axis >= point.x.length) return;
  const ahead = (text) => (text - point.x[axis]) * direction;
  const stops = [homeOf(point)[axis], ...replay.grid[axis]].filter((text) => ahead(text) > 0);
  if (stops.length) move(row, point.x.map((text, j) => (j === axis ? least(stops, ahead) : text)));
}

handles.addEventListener("focusin", (event) => press || choose(Number(event.target.dataset.row)));
handles.onclick = (event) => {
  if (event.detail === 0) act(tools.action.value, Number(event.target.dataset.row)); // not by a pointer
};
handles.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const row = Number(event.target.dataset.row);
  // After a click on a point, the arrows still step through the updates.
  if (event.key in ARROWS && isTabbing) nudge(row, ...ARROWS[event.key]);
  else if (event.key === "Delete" || event.key === "Backspace") act("remove", row);
  else if (event.code === "KeyC") act("flip", row); // by code, since a Chinese input method hides the key
  else return;
  event.preventDefault();
};
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") say("");
  if (!(event.ctrlKey || event.metaKey) || event.key !== "z" || isTyping(event)) return;
  event.preventDefault();
  byId("undo").click();
});

// The forms

// A Chinese input method types full-width digits and signs.
const typed = (field) => field.value.normalize("NFKC").replaceAll("。", ".").replaceAll("−", "-").trim();

byId("settings").onchange = ({ target: field }) => {
  const value = typed(field), place = fields("init").indexOf(field);
  if (!field.name) return;
  whenSettled(async () => {
    const changes = { [field.name]: place < 0 ? value : state.init.map((text, j) => (j === place ? value : text)) };
    const isAccepted = await (field.name === "form" ? change : newRun)(changes);
    // What was typed stays there, to be corrected.
    if (field.type === "text") field.setAttribute("aria-invalid", !isAccepted);
    else field.value = state[field.name];
  });
};
for (const form of document.forms) form.onsubmit = (event) => event.preventDefault();
byId("typed").addEventListener("submit", ({ submitter }) => {
  const x = fields("x").map(typed);
  whenSettled(() => {
    if (submitter?.id !== "move") add(x);
    else if (state.points[chosen]) newRun(withPoint(chosen, { x, home: x }));
    else say(editor.messages.choose);
  });
});
byId("typed").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing || event.target.name !== "x") return;
  event.preventDefault();
  byId(isPrefilled && state.points[chosen] ? "move" : "add").click();
};

async function goOn(wasPlaying) {
  if (sending || !replay.nextCap) return;
  const isAccepted = await change({ cap: replay.nextCap }, { step: last + 1, canUndo: false });
  if (isAccepted && wasPlaying && current < last) play();
}

byId("undo").onclick = () => undo().then(drawSettings).then(() => isPrefilled && choose(chosen));
byId("fit").onclick = () => change({ axes: null });
byId("more").onclick = () => goOn(false).then(() => jump(last));
byId("close").onclick = () => say("");
byId("save-points").onclick = () => whenSettled(() => save(editor.pointsFile));
byId("save-steps").onclick = () => whenSettled(() => save(byId("format").value));
document.addEventListener("beyond", (event) => goOn(event.detail.wasPlaying));
document.addEventListener("shown", drawHandles);
document.addEventListener("answered", drawStatus);

frame.append(handles);
byId("story").append(byId("more"));
document.querySelector("figcaption").append(...byId("keys-of-proof").children);
document.querySelector("figure").append(byId("hint"));
drawHandles();
drawStatus();
drawSettings();
document.body.setAttribute("aria-busy", "false");
restore().then(drawSettings);
