// The panels that show memory: how a warp's lanes become requests or passes, and the caches with what is between them.
"use strict";

const requestTint = (index) => `hsl(${(210 + index * 137.5) % 360}, 60%, 52%)`;

// Lines run from each lane down to its request.
function mergePicture(requests) {
  const svg = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const picture = svg("svg", {
    viewBox: `0 0 ${LANES} 10`,
    preserveAspectRatio: "none",
    class: "merge",
    "aria-hidden": true,
  });
  requests.forEach(({ lanes }, index) => {
    const width = LANES / requests.length,
      fill = requestTint(index),
      middle = (index + 0.5) * width;
    for (const lane of bitsOf(lanes)) {
      picture.append(
        svg("rect", { x: lane + 0.08, width: 0.84, height: 2, fill }),
        svg("line", { x1: lane + 0.5, y1: 2, x2: middle, y2: 8, stroke: fill }),
      );
    }
    picture.append(
      svg("rect", { x: middle - Math.min(width * 0.42, 3), y: 8, width: Math.min(width * 0.84, 6), height: 2, fill }),
    );
  });
  return [
    element(
      ".ruler",
      [0, 8, 16, 24].map((lane) => element("span", lane ? lane : "lane 0")),
    ),
    picture,
  ];
}

function requestRows(view, { requests }) {
  const sectors = requests.reduce((sum, { request }) => sum + bitsOf(request.sectors).length, 0);
  const lanes = bitsOf(requests.reduce((all, each) => all | each.lanes, 0)).length;
  const rows = requests.map(({ request, lanes: mask }, index) => {
    const stops = request.stops.filter(({ cycle, place }) => cycle <= view.cycle && place !== Place.unit);
    return tinted(
      element(
        ".request",
        element(
          "",
          view.segmentButton(`request ${index}`, request.segment, request.name),
          sectorMarks((sector) => hasBit(request.sectors, sector) && "on"),
          element("span.note", lanesText(mask)),
        ),
        element(
          ".stops",
          (requests.length > 2 ? stops.slice(-1) : stops).map(({ cycle, text }) =>
            element("", element("span.number", cycle), text),
          ),
          !stops.length && "waiting in the load/store unit",
        ),
      ),
      requestTint(index),
    );
  });
  return [
    element(
      "p",
      `${plural(lanes, "lane")} → ${plural(requests.length, "request")}, ${plural(sectors, "sector")} of 32 bytes`,
    ),
    ...mergePicture(requests),
    ...rows,
  ];
}

function bankRows(run, { passes }) {
  const repeats = passes.filter(([, , isRepeat]) => isRepeat).length,
    quarter = run.banks / 4;
  const row = (number, middle, text) => element(".pass", element("span.number", number), middle, element("span", text));
  return [
    element(
      "p",
      `${plural(passes.length, "pass")} through ${run.banks} banks, ${repeats ? `${repeats} of them for conflicts` : "with no conflict"}`,
    ),
    row(
      "pass",
      element(
        ".ruler",
        range(4).map((i) => element("span", i ? Math.floor(i * quarter) : "bank 0")),
      ),
      "",
    ),
    ...passes.map(([lanes, banks, isRepeat], index) =>
      row(
        index + 1,
        element(
          ".strip",
          range(run.banks).map((bank) => element(`i.${banks.includes(bank) ? (isRepeat ? "conflict" : "on") : ""}`)),
        ),
        lanesText(lanes),
      ),
    ),
  ];
}

function drawAccess(view) {
  const { run, warp, cycle, root } = view;
  const issue = warp?.issues
    .slice(0, countUpTo(warp.issues, cycle))
    .findLast(({ requests, passes }) => requests.length || passes);
  root.querySelector(".access h2").textContent = warp ? `Last access of ${warp.name}` : "Last access";
  root
    .querySelector(".access .pane")
    .replaceChildren(
      ...(!issue
        ? [element("p.note", "None yet.")]
        : [
            element(
              "p",
              element("code", issue.code.text),
              element("span.note", ` ${run.lineOf(warp, issue.pc)}, cycle ${issue.cycle}`),
            ),
            ...(issue.passes ? bankRows(run, issue) : []),
            ...(issue.requests.length ? requestRows(view, issue) : []),
          ]),
    );
}

