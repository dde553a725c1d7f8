// The panels that show a core: its code, its schedulers' warps, and one warp's instructions.
"use strict";

const PATH_WORDS = ["to run later from", "at the barrier of", "waiting for other lanes at", "to reconverge at"];
const issueBar = ({ cycle }) => ({ cycle, end: cycle + 1, reason: "issued" });

class CodePanel {
  constructor(view) {
    Object.assign(this, { view, card: view.root.querySelector(".program"), marked: [] });
    this.pane = this.card.querySelector(".pane");
  }

  list(program) {
    const names = { source: "source", ptx: "PTX", code: "machine code" };
    const listings = Object.keys(names).filter((name) => program[name].some(({ text }) => text));
    const listing = listings.includes(this.wanted) ? this.wanted : listings[0];
    if (program === this.program && listing === this.listing) return;
    Object.assign(this, { program, listing, rows: new Map() });
    this.card.querySelector(".views").replaceChildren(
      ...listings.map((name) =>
        button(name, names[name], name === listing, () => {
          this.wanted = name;
          this.view.draw();
        }),
      ),
    );
    this.pane.replaceChildren(
      ...program[listing].flatMap((line, i, lines) => {
        const row = element(
          ".row",
          element("span.number", line.number),
          element("code", line.text),
          element("span.tags"),
        );
        this.rows.set(line.key, row);
        return line.file === lines[i - 1]?.file ? [row] : [element(".group", line.file), row];
      }),
    );
  }

  draw({ run, cycle, warp: chosen, shownWarps }) {
    if (chosen) this.list(chosen.program);
    for (const row of this.marked.splice(0)) {
      row.className = "row";
      row.lastChild.replaceChildren();
    }
    const mark = (pc, tag) => {
      const instruction = this.program.at.get(pc),
        row = this.rows.get(instruction[this.listing] ?? instruction.key);
      if (row) this.marked.push(row);
      row?.lastChild.append(tag);
      return row;
    };
    const waiting = shownWarps
      .map((warp) => run.issueAt(warp, cycle))
      .filter((issue) => issue?.warp.program === this.program);
    for (const { warp, pc, cycle: issued } of waiting)
      mark(pc, element(`span.tag.${warp === chosen ? "chosen" : issued === cycle ? "issuing" : ""}`, warp.name));
    const issue = waiting.find(({ warp }) => warp === chosen);
    if (!issue) return;
    for (const { kind, pc, lanes } of issue.paths)
      mark(
        pc,
        element("span.tag.parted", kind === Path.reconvergence ? "reconverges here" : `${lanesText(lanes)} wait`),
      );
    const row = mark(issue.pc, "");
    row?.classList.add("current");
    reveal(this.pane, row);
  }
}

function warpState(run, warp, cycle) {
  const issue = run.issueAt(warp, cycle),
    delay = issue && lastUpTo(issue.delays, cycle);
  if (!issue) return { reason: "idle", text: "issues nothing more before the run stops" };
  if (issue.cycle === cycle) return { reason: "issued", text: `issues ${issue.code.text}` };
  if (delay !== issue.delays[0] || !issue.awaited) return delay;
  const [register, pc, issued] = issue.awaited,
    opcode = warp.program.at
      .get(pc)
      .text.replace(/^@\S+ /, "")
      .split(/ |\.(?![xyz] )/)[0];
  return { reason: delay.reason, text: `waits for ${register}: ${opcode} of ${run.lineOf(warp, pc)}, cycle ${issued}` };
}

function activeLanes(issue) {
  const classOf = (lane) =>
    hasBit(issue.lanes, lane)
      ? "on"
      : hasBit(issue.active, lane)
        ? "guarded"
        : issue.paths.some(({ lanes }) => hasBit(lanes, lane)) && "parted";
  return laneStrip(
    classOf,
    `${lanesText(issue.active)} active${issue.lanes === issue.active ? "" : "; the guard is false in some"}`,
  );
}

function warpRow(view, warp) {
  const { run, cycle, axis } = view,
    issue = run.issueAt(warp, cycle),
    { reason, text } = warpState(run, warp, cycle);
  const near = warp.issues.slice(countUpTo(warp.issues, axis.first - 1), countUpTo(warp.issues, axis.end) + 1);
  const state = Object.assign(tinted(element("span.state", text), `var(--${reason})`), { title: text });
  return element(
    `.row.${warp === view.warp ? "current" : ""}`,
    button(`${warp.core} ${warp.slot}`, warp.name, warp === view.warp, () => view.choose(warp)),
    issue ? activeLanes(issue) : element("span"),
    element("span.where", issue && run.lineOf(warp, issue.pc).replace("PTX line", "PTX")),
    state,
    axis.timeline([...near.flatMap(({ delays }) => delays), ...near.map(issueBar)], () => view.choose(warp)),
  );
}

