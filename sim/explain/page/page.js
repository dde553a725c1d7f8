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
    const { rem, ...chart } = charts[holder.dataset.draw](data);
    if (rem) holder.style.height = `${rem}rem`;
    new Chart(canvas, chart);
  }
}

function showView(index) {
  views.forEach((view, i) => (view.hidden = i !== index));
  document.querySelectorAll("nav button").forEach((button, i) => (button.ariaPressed = i === index));
  drawCharts();
}

// Marks a line of PTX or of source, with what corresponds to it in the other listing.
function markLine(row) {
  const view = row.closest(".view");
  const isLinked = (other) => other.dataset.from === row.dataset.from && !row.dataset.from.endsWith(":0");
  for (const listing of view.querySelectorAll(".listing")) {
    const rows = [...listing.querySelectorAll("tr[data-line]")];
    const marked = listing.contains(row) ? [row] : rows.filter(isLinked);
    rows.forEach((each) => each.classList.toggle("marked", marked.includes(each)));
    if (marked.length && !listing.contains(row)) listing.scrollTop = marked[0].offsetTop - listing.clientHeight / 3;
  }
}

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
    const row = target.closest(".view").querySelector(`.ptx tr[data-line="${target.dataset.goto}"]`);
    if (row) markLine(row);
    row?.scrollIntoView({ block: "center" });
  } else if (target.closest("tr[data-line]")) {
    markLine(target.closest("tr"));
  }
});

showView(0);
