// A recorded run, as stepper.cpp writes it, and its state at any cycle.
"use strict";

// These follow the enumerations of warp_tracker.h, request_tracker.h, observer.h and request.h.
const Path = { runnable: 0, atBarrier: 1, atCollective: 2, reconvergence: 3 };
const Place = { unit: 0, firstCache: 1, toL2: 2, l2: 3, dram: 4, toCore: 5, core: 6, done: 7 };
const Change = { fetching: 0, filled: 1, written: 2, evicted: 3, invalidated: 4 };
const OPERATIONS = ["read", "write", "atomic"];
const LANES = 32,
  WORDS_IN_SECTOR = 8,
  SECTORS = 4;

const range = (count) => Array.from({ length: count }, (_, i) => i);
const hasBit = (mask, bit) => ((mask >>> bit) & 1) === 1;
const bitsOf = (mask) => range(LANES).filter((bit) => hasBit(mask, bit));
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;

function lanesText(mask) {
  const lanes = bitsOf(mask),
    firsts = lanes.filter((lane, i) => lanes[i - 1] !== lane - 1);
  const lasts = lanes.filter((lane, i) => lanes[i + 1] !== lane + 1);
  const runs = firsts.map((first, i) => (first === lasts[i] ? first : `${first}–${lasts[i]}`));
  const stride = lanes[1] - lanes[0];
  const isRegular = runs.length > 4 && lanes.every((lane, i) => lane === lanes[0] + i * stride);
  return `${lanes.length === 1 ? "lane" : "lanes"} ${isRegular ? `${lanes[0]}, ${lanes[1]} … ${lanes.at(-1)}` : runs.join(", ")}`;
}

// How many of `items`, which are in order, come at or before `cycle`.
function countUpTo(items, cycle) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (items[middle].cycle <= cycle) low = middle + 1;
    else high = middle;
  }
  return low;
}
const lastUpTo = (items, cycle) => items[countUpTo(items, cycle) - 1];

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

class Run {
  constructor(data, reasons) {
    Object.assign(this, data);
    for (const program of this.programs) {
      program.at = new Map(program.code.map((instruction) => [instruction.key, instruction]));
      program.sourceAt = new Map(program.source.map((line) => [line.key, line]));
      // A `bsync` has the line of the branch that it closes, and some of a compiler's instructions have none.
      for (const instruction of program.code.toReversed()) {
        const next = program.at.get(instruction.key + 1),
          isMeeting = instruction.text === "bsync";
        if (next && isMeeting) instruction.ptx = next.ptx;
        if (next && (isMeeting || instruction.source.endsWith(":0"))) instruction.source = next.source;
      }
    }
    for (const launch of this.launches)
      Object.assign(launch, { cycle: launch.began, program: this.programs[launch.program] });
    for (const warp of this.warps) this.prepareWarp(warp, reasons);
    this.warps.sort((a, b) => a.core - b.core || a.scheduler - b.scheduler || a.slot - b.slot || a.began - b.began);
    this.prepareMemory();
    this.events = [...this.launchEvents(), ...this.warpEvents(), ...this.memoryEvents(), ...this.staleEvents()]
      .filter(({ cycle }) => cycle >= this.first && cycle <= this.last)
      .sort((a, b) => a.cycle - b.cycle);
  }

  prepareWarp(warp, reasons) {
    warp.program = this.launches[warp.launch].program;
    warp.name = `B${warp.block}·W${warp.index}`;
    const final = warp.issues.at(-1);
    warp.ended = warp.exits && final?.cycle <= this.last ? final.cycle : Infinity;
    for (const issue of warp.issues) {
      Object.assign(issue, {
        warp,
        lanes: issue.lanes ?? issue.active,
        requests: [],
        code: warp.program.at.get(issue.pc),
      });
      issue.paths = (issue.paths ?? []).map(([kind, pc, lanes, arrived]) => ({ kind, pc, lanes, arrived }));
      issue.since = issue.cycle - (issue.delays ?? []).reduce((sum, [length]) => sum + length, 0);
      let end = issue.since;
      issue.delays = (issue.delays ?? []).map(([length, reason, text]) => ({
        cycle: end,
        end: (end += length),
        reason: reason ? reasons[reason] : "not_chosen",
        text: this.texts[text],
      }));
    }
  }

  prepareMemory() {
    const issues = new Map(
      this.warps.flatMap((warp) =>
        warp.issues.map((issue) => [[warp.core, warp.slot, issue.pc, issue.cycle].join(), issue]),
      ),
    );
    for (const request of this.requests) {
      request.name = this.texts[request.name];
      request.stops = request.stops.map(([cycle, place, text]) => ({ cycle, place, text: this.texts[text] }));
      request.began = request.stops[0].cycle;
      request.ended = request.stops.find(({ place }) => place === Place.done)?.cycle ?? Infinity;
      // A wave of two warps shares its requests.
      request.lanes.forEach((lanes, half) => {
        const issue = lanes && issues.get([request.core, request.slot + half, request.pc, request.issued].join());
        if (!issue) return;
        issue.requests.push({ request, lanes });
        request.warp ??= issue.warp;
      });
    }
    for (const cache of this.caches) {
      cache.name = `${cache.label} of ${cache.cores.length > 1 ? "cores" : "core"} ${cache.cores.join(", ")}`;
      cache.changes = this.lines.filter((line) => this.caches[line.cache] === cache);
      cache.bySegment = grouped(cache.changes, (line) => line.segment);
    }
    this.caches.sort((a, b) => a.cores[0] - b.cores[0]);
    this.l2BySegment = grouped(this.l2, (held) => held.segment);
    this.writesBySegment = grouped(
      this.requests.filter(({ operation }) => operation),
      (request) => request.segment,
    );
  }

