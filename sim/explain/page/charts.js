// Each entry of `charts` turns its data into a Chart.js configuration, with `rem` and `width` if it needs a certain size.
"use strict";

const reasons = JSON.parse(document.body.dataset.reasons);
const idle = reasons.length - 1;
const sum = (values) => values.reduce((a, b) => a + b, 0);
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const whole = new Intl.NumberFormat("en").format;

function bytesText(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const painted = (name) => ({ backgroundColor: colour(name), borderColor: colour(name) });
const noLegend = { legend: { display: false } };

// Writes text(dataset, index) after each horizontal bar.
const barLabels = (text) => ({
  afterDatasetsDraw(chart) {
    Object.assign(chart.ctx, { fillStyle: colour("text"), textAlign: "left", textBaseline: "middle" });
    chart.ctx.font = Chart.helpers.toFont(Chart.defaults.font).string;
    for (const meta of chart.getSortedVisibleDatasetMetas()) {
      meta.data.forEach((bar, i) => chart.ctx.fillText(text(chart.data.datasets[meta.index], i), bar.x + 5, bar.y));
    }
  },
});

// The timelines' axes have one width, so that their cycles line up.
const sideAxis = (text, more) => ({ title: title(text), afterFit: (axis) => (axis.width = 5.5 * Chart.defaults.font.size), ...more });

function timeOptions({ first, length }, scales, label) {
  return {
    interaction: { mode: "index", intersect: false },
    elements: { point: { radius: 0 }, line: { borderWidth: 2 } },
    layout: { padding: { right: scales.right ? 0 : 5.5 * Chart.defaults.font.size } },
    plugins: { tooltip: { callbacks: { title: ([item]) => `cycle ${whole(Math.floor(item.raw.x))}`, label } } },
    scales: { x: { type: "linear", min: first, max: first + length, ticks: { includeBounds: false, maxRotation: 0 } }, ...scales },
  };
}

const overTime = ({ first, width }, values) => values.map((y, i) => ({ x: first + (i + 0.5) * width, y }));

// Draws rectangles in a chart's own coordinates: cells(paint) calls paint(x0, x1, y0, y1, colour, text).
const tiles = (cells, gap) => ({
  beforeDatasetsDraw({ ctx, scales: { x, y } }) {
    const ink = colour("card");
    Object.assign(ctx, { textAlign: "center", textBaseline: "middle" });
    cells((x0, x1, y0, y1, fill, text) => {
      const [left, right] = [x0, x1].map((value) => Math.round(x.getPixelForValue(value)));
      const [top, bottom] = [y0, y1].map((value) => Math.round(y.getPixelForValue(value))).sort((a, b) => a - b);
      ctx.fillStyle = fill;
      ctx.fillRect(left, top, right - left - gap, bottom - top - (bottom - top > 4));
      if (text === undefined || bottom - top < 9) return;
      ctx.fillStyle = ink;
      ctx.font = `bold ${Math.min(Chart.defaults.font.size, bottom - top - 1, 0.7 * (right - left))}px sans-serif`;
      ctx.fillText(text, (left + right - gap) / 2, (top + bottom) / 2);
    });
  },
});

const charts = {
  stalls(cycles) {
    const all = sum(cycles) - cycles[idle];
    const shown = reasons.map((reason, i) => ({ ...reason, share: (100 * cycles[i]) / all })).filter(({ share }, i) => share > 0 && i !== idle);
    shown.sort((a, b) => b.share - a.share);
    const dataset = { data: shown.map(({ share }) => share), backgroundColor: shown.map(({ name }) => colour(name)) };
    return {
      type: "bar",
      data: { labels: shown.map(({ label }) => label), datasets: [{ ...dataset, maxBarThickness: 30 }] },
      plugins: [barLabels(({ data }, i) => `${data[i].toFixed(1)}%`)],
      options: {
        indexAxis: "y",
        layout: { padding: { right: 45 } },
        plugins: { ...noLegend, tooltip: { callbacks: { label: ({ dataIndex }) => shown[dataIndex].meaning } } },
        scales: { x: { ticks: { callback: (value) => `${value}%` } }, y: { grid: { display: false }, ticks: { autoSkip: false } } },
      },
    };
  },

  roofline({ unit, peak, achieved, roofs }) {
    const intensities = roofs.flatMap(({ bandwidth, intensity }) => [peak / bandwidth, intensity]).filter((x) => x > 0);
    const min = 10 ** Math.floor(Math.log10(Math.min(...intensities) / 2));
    const max = 10 ** Math.ceil(Math.log10(Math.max(...intensities) * 2));
    const datasets = roofs.flatMap(({ name, bandwidth, intensity }, i) => {
      const paint = painted(i ? "accent" : "second");
      const data = [min, peak / bandwidth, max].map((x) => ({ x, y: Math.min(peak, x * bandwidth) }));
      return [
        { ...paint, label: `${name} roof, ${whole(Math.round(bandwidth))} GB/s`, data, showLine: true, pointRadius: 0, borderWidth: 2 },
        { ...paint, label: `this kernel, by its ${name} bytes`, data: intensity ? [{ x: intensity, y: achieved }] : [], pointRadius: 7 - 2 * i, order: -1 - i },
      ];
    });
    const decades = (text, more) => ({
      type: "logarithmic",
      title: title(text),
      ticks: { callback: (value) => (Number.isInteger(Number(Math.log10(value).toFixed(6))) ? compact(value) : null) },
      ...more,
    });
    const lowest = Math.min(achieved || peak, min * roofs[0].bandwidth);
    return {
      type: "scatter",
      data: { datasets },
      options: {
        plugins: {
          legend: { labels: { filter: ({ text }) => text.includes("roof") } },
          subtitle: { ...title([`The dots are this kernel: ${compact(achieved)} billion ${unit}`, `a second, of a peak of ${compact(peak)} billion.`]), align: "start" },
          tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${compact(raw.x)} per byte` } },
        },
        scales: {
          x: decades(`${unit} per byte`, { min, max }),
          y: decades(`billion ${unit} per second`, { min: 10 ** Math.floor(Math.log10(lowest / 1.5)), max: 2 * peak }),
        },
      },
    };
  },

  activity(run) {
    const areas = reasons
      .map(({ name, label }, i) => ({ ...painted(name), label, data: overTime(run, run.stalls[i]), fill: "stack", borderWidth: 0 }))
      .filter(({ data }) => data.length);
    const warps = { ...painted("text"), label: "resident warps", data: overTime(run, run.resident), yAxisID: "right", order: -1 };
    const scales = {
      y: sideAxis("% of scheduler cycles", { stacked: true, min: 0, max: 100 }),
      right: sideAxis("warps on a core", { position: "right", min: 0, grid: { display: false } }),
    };
    return { type: "line", data: { datasets: [...areas, warps] }, options: timeOptions(run, scales) };
  },

  traffic(run) {
    const line = (label, values, name) => ({ ...painted(name), label, data: overTime(run, values) });
    return {
      type: "line",
      data: { datasets: [line("L2", run.l2, "accent"), line("DRAM", run.dram, "second")] },
      options: timeOptions(run, { y: sideAxis("GB/s", { min: 0 }) }),
    };
  },

  warps(run) {
    const states = reasons.map(({ name, label }, i) => ({ ...painted(name), label: i === idle ? "ready, not chosen" : label, data: [] }));
    const letter = (state) => String.fromCharCode(97 + state);
    const cells = (paint) =>
      run.warps.forEach((row, slot) => {
        for (const { 0: span, index } of row.matchAll(/([a-z])\1*/g)) {
          const at = (column) => run.first + Math.min(run.length, column * run.warpWidth);
          paint(at(index), at(index + span.length), slot - 0.5, slot + 0.5, states[span.charCodeAt(0) - 97].backgroundColor);
        }
      });
    const slots = { min: -0.5, max: Math.max(1, run.warps.length) - 0.5, reverse: true, grid: { display: false } };
    const y = sideAxis(`warp slot on core ${run.core ?? "-"}`, { ...slots, ticks: { precision: 0, includeBounds: false, callback: (n) => (n % 1 ? null : n) } });
    const options = timeOptions(run, { y });
    options.scales.x.title = title(`cycle${run.warpWidth > 1 ? `, in steps of ${whole(run.warpWidth)}` : ""}`);
    options.plugins.legend = { onClick: null };
    return {
      type: "scatter",
      rem: 7.5 + Math.min(22, 0.7 * run.warps.length),
      data: { datasets: states.filter((_, i) => run.warps.some((row) => row.includes(letter(i)))) },
      plugins: [tiles(cells, 0)],
      options,
    };
  },

  banks({ banks, bankBytes, bytes, passes }) {
    const kinds = [{ ...painted("accent"), label: "a pass that is needed", data: [] }, { ...painted("bad"), label: "a repeat, for a conflict", data: [] }];
    const cells = (paint) =>
      passes.forEach(({ lanes, repeat }, pass) => {
        const users = new Map();
        for (const [lane, address] of lanes) {
          for (let word = Math.floor(address / bankBytes); word * bankBytes < address + bytes; ++word) {
            users.set(word % banks, users.has(word % banks) ? "*" : lane);
          }
        }
        users.forEach((lane, bank) => paint(bank - 0.5, bank + 0.5, pass + 0.5, pass + 1.5, kinds[Number(repeat)].backgroundColor, lane));
      });
    const everyFourth = (axis) => (axis.ticks = Array.from({ length: banks }, (_, value) => ({ value })).filter(({ value }) => value % 4 === 0));
    return {
      type: "scatter",
      rem: 7 + Math.max(2, 1.1 * passes.length),
      width: 4 + 1.1 * banks,
      data: { datasets: kinds },
      plugins: [tiles(cells, 1)],
      options: {
        plugins: { legend: { onClick: null, align: "start" } },
        scales: {
          x: { min: -0.5, max: banks - 0.5, title: title("bank (* marks a word that lanes share)"), afterBuildTicks: everyFourth, grid: { display: false } },
          y: { min: 0.5, max: passes.length + 0.5, reverse: true, title: title("pass"), grid: { display: false }, ticks: { precision: 0, includeBounds: false } },
        },
      },
    };
  },

  reuse({ core, l2, curves }) {
    const last = Math.ceil(Math.log2(Math.max(l2, ...curves.flatMap(({ reuses }) => reuses.map(([bytes]) => bytes))))) + 1;
    const datasets = curves.map(({ name, buffer, inCore, reads, reuses }) => ({
      backgroundColor: seriesColour(buffer + 1),
      borderColor: seriesColour(buffer + 1),
      label: `${name}, ${inCore ? "in a core" : "at the L2"}`,
      borderDash: inCore ? [] : [5, 4],
      data: Array.from({ length: last - 6 }, (_, i) => i + 7).map((x) => ({
        x,
        y: (100 * sum(reuses.filter(([bytes]) => bytes <= 2 ** x).map(([, count]) => count))) / reads,
      })),
    }));
    const sizes = {
      afterDatasetsDraw({ ctx, scales: { x, y } }) {
        Object.assign(ctx, { fillStyle: colour("text"), textAlign: "right", textBaseline: "top" });
        for (const [name, bytes] of [["L1", core], ["L2", l2]].filter(([, bytes]) => bytes)) {
          const at = x.getPixelForValue(Math.log2(bytes));
          ctx.fillRect(at, y.top, 1, y.height);
          ctx.fillText(name, at - 4, y.top + 2);
        }
      },
    };
    return {
      type: "line",
      data: { datasets },
      plugins: [sizes],
      options: {
        elements: { point: { radius: 0 }, line: { borderWidth: 2 } },
        interaction: { mode: "index", intersect: false },
        plugins: { tooltip: { callbacks: { title: ([{ raw }]) => bytesText(2 ** raw.x), label: ({ dataset, raw }) => `${dataset.label}: ${raw.y.toFixed(1)}%` } } },
        scales: {
          x: { type: "linear", min: 7, max: last, ticks: { stepSize: 4, includeBounds: false, callback: (x) => bytesText(2 ** x) } },
          y: { min: 0, max: 100, ticks: { callback: (y) => `${y}%` } },
        },
      },
    };
  },

  variantTimes(variants) {
    const parts = reasons.map(({ name, label }, i) => ({ ...painted(name), label, data: variants.map(({ stalls }) => stalls[i]) }));
    parts.push({ ...painted("quiet"), label: "launch overhead", data: variants.map(({ overhead }) => overhead) });
    const all = sum(parts.flatMap(({ data }) => data));
    return {
      type: "bar",
      rem: 6.5 + 2.2 * variants.length,
      data: { labels: variants.map(({ name }) => name), datasets: parts },
      options: {
        indexAxis: "y",
        plugins: { legend: { labels: { filter: ({ datasetIndex }) => sum(parts[datasetIndex].data) > all / 200 } } },
        scales: { x: { stacked: true, title: title("microseconds of an average scheduler") }, y: { stacked: true, grid: { display: false } } },
      },
    };
  },

  variantBytes(variants) {
    const bars = (label, key, name) => ({ ...painted(name), label, data: variants.map((variant) => variant[key]) });
    return {
      type: "bar",
      rem: 2.5 + 4 * variants.length,
      data: {
        labels: variants.map(({ name }) => name),
        datasets: [bars("used by loads", "used", "issued"), bars("fetched from L2", "fetched", "accent"), bars("read from DRAM", "dram", "second")],
      },
      plugins: [barLabels(({ data }, i) => bytesText(data[i]))],
      options: { indexAxis: "y", layout: { padding: { right: 65 } }, scales: { x: { display: false }, y: { grid: { display: false } } } },
    };
  },
};