// Without a type to go by, small words are integers and those with a likely exponent are reals.
function wordText(word, format) {
  const real = new Float32Array(new Uint32Array([word]).buffer)[0],
    size = Math.abs(real);
  if (format === "guess") format = Math.abs(word | 0) < 2 ** 23 ? "s32" : size > 1e-6 && size < 1e9 ? "f32" : "hex";
  if (format === "f32") return `${Number.isInteger(real) && size < 1e8 ? real : Number(real.toPrecision(4))}`;
  return format === "hex" ? `0x${word.toString(16)}` : `${format === "s32" ? word | 0 : word}`;
}

// A row for each sector. `sectorOf` gives what holds its bytes, or else a word for why nothing does.
function wordGrid({ run, format }, sectorOf, markedWords, mark) {
  const LONGEST_FOR_EIGHT_COLUMNS = 4;
  const grid = element(
    ".words",
    range(SECTORS).flatMap((sector) => {
      const held = sectorOf(sector);
      if (typeof held === "string") return [element("span.absent", held)];
      return range(WORDS_IN_SECTOR)
        .map((i) => sector * WORDS_IN_SECTOR + i)
        .map((word) => {
          const text = wordText(run.wordOf(held, word), format);
          return Object.assign(element(`span.${markedWords.includes(word) ? mark : ""}`, text), {
            title: `byte ${4 * word}: ${text}`,
          });
        });
    }),
  );
  grid.classList.toggle(
    "long",
    [...grid.querySelectorAll("[title]")].some((cell) => cell.textContent.length > LONGEST_FOR_EIGHT_COLUMNS),
  );
  return grid;
}

// A column for each set and a row for each way.
function setMap(view, cache, lines, isStale) {
  const { sets } = lastUpTo(cache.changes, view.cycle) ?? cache.changes[0];
  const map = Object.assign(element(".sets"), {
    title: `${plural(sets, "set")} across, ${plural(cache.ways, "way")} down`,
  });
  map.append(
    ...lines.map((line) => {
      const cell = element(
        `i.${isStale(line) ? "stale" : line.pending ? "pending" : "on"}.${line.segment === view.segment ? "chosen" : ""}`,
      );
      cell.style.cssText = `left:${(100 * line.set) / sets}%;width:${100 / sets}%;top:${(100 * line.way) / cache.ways}%;height:${100 / cache.ways}%`;
      return Object.assign(cell, { title: view.run.segments[line.segment], onclick: () => view.watch(line.segment) });
    }),
  );
  return [element(".note", `${map.title}; ${plural(lines.length, "line")} in use`), map];
}

function cacheBox(view, cache, index, copy, staleWords) {
  const MOST_LINES = 3,
    { run, cycle } = view,
    lines = run.linesAt(cache, cycle);
  const stale = new Set(lines.filter((line) => run.staleWords(cache, line, cycle).length));
  const rank = (line) => (line.segment === view.segment ? Infinity : line.cycle + (line.pending ? run.last : 0));
  const rows = [...lines]
    .sort((a, b) => rank(b) - rank(a) || 0)
    .slice(0, MOST_LINES)
    .map((line) =>
      element(
        ".held",
        view.segmentButton(`line ${index} ${line.set} ${line.way}`, line.segment, run.segments[line.segment]),
        sectorMarks((sector) => (hasBit(line.pending, sector) ? "pending" : hasBit(line.present, sector) && "on")),
        element("span.note", `set ${line.set}, way ${line.way}`),
        stale.has(line) && element("span.tag.stale", "stale"),
        line.pending > 0 && element("span.tag", "MSHR"),
        line.dirty > 0 && element("span.tag", "dirty"),
        !(line.present | line.pending) && element("span.tag", "partly written"),
      ),
    );
  const mshrs = lastUpTo(cache.changes, cycle)?.mshrs ?? 0;
  const sectorOf = (sector) =>
    !copy[sector] ? "not here" : hasBit(copy[sector].present, sector) ? copy[sector] : "on its way";
  return element(
    ".cache",
    element(
      "h3",
      cache.name,
      element(`small.${mshrs >= cache.mshrs ? "warning" : ""}`, `${mshrs} of ${cache.mshrs} MSHRs`),
    ),
    setMap(view, cache, lines, (line) => stale.has(line)),
    rows,
    copy.some(Boolean) && wordGrid(view, sectorOf, staleWords, "stale"),
  );
}