function schedulerHeading({ run, cycle }, warps) {
  const issuing = warps.filter((warp) => run.issueAt(warp, cycle)?.cycle === cycle).map(({ name }) => name);
  const rivals = warps.filter((warp) => warpState(run, warp, cycle).reason === "not_chosen").length;
  const choice = !issuing.length
    ? "issues nothing"
    : rivals
      ? `${run.policy} picks ${issuing.join(" and ")}, of ${issuing.length + rivals} that could issue`
      : `issues for ${issuing.join(" and ")}`;
  return element(".group", element("b", `Core ${warps[0].core}, scheduler ${warps[0].scheduler}`), ` ${choice}`);
}

function drawWarps(view) {
  const { run, cycle, root, shownWarps } = view,
    pane = root.querySelector(".warps .pane"),
    resident = run.warpsAt(cycle);
  const cores = resident.length > shownWarps.length ? [...grouped(resident, ({ core }) => core)] : [];
  root
    .querySelector(".cores")
    .replaceChildren(
      ...cores.map(([core, [first]]) =>
        button(`core ${core}`, `core ${core}`, core === view.warp.core, () => view.choose(first)),
      ),
    );
  const schedulers = [...grouped(shownWarps, ({ core, scheduler }) => `${core} ${scheduler}`).values()];
  pane.replaceChildren(
    ...schedulers.flatMap((warps) => [schedulerHeading(view, warps), ...warps.map((warp) => warpRow(view, warp))]),
  );
  if (!schedulers.length) pane.append(element("p.note", "No warp is running."));
  if (view.revealed !== view.warp) reveal(pane, pane.querySelector(".current"));
  view.revealed = view.warp;
}

function drawLegend({ run, root }) {
  const reasons = new Set(
    run.warps.flatMap(({ issues }) => issues.flatMap(({ delays }) => delays.map(({ reason }) => reason))),
  );
  root
    .querySelector(".legend")
    .replaceChildren(
      ...["issued", "executing", ...reasons].map((reason) =>
        tinted(element("span.state", reason.replace("_", " ")), `var(--${reason})`),
      ),
    );
}

function pathRows(run, issue) {
  if (!issue?.paths.length) return [];
  const row = (strip, text) => element(".path", strip, element("span", text)),
    at = (pc) => run.lineOf(issue.warp, pc);
  return element(
    ".paths",
    row(maskStrip(issue.active), `running at ${at(issue.pc)}: ${lanesText(issue.active)}`),
    issue.paths.map(({ kind, pc, lanes, arrived }) =>
      row(
        laneStrip(
          (lane) =>
            hasBit(lanes, lane) && (kind !== Path.reconvergence || hasBit(arrived, lane) ? "parted" : "guarded"),
          lanesText(lanes),
        ),
        `${PATH_WORDS[kind]} ${at(pc)}: ${lanesText(lanes)}${arrived ? `; ${bitsOf(arrived).length} are there` : ""}`,
      ),
    ),
  );
}

// A row for each instruction, as in a textbook's pipeline diagram: its wait, its issue, and the time until its result.
function drawPipeline({ run, cycle, warp, root, axis }) {
  const ROWS = 8,
    AHEAD = 2;
  root.querySelector(".pipeline h2").textContent = warp ? `Instructions of ${warp.name}` : "Instructions";
  const pane = root.querySelector(".pipeline .pane");
  if (!warp) return pane.replaceChildren();
  const index = countUpTo(warp.issues, cycle - 1),
    next = warp.issues[index];
  const count = Math.max(AHEAD + 1, ROWS - (next?.paths.length ? next.paths.length + 1 : 0));
  const first = Math.max(0, index + AHEAD + 1 - count),
    issues = warp.issues.slice(first, first + count);
  const isWaiting = next?.awaited && cycle < next.delays[0].end;
  const producer =
    isWaiting && warp.issues.find((issue) => issue.pc === next.awaited[1] && issue.cycle === next.awaited[2]);
  if (producer && !issues.includes(producer)) issues[0] = producer;
  pane.replaceChildren(
    ...[
      pathRows(run, next),
      element(".row", element("span"), element("span"), axis.ruler()),
      issues.map((issue) => {
        const done =
          issue.done ??
          Math.max(issue.cycle, ...issue.requests.map(({ request }) => Math.min(request.ended, run.last + 1)));
        const text = element("code", issue.code.text),
          tag = issue === producer && element("span.tag.parted", `gives ${next.awaited[0]}`);
        text.title = `${issue.code.text}, ${run.lineOf(warp, issue.pc)}`;
        return element(
          `.row.${issue === next ? "current" : issue.cycle > cycle ? "later" : ""}`,
          element("span.number", issue.cycle),
          element("span.instruction", text, tag),
          axis.timeline([...issue.delays, { cycle: issue.cycle, end: done, reason: "executing" }, issueBar(issue)]),
        );
      }),
    ].flat(),
  );
}
