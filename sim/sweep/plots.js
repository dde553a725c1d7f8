// One plot for each workload. The reader chooses the measure, what varies along x and by colour, and fixes the rest.
"use strict";

const { dimensions, measures, points } = JSON.parse(document.body.dataset.sweep);
const WORKLOAD = 0, NONE = -1, MOST_PLOTS = 60;
const PALETTE = ["dependency", "memory", "issued", "barrier", "shared_memory", "register_banks", "fence", "fetch"];
const valuesOf = dimensions.map((_, d) => [...new Set(points.map((point) => point.labels[d]))]);
const all = [...dimensions.keys()];
const varied = all.filter((d) => valuesOf[d].length > 1);
const named = (indices, names) => indices.map((index) => [names[index], index]);

function addChoice(title, options, chosen = options[0]?.[1]) {
  const label = document.forms[0].appendChild(document.createElement("label"));
  const select = document.createElement("select");
  select.append(...options.map(([text, value]) => new Option(text, value)));
  select.value = chosen;
  label.append(title, select);
  return select;
}

const firstX = varied.at(-1) ?? 1;
const counted = [...measures.keys()].filter((m) => m === 0 || points.some((point) => point.totals[m]));
const measureChoice = addChoice("Measure", named(counted, measures));
const xChoice = addChoice("Along x", named(all, dimensions), firstX);
const colourChoice = addChoice("By colour", [["nothing", NONE], ...named(varied, dimensions)],
  varied.find((d) => d !== WORKLOAD && d !== firstX) ?? NONE);
const fixedChoices = dimensions.map((name, d) => addChoice(name, valuesOf[d].map((value) => [value, value])));

function addPlot(title, shown, measure, x, series) {
  const card = document.getElementById("plots").appendChild(document.createElement("section"));
  card.className = "card";
  card.appendChild(document.createElement("h2")).textContent = title;
  const holder = card.appendChild(document.createElement("div"));
  holder.className = "chart";
  const canvas = holder.appendChild(document.createElement("canvas"));
  canvas.role = "img";
  canvas.ariaLabel = `${title}: ${measures[measure]} by ${dimensions[x]}`;
  const datasets = (valuesOf[series] ?? [undefined]).map((label, i) => {
    const totals = new Map(shown.filter((p) => p.labels[series] === label).map((p) => [p.labels[x], p.totals[measure]]));
    const shade = colour(PALETTE[i % PALETTE.length]);
    return { label, data: valuesOf[x].map((value) => totals.get(value) ?? null), borderColor: shade, backgroundColor: shade };
  });
  const isNumeric = valuesOf[x].length > 1 && valuesOf[x].every((value) => isFinite(value));
  const axis = (text) => ({ beginAtZero: true, title: { display: true, text } });
  new Chart(canvas, {
    type: isNumeric ? "line" : "bar",
    data: { labels: valuesOf[x], datasets },
    options: {
      scales: { x: axis(dimensions[x]), y: axis(measures[measure]) },
      plugins: { legend: { display: series !== NONE } },
    },
  });
}

function drawPlots() {
  Object.values(Chart.instances).forEach((chart) => chart.destroy());
  document.getElementById("plots").replaceChildren();
  applyTheme();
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

document.forms[0].addEventListener("change", drawPlots);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPlots);
drawPlots();
