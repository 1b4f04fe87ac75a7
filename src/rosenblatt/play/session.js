// Keeps the points and the settings, and has Python trace them. A state is replaced, never changed.
const editor = JSON.parse(byId("editor").textContent);
const MAX_UNDO = 500, MAX_KEPT_UNDO = 40; // The storage holds about 5 MB.
const STORAGE_KEY = `rosenblatt${location.search}`;
let state = { ...editor.state, axes: replay.axes }; // with the newest edit
let accepted = state; // what the page shows
let undoStack = []; // earlier states, each with its step
let acceptedUndoStack = undoStack;
let wantedStep = null; // where the newest edit leads, or null to stay
let sending = null; // a promise, while the page is behind the newest edit
let isStopped = false;

const say = (text) => (byId("message").textContent = text);

async function post(body, query = "") {
  let response, content;
  try {
    response = await fetch(location.search + query, { method: "POST", body: JSON.stringify(body) });
    content = await (response.ok && query ? response.blob() : response.text());
  } catch {
    response = null;
  }
  // A new server on this port has a new token, so it refuses this page.
  isStopped = !response || response.status === 403;
  if (isStopped) throw new Error(editor.messages.stopped);
  if (!response.ok) throw new Error(content);
  return content;
}

// Returns a promise of whether the edit was accepted.
function change(changes, { step = null, canUndo = true } = {}) {
  if (canUndo) undoStack = [...undoStack.slice(-MAX_UNDO), { state, step: current }];
  state = { ...state, ...changes };
  wantedStep = step;
  pause();
  document.body.setAttribute("aria-busy", "true");
  return (sending ??= send());
}

// One request is in flight at a time. Of the edits made meanwhile, only the newest is sent.
async function send() {
  let isAccepted = true;
  for (let sent = null; sent !== state; ) {
    sent = state;
    const step = wantedStep, stack = undoStack;
    try {
      const shown = JSON.parse(await post(sent));
      [accepted, acceptedUndoStack, isAccepted] = [{ ...sent, axes: shown.axes }, stack, true];
      if (state === sent) state = sent = accepted;
      say("");
      // Someone who is looking at the end of the run goes on seeing its end.
      load(shown, step ?? (current > 0 && current === last ? Infinity : current), sent.isDragging);
    } catch (error) {
      isAccepted = false;
      say(error.message);
      if (state === sent) [state, sent, undoStack] = [accepted, accepted, acceptedUndoStack];
    }
    document.dispatchEvent(new Event("answered"));
  }
  sending = null;
  document.body.setAttribute("aria-busy", "false");
  return isAccepted;
}

// Runs an action that depends on what the page shows, once the page has caught up.
async function whenSettled(action) {
  while (sending) await sending;
  return action();
}

// New points or a new start make a new run, in which the old picks may be no mistakes.
const newRun = (changes, options) => change({ ...changes, picks: [], cap: editor.quickCap }, options);

function undo() {
  if (!undoStack.length) return Promise.resolve(false);
  const earlier = undoStack.at(-1);
  undoStack = undoStack.slice(0, -1);
  return change(earlier.state, { step: earlier.step, canUndo: false });
}

async function save(name) {
  let file;
  try {
    file = await post(accepted, `&save=${name}`);
    const isOneClass = name === editor.pointsFile && new Set(replay.y).size < 2;
    say(isOneClass ? editor.messages.oneClass : "");
  } catch (error) {
    if (!isStopped || name !== editor.pointsFile) return say(error.message);
    const header = [...replay.grid.map((_, j) => `x${j + 1}`), "y"];
    file = new Blob([header, ...accepted.points.map(({ x, y }) => [...x, y])].map((row) => `${row}\n`));
  }
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Reloading the page loses nothing.
addEventListener("pagehide", () => {
  const kept = { state: accepted, step: current, undoStack: acceptedUndoStack.slice(-MAX_KEPT_UNDO) };
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
});
function restore() {
  const kept = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  if (!kept) return Promise.resolve(true);
  undoStack = kept.undoStack;
  return change(kept.state, { step: kept.step, canUndo: false });
}
