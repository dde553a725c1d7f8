// Colours and fonts for the charts of every page.
"use strict";

// A colour of the style sheet, as the theme now has it.
function colour(name) {
  const probe = document.querySelector("footer");
  probe.style.outlineColor = `var(--${name})`;
  return getComputedStyle(probe).outlineColor;
}

function applyTheme() {
  const { fontSize, fontFamily } = getComputedStyle(document.body);
  Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, locale: "en" });
  Object.assign(Chart.defaults, { color: colour("quiet"), borderColor: colour("rule") });
  Object.assign(Chart.defaults.font, { size: 0.85 * parseFloat(fontSize), family: fontFamily });
  Object.assign(Chart.defaults.plugins.legend, { align: "end" });
  Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 12 });
}

const title = (text) => ({ display: true, text });

// Eight colours of the style sheet, and then hues a golden angle apart, so that none repeats.
function seriesColour(index) {
  const names = ["sleep", "dependency", "memory", "issued", "shared_memory", "barrier", "pipe_busy", "memory_queue"];
  return index < names.length ? colour(names[index]) : `hsl(${(index * 137.5) % 360}, 55%, ${index % 2 ? 68 : 38}%)`;
}
