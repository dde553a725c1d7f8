// The small pieces that the stepper's panels are made of.
"use strict";

// Text always goes in as text. `kind` is "tag.class.class".
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag || "div");
  made.classList.add(...classes.filter(Boolean));
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

// Panels are drawn anew at each step, and the focus finds its button again by `key`.
function button(key, label, isPressed, act) {
  const made = Object.assign(element("button", label), { type: "button", onclick: act });
  made.dataset.key = key;
  made.setAttribute("aria-pressed", isPressed);
  return made;
}

function tinted(made, tint) {
  made.style.setProperty("--tint", tint);
  return made;
}

// A cell for each lane, lane 0 first. `classOf` gives each its class.
function laneStrip(classOf, description) {
  const strip = element(
    ".strip",
    range(LANES).map((lane) => element(`i.${classOf(lane) || ""}`)),
  );
  Object.assign(strip, { title: description, role: "img", ariaLabel: description });
  return strip;
}

const maskStrip = (mask) => laneStrip((lane) => hasBit(mask, lane) && "on", lanesText(mask));

function sectorMarks(classOf) {
  return element(
    "span.sectors",
    range(SECTORS).map((sector) => element(`i.${classOf(sector) || ""}`)),
  );
}

// Scrolls a panel, but never the page.
function reveal(pane, row) {
  if (!row) return;
  const outer = pane.getBoundingClientRect(),
    inner = row.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
}

// The cycles around the present one, which all timelines share.
class TimeAxis {
  constructor(cycle, span, goTo) {
    Object.assign(this, { cycle, span, goTo, first: cycle - (span * 3) / 4, colours: {} });
    this.end = this.first + span;
  }

  // `bars` are {cycle, end, reason}. A canvas has a pixel for each cycle, and the style sheet stretches it.
  timeline(bars, clicked = () => {}) {
    const canvas = Object.assign(element("canvas"), { width: this.span, height: 1 }),
      pen = canvas.getContext("2d");
    for (const { cycle, end, reason } of [{ cycle: this.first, end: this.end, reason: "page" }, ...bars]) {
      pen.fillStyle = this.colours[reason] ??= colour(reason);
      pen.fillRect(cycle - this.first, 0, Math.max(end - cycle, this.span / 256), 1);
    }
    const made = element(`.timeline.${this.span <= 64 ? "ruled" : ""}`, canvas);
    made.style.setProperty("--span", this.span);
    made.onclick = ({ clientX }) => {
      const { left, width } = made.getBoundingClientRect();
      clicked();
      this.goTo(this.first + Math.floor(((clientX - left) / width) * this.span));
    };
    return made;
  }

  ruler() {
    return element(
      ".ruler",
      range(4)
        .map((i) => this.first + (i * this.span) / 4)
        .map((cycle) => element("span", cycle >= 0 && `${cycle}`)),
    );
  }
}
