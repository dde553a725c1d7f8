// The figure that the page opens on: each configuration's speed-up on each workload, and the same as a table.
"use strict";

const sweep = JSON.parse(document.body.dataset.sweep);
const { dimensions, measures, points, means } = sweep;
const WORKLOAD = 0, EVERY = "", MOST_SERIES = 24, MOST_BARS = 600, MEAN = "geometric mean";
const valuesOf = dimensions.map((_, d) => {
  const values = [...new Set(points.map((point) => point.labels[d]))];
  return d !== WORKLOAD && values.every((value) => isFinite(value)) ? values.sort((a, b) => a - b) : values;
});
const varied = [...dimensions.keys()].filter((d) => valuesOf[d].length > 1);
const settings = varied.filter((d) => d !== WORKLOAD);

function addElement(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addChoice(form, name, options, chosen = options[0]?.[1]) {
  const select = addElement(addElement(form, "label", { textContent: name }), "select");
  select.append(...options.map(([text, value]) => new Option(text, value)));
  select.value = chosen;
  return select;
}

// Without folders and endings, if that leaves them different.
const stems = valuesOf[WORKLOAD].map((path) => path.replace(/^.*\/|\.ya?ml$/gi, ""));
const workloadNames = new Set(stems).size === stems.length ? stems : valuesOf[WORKLOAD];

const configurations = means.map((mean, c) => ({
  labels: points[c].labels,
  values: [...workloadNames.map((_, w) => points[w * means.length + c].speedup), mean],
}));
for (const d of [...settings].reverse()) {
  configurations.sort((a, b) => valuesOf[d].indexOf(a.labels[d]) - valuesOf[d].indexOf(b.labels[d]));
}

// With too many configurations for one figure, it opens on those that differ only in the last setting.
const speedupForm = document.getElementById("speedup-choices");
const filters = (settings.length > 1 ? settings : []).map((d) => {
  const options = [["all", EVERY], ...valuesOf[d].map((value) => [value, value])];
  const isOpen = configurations.length <= MOST_SERIES / 2 || d === settings.at(-1);
  return { d, select: addChoice(speedupForm, dimensions[d], options, isOpen ? EVERY : valuesOf[d][0]) };
});

function nameOf({ labels }) {
  const open = settings.filter((d) => !filters.some((filter) => filter.d === d && filter.select.value !== EVERY));
  const part = (d) => (["gpu", "variant"].includes(dimensions[d]) ? labels[d] : `${dimensions[d]} ${labels[d]}`);
  return (open.length ? open : settings.length ? settings : [1]).map(part).join(", ");
}

const lineAtOne = {
  afterDatasetsDraw({ ctx, chartArea, scales: { y } }) {
    ctx.fillStyle = colour("text");
    ctx.fillRect(chartArea.left, Math.round(y.getPixelForValue(1)), chartArea.width, 1);
  },
};

function drawSpeedupChart(shown) {
  const first = shown.length * workloadNames.length > MOST_BARS ? workloadNames.length : 0;
  const labels = [...workloadNames, MEAN].slice(first);
  const holder = document.getElementById("speedup-chart");
  holder.replaceChildren();
  holder.style.minWidth = `${labels.length * Math.max(1.5, 0.4 * shown.length)}rem`;
  const datasets = shown.map((configuration, i) => ({
    label: nameOf(configuration),
    data: configuration.values.slice(first),
    backgroundColor: seriesColour(i),
    maxBarThickness: 60,
  }));
  const isMean = ({ index }) => index === labels.length - 1;
  new Chart(addElement(holder, "canvas", { role: "img", ariaLabel: "Speed-ups; the table below has their values" }), {
    type: "bar",
    data: { labels, datasets },
    plugins: [lineAtOne],
    options: {
      plugins: { legend: { align: "start" } },
      scales: {
        x: { grid: { display: false }, ticks: { autoSkip: false, font: (tick) => ({ weight: isMean(tick) ? "bold" : "normal" }) } },
        y: { beginAtZero: true, suggestedMax: 1.1, title: title("speed-up") },
      },
    },
  });
}

function fillTable(table, headings, rows) {
  table.replaceChildren();
  const addRow = (parent, tag, [name, ...cells]) => {
    const row = addElement(parent, "tr");
    addElement(row, tag, { className: "left", textContent: name });
    for (const textContent of cells) addElement(row, tag, { textContent });
  };
  addRow(table.createTHead(), "th", headings);
  const body = table.createTBody();
  for (const row of rows) addRow(body, "td", row);
}

function drawSpeedups() {
  const chosen = configurations.filter(({ labels }) => filters.every(({ d, select }) => [EVERY, labels[d]].includes(select.value)));
  const shown = chosen.slice(0, MOST_SERIES);
  document.getElementById("speedup-note").textContent =
    shown.length < chosen.length ? `These are the first ${shown.length} of ${chosen.length} configurations; results.csv has them all.` : "";
  drawSpeedupChart(shown);
  const rows = [...workloadNames, MEAN].map((name, w) => [name, ...shown.map(({ values }) => values[w]?.toFixed(3) ?? "-")]);
  fillTable(document.getElementById("speedup-table"), ["workload", ...shown.map(nameOf)], rows);
}