// Requests go right along the upper track, and responses left along the lower.
function crossing(view, requests) {
  const MOST_LISTED = 6,
    { cycle } = view;
  const track = (place, label) => {
    const passing = requests.filter((request) => lastUpTo(request.stops, cycle).place === place);
    const dots = passing.map((request) => {
      const { stops } = request,
        from = stops.find((stop) => stop.place === place).cycle;
      const until = stops.find((stop) => stop.cycle > cycle && stop.place !== place)?.cycle ?? Infinity;
      const dot = Object.assign(element(`i.${OPERATIONS[request.operation]}`), { title: request.name });
      dot.style[place === Place.toL2 ? "left" : "right"] = `calc(${(cycle - from) / (until - from)} * (100% - 0.7rem))`;
      return dot;
    });
    return [element(".note", label(passing.length)), element(".track", dots)];
  };
  const listed = requests
    .slice(0, MOST_LISTED)
    .map((request, index) =>
      element(
        ".flight",
        tinted(
          element("span.state", `${request.warp?.name ?? `core ${request.core}`} ${OPERATIONS[request.operation]} `),
          `var(--${OPERATIONS[request.operation]})`,
        ),
        view.segmentButton(`flight ${index}`, request.segment, request.name),
        element(".note", lastUpTo(request.stops, cycle).text),
      ),
    );
  return element(
    ".crossing",
    track(Place.toL2, (count) => `${plural(count, "request")} to the L2 →`),
    track(Place.toCore, (count) => `← ${plural(count, "response")}`),
    listed,
    requests.length > MOST_LISTED && element(".note", `and ${requests.length - MOST_LISTED} more in flight`),
  );
}

function drawMemory(view) {
  const { run, cycle, root, segment } = view;
  const requests = run.requests
    .filter(({ began, ended }) => began <= cycle && cycle < ended)
    .sort((a, b) => (b.warp === view.warp) - (a.warp === view.warp));
  // With more caches than the panel has room for, the chosen warp's come first.
  const isNear = (cache) => run.caches.length > 2 && cache.cores.includes(view.warp?.core);
  const caches = run.caches.toSorted((a, b) => isNear(b) - isNear(a));
  const countAt = (place) => requests.filter(({ stops }) => lastUpTo(stops, cycle).place === place).length;
  const copies = caches.map((cache) => (segment === undefined ? [] : run.copyAt(cache, segment, cycle)));
  const stale = caches.map((cache, i) => copies[i].flatMap((line) => (line ? run.staleWords(cache, line, cycle) : [])));
  const held = run.l2At(segment, cycle);
  root.querySelector(".follow").hidden = view.watched === undefined;
  root.querySelector(".memory .pane").replaceChildren(
    element(
      ".caches",
      caches.map((cache, i) => cacheBox(view, cache, i, copies[i], stale[i])),
      !caches.length && element("p.note", "No L1 or texture cache takes a line in this run."),
    ),
    crossing(view, requests),
    element(
      ".caches",
      element(
        ".cache.l2",
        element("h3", "L2", element("small", "all cores see this")),
        element(".note", `${plural(countAt(Place.l2), "request")} here, ${countAt(Place.dram)} at the DRAM`),
        held && [
          element(
            ".held",
            element("b", run.segments[segment]),
            stale.flat().length > 0 && element("span.tag.newer", "newer"),
          ),
          wordGrid(view, () => held, stale.flat(), "newer"),
        ],
      ),
    ),
  );
}
