// Tabs, the theme, and the links between lines.
"use strict";

const views = [...document.querySelectorAll(".view")];
const timelines = [...document.querySelectorAll(".timeline")].map((holder) => JSON.parse(holder.dataset.chart));

// A canvas has no size while it is hidden and keeps its colours, so the visible charts are drawn anew on any change.
function drawCharts() {
  Object.values(Chart.instances).forEach((chart) => chart.destroy());
  applyTheme();
  for (const holder of document.querySelectorAll("[data-draw]")) {
    const view = holder.closest(".view");
    holder.replaceChildren();
    if (view?.hidden) continue;
    const data = holder.dataset.chart ? JSON.parse(holder.dataset.chart) : timelines[view.dataset.run];
    const canvas = holder.appendChild(document.createElement("canvas"));
    canvas.role = "img";
    canvas.ariaLabel = holder.closest("section").querySelector("h2").textContent;
    const { rem, width, ...chart } = charts[holder.dataset.draw](data);
    if (rem) holder.style.height = `${rem}rem`;
    if (width) holder.style.minWidth = `${width}rem`;
    new Chart(canvas, chart);
  }
}

function showView(index) {
  views.forEach((view, i) => (view.hidden = i !== index));
  document.querySelectorAll("nav button").forEach((button, i) => (button.ariaPressed = i === index));
  drawCharts();
}

const rowsOf = (listing) => [...listing.querySelectorAll("tr[data-line]")];

// Scrolls the listing, not the page.
function bringIntoListing(row) {
  const listing = row.closest(".listing"), frame = listing.getBoundingClientRect(), { top, bottom } = row.getBoundingClientRect();
  const heading = listing.querySelector("thead").offsetHeight;
  if (top < frame.top + heading || bottom > frame.top + listing.clientHeight) listing.scrollTop += top - frame.top - listing.clientHeight / 2;
}

// Marks a line of PTX or of source, with what corresponds to it in the other listing.
function markLine(row) {
  const isLinked = (other) => other.dataset.from === row.dataset.from && !row.dataset.from.endsWith(":0");
  for (const listing of row.closest(".view").querySelectorAll(".listing")) {
    const rows = rowsOf(listing), marked = listing.contains(row) ? [row] : rows.filter(isLinked);
    rows.forEach((each) => each.classList.toggle("marked", marked.includes(each)));
    if (marked.length) bringIntoListing(marked[0]);
  }
}

// The two listings share one screen, so both marked lines show.
function goToLine(link) {
  const { goto: line, kernel } = link.dataset;
  const rowIn = (view) => view.querySelector(`.ptx tr[data-line="${line}"]`);
  const view = link.closest(".view") ?? views.find((each) => each.dataset.kernel === kernel && rowIn(each));
  if (!view || !rowIn(view)) return;
  if (view.hidden) showView(views.indexOf(view));
  view.querySelector(".code-pair").scrollIntoView({ block: "end" });
  markLine(rowIn(view));
  rowIn(view).closest(".listing").focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1, Home: -Infinity, End: Infinity }[event.key];
  if (!step || !event.target.matches(".listing")) return;
  const rows = rowsOf(event.target), current = rows.findIndex((row) => row.classList.contains("marked"));
  markLine(rows[Math.max(0, Math.min(rows.length - 1, current + step))]);
  event.preventDefault();
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", drawCharts);

document.addEventListener("click", ({ target }) => {
  const root = document.documentElement;
  if (target.id === "theme") {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches;
    root.dataset.theme = isDark ? "light" : "dark";
    drawCharts();
  } else if (target.dataset.view) {
    showView(Number(target.dataset.view));
  } else if (target.dataset.goto) {
    goToLine(target);
  } else if (target.closest("tr[data-line]")) {
    markLine(target.closest("tr"));
  }
});

showView(0);
