"use strict";
// Sorting and filtering leaderboards, opening a cell's runs, and turning shapes. Text only ever becomes text nodes.

const runs = JSON.parse(document.getElementById("runs").textContent);
const dialog = document.querySelector("dialog");

function element(name, className, ...children) {
  const made = document.createElement(name);
  made.className = className;
  made.append(...children);
  return made;
}

function filter(board) {
  const words = board.querySelector("[type=search]").value.toLowerCase().split(/\s+/);
  const kinds = [...board.querySelectorAll(":checked")].map((box) => box.value);
  for (const row of board.querySelector("tbody").rows) {
    const text = row.textContent.toLowerCase();
    const wanted = row.dataset.kinds.split(" ").every((kind) => kinds.includes(kind));
    row.hidden = !(wanted && words.every((word) => text.includes(word)));
  }
}

function sort(heading) {
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = (a, b) =>
    "key" in a.dataset ? a.dataset.key - b.dataset.key || 0 : a.textContent.localeCompare(b.textContent);
  const at = heading.cellIndex;
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => sign * compare(a.cells[at], b.cells[at])));
}

function curve([name, values]) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const point = (value, at) => `${(100 * at) / Math.max(values.length - 1, 1)},${38 - (36 * (value - low)) / (high - low || 1)}`;
  const [chart, line] = ["svg", "polyline"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  chart.setAttribute("viewBox", "0 0 100 40");
  line.setAttribute("points", values.map(point).join(" "));
  chart.append(line);
  return element("div", "", chart, element("small", "", `${name}: ${values[0]} → ${values.at(-1)}`));
}

function setting([key, value, paper]) {
  if (paper === undefined) return element("li", "", `${key} = ${value}`);
  return element("li", "departs", `${key} = ${value} `, element("span", "muted", `(paper: ${paper})`));
}

function describeRun(id, at) {
  const run = runs[id];
  const details = element("details", "", element("summary", "", `Run ${id}`));
  details.open = at === 0;
  if (!run) {
    details.append(element("p", "muted", "The store has no readable record of this run."));
    return details;
  }
  details.append(
    element("pre", "", run.command),
    element("dl", "", ...run.facts.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)])),
    element("div", "curves", ...run.curves.map(curve)),
    element("ul", "settings", ...run.settings.map(setting)),
  );
  return details;
}

document.addEventListener("input", ({ target }) => filter(target.closest(".board")));

document.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
  if (target.matches(".board thead button")) sort(target.parentElement);
  if (target.dataset.runs) {
    dialog.lastElementChild.replaceChildren(...target.dataset.runs.split(" ").map(describeRun));
    dialog.showModal();
  }
});

document.addEventListener("pointermove", ({ target, offsetX }) => {
  const frames = Number(target.dataset?.frames);
  if (!frames) return;
  const frame = Math.max(0, Math.min(frames - 1, Math.floor((frames * offsetX) / target.clientWidth)));
  target.style.objectPosition = `${(100 * frame) / (frames - 1)}% 0`;
});
