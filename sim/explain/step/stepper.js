// The stepper's controls: one cycle for all runs, and in each run a chosen warp and a watched line.
"use strict";

const control = (id) => document.getElementById(id);

class RunView {
  constructor(run, root, stepper) {
    Object.assign(this, { run, root, stepper });
    this.code = new CodePanel(this);
    root.querySelector(".follow").onclick = () => this.watch(undefined);
    root.querySelector(".format").onchange = () => this.draw();
    const launches = [...grouped(run.warps, ({ launch }) => launch).values()];
    root.style.setProperty("--warps", Math.max(1, ...launches.map(({ length }) => length)));
    drawLegend(this);
  }

  choose(warp) {
    this.warp = warp;
    this.draw();
  }

  chooseNext() {
    const warps = this.run.warpsAt(this.cycle);
    this.choose(warps[(warps.indexOf(this.warp) + 1) % warps.length] ?? this.warp);
  }

  watch(segment) {
    this.watched = segment;
    this.draw();
  }

  segmentButton(key, segment, label) {
    const made = button(key, label, segment === this.segment, () => this.watch(segment));
    made.className = "segment";
    return made;
  }

  eventsOf(kind) {
    return this.run.events.filter(
      (event) => kind === "any" || (event.kind === kind && (kind !== "warp" || event.warp === this.warp)),
    );
  }

  draw() {
    const MOST_WARPS_OF_ALL_CORES = 16,
      { run, root, stepper } = this,
      focused = root.querySelector(":focus")?.dataset.key;
    const cycle = (this.cycle = Math.min(stepper.cycle, run.last + 1)),
      warps = run.warpsAt(cycle);
    if (!warps.includes(this.warp)) this.warp = warps[0] ?? this.warp ?? run.warps[0];
    this.shownWarps = warps.filter(({ core }) => warps.length <= MOST_WARPS_OF_ALL_CORES || core === this.warp.core);
    this.axis = new TimeAxis(cycle, Number(control("span").value), (target) => stepper.goTo(target));
    this.format = root.querySelector(".format").value;
    const past = run.events.slice(0, countUpTo(run.events, cycle));
    const touched = past.filter(({ segment }) => run.l2BySegment.has(segment));
    this.segment = this.watched ?? (touched.findLast(({ warp }) => warp === this.warp) ?? touched.at(-1))?.segment;

    this.drawEvents(past);
    this.code.draw(this);
    for (const panel of [drawWarps, drawPipeline, drawAccess, drawMemory]) panel(this);
    if (focused) root.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  }

  drawEvents(past) {
    const MOST_EVENTS = 40,
      { run, root, cycle } = this,
      launch = lastUpTo(run.launches, cycle);
    const which =
      run.launches.length > 1 ? `, launch ${run.launches.indexOf(launch) + 1} of ${run.launches.length}` : "";
    root.querySelector(".moment").textContent =
      cycle > run.last
        ? `ended with cycle ${run.last}`
        : `cycle ${cycle} of ${run.last}${launch ? ` in ${launch.program.name}${which}` : ""}`;
    const isRoutine = ({ kind }) => kind === "warp" || kind === "memory";
    const now = past.filter((event) => event.cycle === cycle).sort((a, b) => isRoutine(a) - isRoutine(b));
    const next = run.events[past.length],
      quiet = `Nothing happens${next ? ` until cycle ${next.cycle}` : ""}.`;
    root
      .querySelector(".events")
      .replaceChildren(
        ...(!now.length
          ? [element("li.note", quiet)]
          : now.slice(0, MOST_EVENTS).map((event) => element(`li.${isRoutine(event) ? "" : "notable"}`, event.text))),
      );
  }
}

class Stepper {
  constructor({ runs, reasons }) {
    const roots = document.querySelectorAll(".run");
    this.views = runs.map((run, i) => new RunView(new Run(run, reasons), roots[i], this));
    this.first = Math.min(...runs.map(({ first }) => first));
    this.last = Math.max(...runs.map(({ last }) => last));
    for (const option of control("kind").options)
      option.disabled = option.value !== "warp" && !this.views.some((view) => view.eventsOf(option.value).length);
    for (const id of ["cycle", "slider"]) Object.assign(control(id), { min: this.first, max: this.last });
    this.listen();
    this.followAddress();
  }

  listen() {
    const actions = {
      back: () => this.goTo(this.cycle - 1),
      forward: () => this.goTo(this.cycle + 1),
      previous: () => this.goToEvent(-1),
      next: () => this.goToEvent(1),
      play: () => this.play(!this.timer),
    };
    for (const [id, act] of Object.entries(actions)) control(id).onclick = act;
    control("cycle").onchange = control("slider").oninput = ({ target }) => this.goTo(target.valueAsNumber);
    control("span").onchange = matchMedia("(prefers-color-scheme: dark)").onchange = () => this.goTo(this.cycle);
    window.onhashchange = () => this.followAddress();
    const keys = {
      ArrowLeft: actions.back,
      ArrowRight: actions.forward,
      p: actions.previous,
      n: actions.next,
      " ": actions.play,
      Home: () => this.goTo(this.first),
      End: () => this.goTo(this.last),
      w: () => this.views.forEach((view) => view.chooseNext()),
    };
    document.onkeydown = (event) => {
      const act = keys[event.key] ?? keys[event.key.toLowerCase()],
        isLetter = /^[a-z]$/i.test(event.key);
      const targetUsesIt = !isLetter && event.target.matches(event.key === " " ? "button, select" : "#cycle");
      if (!act || targetUsesIt || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      act();
    };
  }

  // page.html#120 opens at cycle 120.
  followAddress() {
    this.goTo(parseInt(location.hash.slice(1), 10) || this.first);
  }

  goTo(cycle) {
    if (!Number.isNaN(cycle)) this.cycle = Math.max(this.first, Math.min(this.last, Math.round(cycle)));
    control("cycle").value = control("slider").value = this.cycle;
    for (const view of this.views) view.draw();
  }

  // Returns whether there was one. An event of a chosen kind brings its warp and its line into view.
  goToEvent(direction) {
    const kind = control("kind").value;
    const nearest = this.views.map((view) => {
      const events = view.eventsOf(kind);
      return direction > 0 ? events[countUpTo(events, this.cycle)] : lastUpTo(events, this.cycle - 1);
    });
    const cycles = nearest.filter(Boolean).map(({ cycle }) => cycle);
    if (!cycles.length) return false;
    const cycle = direction > 0 ? Math.min(...cycles) : Math.max(...cycles);
    this.views.forEach((view, i) => {
      if (kind === "any" || nearest[i]?.cycle !== cycle) return;
      view.warp = nearest[i].warp ?? view.warp;
      if (kind === "stale") view.watched = nearest[i].segment;
    });
    this.goTo(cycle);
    return true;
  }

  play(isOn) {
    const MILLISECONDS = 400;
    clearInterval(this.timer);
    this.timer = isOn && setInterval(() => this.goToEvent(1) || this.play(false), MILLISECONDS);
    control("play").setAttribute("aria-pressed", isOn);
  }
}

new Stepper(JSON.parse(control("data").textContent));
