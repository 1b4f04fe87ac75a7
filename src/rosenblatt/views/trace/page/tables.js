// Shows the tables. Only one page of rows is there at a time, so a long trace is as quick as a short one.
const FORMS = ["primal", "dual"], LAYOUTS = ["pair", "single", "stacked"], PAGE_ROWS = 30;
let shownRows = null; // the first step in the tables, and the step after their last
let layout = 0;

function resetTables(replay, isDragging) {
  for (const form of FORMS) {
    const section = byId(`${form}-table`);
    section.className = form === replay.form ? "" : "other";
    section.hidden = !replay.points.length;
    section.querySelector(".loop-key").hidden = replay.loopStart === null;
    [...byId(`${form}-headings`).children].forEach((heading, i) => {
      section.style.setProperty(`--heading-${i + 1}`, JSON.stringify(`${heading.textContent} = `));
    });
  }
  shownRows = null;
  if (!isDragging) layout = 0; // During a drag it only narrows, which is quicker and steadier.
  drawGram(replay);
}

function drawTables(replay, step, isWhole) {
  const count = replay.frames.length;
  if (!shownRows || step < shownRows[0] || step >= shownRows[1]) {
    const first = Math.max(0, Math.min(step - PAGE_ROWS / 2, count - PAGE_ROWS));
    shownRows = isWhole ? [0, count] : [first, Math.min(count, first + PAGE_ROWS)];
    for (const form of FORMS) byId(form).innerHTML = tableRows(replay, form, ...shownRows);
    fitTables();
  }
  const rows = FORMS.map((form) => {
    byId(form).querySelector(".now")?.classList.remove("now");
    const row = byId(form).querySelector(`[data-step="${step}"]`);
    row.classList.add("now");
    return row;
  });
  rows.forEach(scrollToRow);
}

function tableRows({ frames, loopStart }, form, first, end) {
  const more = (step, text) => `<tr class="more" data-step="${step}"><td colspan="5">${text}</td></tr>`;
  const { earlier, later } = byId("tables").dataset;
  const rows = frames.slice(first, end).map((frame, i) => {
    const kind = loopStart !== null && first + i > loopStart ? "loop" : "";
    return `<tr data-step="${first + i}" class="${kind}">${frame[form]}</tr>`;
  });
  return (first ? more(first - 1, `↑ ${earlier}`) : "") + rows.join("") + (end < frames.length ? more(end, `↓ ${later}`) : "");
}

function fitTables() {
  const sections = FORMS.map((form) => byId(`${form}-table`));
  const isCut = (box) => box.scrollWidth > box.clientWidth;
  for (; ; layout++) {
    byId("tables").className = LAYOUTS[layout];
    const fits =
      layout === 0
        ? sections[0].offsetTop === sections[1].offsetTop
        : !sections.some((section) => isCut(section.querySelector(".scroll")));
    if (fits || layout === LAYOUTS.length - 1) return;
  }
}

// This moves the table's own box, where scrollIntoView would move the page too.
function scrollToRow(row) {
  const box = row.closest(".scroll"), head = box.querySelector("thead").offsetHeight;
  const top = row.offsetTop - head, spare = Math.max(0, box.clientHeight - head - row.offsetHeight);
  const margin = Math.min(2 * row.offsetHeight, spare / 2);
  box.scrollTop = Math.min(top - margin, Math.max(box.scrollTop, top - spare + margin));
}

// A matrix that is too wide is split into groups of columns.
function drawGram(replay) {
  const box = byId("gram");
  box.innerHTML = replay.html.gram;
  const whole = box.querySelector("table"), count = whole ? whole.rows[0].cells.length - 1 : 0;
  const likely = Math.max(1, Math.floor((count * box.clientWidth) / box.scrollWidth));
  for (let size = Math.min(likely, count - 1); size > 0 && box.scrollWidth > box.clientWidth; size--) {
    box.replaceChildren(box.firstChild);
    for (let first = 1; first <= count; first += size) {
      const part = box.appendChild(whole.cloneNode(true));
      part.className = size === 1 ? "tight" : "";
      for (const row of part.rows) {
        row.replaceChildren(row.cells[0], ...[...row.cells].slice(first, first + size));
      }
    }
  }
}
