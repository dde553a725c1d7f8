// One plot for each workload. The reader chooses the measure, what varies along x and by colour, and fixes the rest.
"use strict";

const NONE = -1, MOST_PLOTS = 60;
const plotForm = document.getElementById("plot-choices");
const named = (indices, names) => indices.map((index) => [names[index], index]);

const firstX = varied.at(-1) ?? 1;
const counted = [...measures.keys()].filter((m) => m === 0 || points.some((point) => point.totals[m]));
const measureChoice = addChoice(plotForm, "Measure", named(counted, measures));
const xChoice = addChoice(plotForm, "Along x", named([...dimensions.keys()], dimensions), firstX);
const colourChoice = addChoice(plotForm, "By colour", [["nothing", NONE], ...named(varied, dimensions)],
  varied.find((d) => d !== WORKLOAD && d !== firstX) ?? NONE);
const fixedChoices = dimensions.map((name, d) => addChoice(plotForm, name, valuesOf[d].map((value) => [value, value])));

function addPlot(heading, shown, measure, x, series) {
  const card = addElement(document.getElementById("plots"), "section", { className: "card" });
  addElement(card, "h2", { textContent: heading });
  const ariaLabel = `${heading}: ${measures[measure]} by ${dimensions[x]}`;
  const canvas = addElement(addElement(card, "div", { className: "chart" }), "canvas", { role: "img", ariaLabel });
  const datasets = (valuesOf[series] ?? [undefined]).map((label, i) => {
    const totals = new Map(shown.filter((p) => p.labels[series] === label).map((p) => [p.labels[x], p.totals[measure]]));
    const shade = seriesColour(i + (series === NONE));
    return { label, data: valuesOf[x].map((value) => totals.get(value) ?? null), borderColor: shade, backgroundColor: shade };
  });
  const isNumeric = valuesOf[x].length > 1 && valuesOf[x].every((value) => isFinite(value));
  const axis = (text) => ({ beginAtZero: true, title: title(text) });
  new Chart(canvas, {
    type: isNumeric ? "line" : "bar",
    data: { labels: valuesOf[x], datasets },
    options: {
      scales: { x: axis(dimensions[x]), y: axis(measures[measure]) },
      plugins: { legend: { display: series !== NONE } },
    },
  });
  const details = addElement(card, "details");
  addElement(details, "summary", { textContent: "Values" });
  const table = addElement(addElement(details, "div", { className: "scroll", tabIndex: 0 }), "table");
  const cellsAt = (i) => datasets.map(({ data }) => data[i]?.toLocaleString("en") ?? "-");
  fillTable(table, [dimensions[x], ...datasets.map(({ label }) => label ?? measures[measure])], valuesOf[x].map((value, i) => [value, ...cellsAt(i)]));
}

function drawPlots() {
  document.getElementById("plots").replaceChildren();
  const x = Number(xChoice.value), series = colourChoice.value === xChoice.value ? NONE : Number(colourChoice.value);
  const byWorkload = x !== WORKLOAD && series !== WORKLOAD && valuesOf[WORKLOAD].length <= MOST_PLOTS;
  const fixed = varied.filter((d) => d !== x && d !== series && !(d === WORKLOAD && byWorkload));
  fixedChoices.forEach((select, d) => (select.parentElement.style.display = fixed.includes(d) ? "" : "none"));
  const shown = points.filter((point) => fixed.every((d) => point.labels[d] === fixedChoices[d].value));
  for (const workload of byWorkload ? valuesOf[WORKLOAD] : [null]) {
    const own = shown.filter((point) => !byWorkload || point.labels[WORKLOAD] === workload);
    addPlot(workload ?? measures[measureChoice.value], own, measureChoice.value, x, series);
  }
}

function drawPage() {
  Object.values(Chart.instances).forEach((chart) => chart.destroy());
  applyTheme();
  drawSpeedups();
  drawPlots();
}

document.addEventListener("change", drawPage);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPage);
drawPage();
