// Steps through the frames that replay.py computed. An editor calls `load`, and hears "shown" and "beyond".
let replay = null;
let current = 0, last = 0;
let playing = null; // when and where play began
let isPrinting = false;
let isTabbing = false; // whether the focus came by keyboard
let isSpeedChosen = false;

function load(shown, step, isDragging = false) {
  pause();
  for (const id in shown.html) if (shown.html[id] !== replay?.html[id]) byId(id).innerHTML = shown.html[id];
  replay = shown;
  last = replay.frames.length - 1;
  document.title = byId("title").textContent;
  byId("slider").max = last;
  if (!isSpeedChosen) byId("speed").value = last <= 30 ? 1 : last <= 150 ? 4 : last <= 600 ? 15 : 60;
  const most = replay.frames.reduce((most, frame) => Math.max(most, frame.mistakes), 1);
  const curve = replay.frames.map((frame, k) => `${k},${most - frame.mistakes}`).join(" ");
  byId("curve").setAttribute("viewBox", `0 0 ${last || 1} ${most}`);
  byId("curve").firstChild.setAttribute("points", `0,${most} ${curve} ${last},${most}`);
  layOut(step, isDragging);
}

function layOut(step = current, isDragging = false) {
  drawAxes(replay);
  resetTables(replay, isDragging);
  byId("working").style.minHeight = "";
  show(step);
}

function show(step) {
  current = Math.max(0, Math.min(last, step));
  byId("working").innerHTML = replay.frames[current].working;
  byId("answer").hidden = current < replay.updates;
  // The table's last row, "none", is no update.
  const count = `${Math.min(current, replay.updates)} / ${replay.updates}${current > replay.updates ? " ✓" : ""}`;
  byId("count").textContent = count;
  byId("slider").value = current;
  byId("slider").setAttribute("aria-valuetext", count);
  drawTables(replay, current, isPrinting);
  drawPicture(replay, current);
  const working = byId("working"); // It does not shrink, so what follows stays put until the end.
  working.style.minHeight = current < replay.updates ? `${working.offsetHeight}px` : "";
  document.dispatchEvent(new Event("shown"));
}

function pause() {
  if (playing) cancelAnimationFrame(playing.request);
  playing = null;
  byId("play").textContent = byId("play").dataset.play;
  byId("story").setAttribute("aria-live", "polite");
}

function play() {
  pause();
  byId("story").setAttribute("aria-live", "off");
  show(current === last ? 0 : current + 1);
  playing = { time: performance.now(), step: current };
  byId("play").textContent = byId("play").dataset.pause;
  advance();
}

function advance() {
  const due = playing.step + Math.floor(((performance.now() - playing.time) / 1000) * byId("speed").value);
  if (due !== current) show(due);
  if (current < last) playing.request = requestAnimationFrame(advance);
  else jump(last + 1);
}

function jump(step) {
  const wasPlaying = playing !== null;
  pause();
  show(step);
  if (step > last) document.dispatchEvent(new CustomEvent("beyond", { detail: { wasPlaying } }));
}

const toggle = () => (playing ? pause() : play());
const isTyping = (event) => event.target.matches("input[type=text]");
// Space presses a control that was reached with Tab. After a click it plays, as the page says.
const playsOnSpace = (event) =>
  event.key === " " && !isTyping(event) && !(isTabbing && event.target.matches("button, select, summary, input:not(#slider)"));

byId("play").onclick = toggle;
byId("back").onclick = () => jump(current - 1);
byId("next").onclick = () => jump(current + 1);
byId("slider").oninput = (event) => jump(Number(event.target.value));
byId("speed").onchange = () => {
  isSpeedChosen = true;
  if (playing) play();
};
byId("tables").onclick = (event) => {
  const row = event.target.closest("[data-step]");
  if (row) jump(Number(row.dataset.step));
};
document.onpointerdown = () => {
  isTabbing = false;
};
document.onkeydown = (event) => {
  if (event.key === "Tab") isTabbing = true;
  if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented || isTyping(event)) return;
  const step = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
  if (playsOnSpace(event)) toggle();
  else if (step !== undefined && !(isTabbing && event.target.matches("select, [type=radio]"))) jump(step);
  else return;
  event.preventDefault();
};
document.onkeyup = (event) => {
  if (playsOnSpace(event)) event.preventDefault(); // Firefox presses a button when the key comes up
};

function setPrinting(value) {
  isPrinting = value;
  layOut();
}
onbeforeprint = () => setPrinting(true);
onafterprint = () => setPrinting(false);
matchMedia("print").onchange = (event) => setPrinting(event.matches); // now the paper's width is known
onresize = () => layOut();
load(JSON.parse(byId("replay").textContent), 0);