  // Where an instruction stands, in the best terms that the program has.
  lineOf(warp, pc) {
    const instruction = warp.program.at.get(pc),
      source = warp.program.sourceAt.get(instruction.source);
    return source?.number ? `line ${source.number}` : `PTX line ${instruction.ptx}`;
  }

  warpsAt(cycle) {
    return cycle > this.last ? [] : this.warps.filter((warp) => warp.began <= cycle && cycle <= warp.ended);
  }

  // The instruction that a warp issues in this cycle, or waits to issue.
  issueAt(warp, cycle) {
    return warp.issues[countUpTo(warp.issues, cycle - 1)];
  }

  // What a cache holds, a line for each set and way.
  linesAt(cache, cycle) {
    const changes = cache.changes.slice(0, countUpTo(cache.changes, cycle));
    const slots = new Map(changes.map((line) => [line.set * cache.ways + line.way, line]));
    return [...slots.values()].filter((line) => line.segment !== undefined && line.change < Change.evicted);
  }

  // A cache's copy of a segment, which may be several short lines: the line of each sector, if there is one.
  copyAt(cache, segment, cycle) {
    const changes = cache.bySegment.get(segment) ?? [];
    const lines = [...new Map(changes.slice(0, countUpTo(changes, cycle)).map((line) => [line.offset, line])).values()];
    return range(SECTORS).map((sector) => lines.find((line) => hasBit(line.present | line.pending, sector)));
  }

  wordOf(held, word) {
    const bytes = this.texts[held.bytes].substr(8 * word, 8).match(/../g);
    return parseInt(bytes.reverse().join(""), 16);
  }

  l2At(segment, cycle) {
    return lastUpTo(this.l2BySegment.get(segment) ?? [], cycle);
  }

  // The words of a line that the L2 has newer values of. Those that the core's own store has yet to bring it are not.
  staleWords(cache, line, cycle) {
    const l2 = this.l2At(line.segment, cycle);
    if (!l2 || l2.bytes === line.bytes) return [];
    const isOnItsWay = (request) =>
      cache.cores.includes(request.core) && lastUpTo(request.stops, cycle)?.place < Place.l2;
    const ahead = (this.writesBySegment.get(line.segment) ?? [])
      .filter(isOnItsWay)
      .reduce((all, { sectors }) => all | sectors, line.dirty);
    return range(SECTORS * WORDS_IN_SECTOR).filter(
      (word) =>
        hasBit(line.present & ~ahead, Math.floor(word / WORDS_IN_SECTOR)) &&
        this.wordOf(line, word) !== this.wordOf(l2, word),
    );
  }

  launchEvents() {
    return this.launches.map(({ cycle, program }) => ({ cycle, kind: "launch", text: `${program.name} is launched` }));
  }

  *warpEvents() {
    for (const warp of this.warps) {
      for (const [index, issue] of warp.issues.entries()) {
        const { cycle, active } = issue,
          before = warp.issues[index - 1];
        const meetings = ({ paths }) => paths.filter(({ kind }) => kind === Path.reconvergence).length;
        if (before && before.active !== active) {
          const verb =
            meetings(issue) < meetings(before) && active & ~before.active
              ? "reconverges"
              : active & before.active
                ? "diverges"
                : "changes path";
          const text = `${warp.name} ${verb}: ${lanesText(active)} at ${this.lineOf(warp, issue.pc)}`;
          if (issue.paths.length || before.paths.length)
            yield { cycle: Math.min(issue.since, cycle), kind: "divergence", warp, text };
        }
        yield { cycle, kind: "warp", warp, text: `${warp.name} issues ${issue.code.text}` };
        if (issue.passes?.some(([, , isRepeat]) => isRepeat))
          yield {
            cycle,
            kind: "banks",
            warp,
            text: `${warp.name} has a bank conflict: ${plural(issue.passes.length, "pass")}`,
          };
      }
    }
  }

  *memoryEvents() {
    for (const request of this.requests) {
      const { warp, segment } = request,
        whose = warp ? `${warp.name}'s` : `core ${request.core}'s`;
      for (const { cycle, text, place } of request.stops) {
        if (place !== Place.unit)
          yield {
            cycle,
            kind: "memory",
            warp,
            segment,
            text: `${whose} ${OPERATIONS[request.operation]} of ${request.name}: ${text}`,
          };
      }
    }
    const verbs = [, "is filled with", , "evicts", "invalidates"];
    for (const cache of this.caches) {
      for (const { cycle, change, segment } of cache.changes) {
        if (verbs[change] && segment !== undefined)
          yield {
            cycle,
            kind: "memory",
            segment,
            text: `The ${cache.name} ${verbs[change]} ${this.segments[segment]}`,
          };
      }
    }
  }

  *staleEvents() {
    for (const cache of this.caches) {
      for (const [segment, changes] of cache.bySegment) {
        const isStale = (cycle) =>
          this.copyAt(cache, segment, cycle).some((line) => line && this.staleWords(cache, line, cycle).length);
        const moments = [
          ...(this.l2BySegment.get(segment) ?? []),
          ...changes.filter(({ change }) => change === Change.filled),
        ];
        for (const cycle of new Set(moments.map((moment) => moment.cycle))) {
          if (isStale(cycle) && !isStale(cycle - 1))
            yield {
              cycle,
              kind: "stale",
              segment,
              text: `The ${cache.name} has a stale copy of ${this.segments[segment]}: the L2's is newer`,
            };
        }
      }
    }
  }
}
