// Draws timelines, from the data of `src/timeline/data.rs`. The report and the editor's panel both run this.

import { clamp, counted, element, find, keyOffset, whenSeen } from "./dom.js";

/**
 * Steps count from 0. The per-step arrays have an item for each step in `spans`.
 * @typedef {object} TimelineData
 * @property {number} length
 * @property {[number, number][]} spans
 * @property {number | null} marked
 * @property {{ after: number, time: string | null, late: number | null } | null} deadline
 * @property {string[]} names
 * @property {{ label: string, depth: number, cells: string | string[] }[]} rows
 * @property {string[] | null} times
 * @property {string[] | null} tags
 * @property {({ uri: string, line: number, character: number } | null)[] | null} links
 * @property {string[]} namings
 * @property {string | null} omitted
 */

/**
 * A column shows a step, the deadline, or an ellipsis for omitted steps. `step` is the step's
 * number, and `at` is its index in the per-step arrays. Both are -1 in other columns.
 * @typedef {{ kind: "step" | "deadline" | "gap", step: number, at: number, name: string }} Column
 */

/** A character's width in pixels, and the most characters of a step's name and of a value. */
const CHARACTER = 7.25;
const NAME_LENGTH = 32;
const VALUE_LENGTH = 20;

/** In print, the steps are split into bands (separate tables) of at most this width in pixels. */
const BAND = 420;

/**
 * If a timeline has more than `PAPER_STEPS` steps, only the steps within `PAPER_REACH` of the
 * deciding step, the deadline or the late step are printed.
 */
const PAPER_STEPS = 40;
const PAPER_REACH = 5;

/** A late step that is further than this from the deciding step may be scrolled out of view. */
const NEAR_STEPS = 6;

/** @type {WeakMap<Element, Timeline>} */
const timelines = new WeakMap();

export class Timeline {
  /** The step that the reader has picked. */
  current = -1;

  /**
   * @param {HTMLElement} root
   * @param {TimelineData} data
   * @param {number} room The available width in pixels.
   */
  constructor(root, data, room) {
    this.root = root;
    this.data = data;
    this.room = room;
    this.steps = data.spans.flatMap(([start, end]) =>
      Array.from({ length: end - start }, (_, offset) => start + offset),
    );
    this.landmarks = [data.marked ?? 0, data.deadline?.after, data.deadline?.late].filter(
      (step) => typeof step === "number",
    );
    timelines.set(root, this);
    this.draw(matchMedia("print").matches);
  }

  /** @param {boolean} isOnPaper */
  draw(isOnPaper) {
    const isCut = isOnPaper && this.steps.length > PAPER_STEPS;
    /** @param {number} step */
    const isKept = (step) =>
      !isCut || this.landmarks.some((landmark) => Math.abs(step - landmark) <= PAPER_REACH);
    const columns = this.columns(isKept);
    const shown = this.steps.filter(isKept).length;
    const { length, namings, omitted } = this.data;
    const notes = [shown < length ? `${shown} of the ${length} steps are shown.` : null, omitted];
    const readout = element("p", "readout");
    readout.role = "status";
    this.root.replaceChildren(
      ...(isOnPaper
        ? this.bands(columns).map((band) => this.table(band))
        : [this.scroller(columns), this.shortcut()]),
      readout,
      ...namings.map((naming) => element("p", "naming", [element("code", "", [naming])])),
      ...notes.filter((note) => note !== null).map((note) => element("p", "omitted", [note])),
    );
  }

  /** Makes a button that scrolls to the late step, if that is far from the deciding step. */
  shortcut() {
    const { deadline, marked } = this.data;
    const late = deadline?.late ?? 0;
    if (late - (marked ?? 0) <= NEAR_STEPS) return "";
    const button = element("button", "link", [`Go to the late step (step ${late + 1})`]);
    button.addEventListener("click", () => {
      this.pick(late);
    });
    return button;
  }

  /** @param {(step: number) => boolean} isKept */
  columns(isKept) {
    /** @type {Column[]} */
    const columns = [];
    /** @type {Column} */
    const gap = { kind: "gap", step: -1, at: -1, name: "" };
    let next = 0;
    this.steps.forEach((step, at) => {
      if (!isKept(step)) return;
      if (step > next) columns.push(gap);
      columns.push({ kind: "step", step, at, name: shortened(this.data.names[at], NAME_LENGTH) });
      if (step === this.data.deadline?.after) {
        columns.push({ ...gap, kind: "deadline", name: "deadline" });
      }
      next = step + 1;
    });
    return next < this.data.length ? [...columns, gap] : columns;
  }

  /**
   * Estimates a column's minimum width, ignoring its name. A time can wrap at its spaces.
   * @param {Column} column
   */
  width(column) {
    const { rows, tags } = this.data;
    const values = rows.map(({ cells }) => shortened(cells[column.at], VALUE_LENGTH));
    const texts = [...this.time(column).split(" "), tags?.[column.at] ?? "", ...values];
    return Math.max(32, ...texts.map((text) => pixels(text) * 0.92 + 10));
  }

  /** @param {Column} column */
  time({ kind, at }) {
    return (kind === "deadline" ? this.data.deadline?.time : this.data.times?.[at]) ?? "";
  }

  /** @param {Column[]} columns */
  bands(columns) {
    /** @type {Column[][]} */
    const bands = [[]];
    let used = 0;
    for (const column of columns) {
      // A band never starts with an ellipsis.
      if (used > 0 && used + this.width(column) > BAND && column.kind !== "gap") {
        bands.push([]);
        used = 0;
      }
      used += this.width(column);
      bands.at(-1)?.push(column);
    }
    return bands;
  }

  /**
   * Builds the scrolling table for the screen. Step names are slanted if they do not fit side by
   * side.
   * @param {Column[]} columns
   */
  scroller(columns) {
    const table = this.table(columns);
    const names = columns.map((column) => pixels(column.name));
    const least = columns.map((column) => this.width(column));
    const upright = least.map((width, index) => Math.max(width, (names[index] ?? 0) + 14));
    const labels = Math.min(pixels(this.data.rows[0]?.label ?? ""), 0.4 * this.room);
    const longest = Math.max(...names);
    const isSlanted = longest > 40 && sum(upright) > this.room - labels;
    // The style sheet rotates names by 35 degrees, so the last names overhang the table.
    const reaches = names.map((name, index) => name * 0.82 - sum(least.slice(index)) + 20);
    const overhang = isSlanted ? Math.max(0, ...reaches) : 0;
    table.classList.toggle("slanted", isSlanted);
    table.style.setProperty("--rise", `${longest * 0.574 + 22}px`);
    table.style.setProperty("--overhang", `${overhang}px`);
    table.style.setProperty("--steps", `${sum(isSlanted ? least : upright) + overhang}px`);

    const scroll = element("div", "scroll", [table]);
    scroll.tabIndex = 0;
    scroll.role = "group";
    scroll.ariaLabel = "Steps. The left and right arrow keys pick one.";
    scroll.addEventListener("keydown", (event) => {
      const by = keyOffset(event, { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity });
      if (by) this.move(by);
    });
    scroll.addEventListener("click", ({ target }) => {
      const step = /** @type {Element} */ (target).closest("[data-step]");
      if (step) this.pick(Number(step.getAttribute("data-step")));
    });
    // The deciding step is revealed last, so it is visible even if the late step is far from it.
    whenSeen(scroll, () => {
      for (const step of this.landmarks.toReversed()) this.reveal(step);
    });
    return scroll;
  }

  /** @param {Column[]} columns */
  table(columns) {
    const { length, marked, deadline, rows, times, tags } = this.data;
    /**
     * @param {string} className
     * @param {Node | string} label
     * @param {(column: Column, index: number) => HTMLElement} cell
     */
    const row = (className, label, cell) => {
      const cells = columns.map((column, index) => this.decorated(cell(column, index), column));
      const heading = Object.assign(element(label ? "th" : "td", "label", [label]), {
        scope: "row",
      });
      return element("tr", className, [heading, ...cells]);
    };
    /** @param {string} text */
    const plain = (text) => element("td", "", [text]);
    const head = [
      row("names", "", (column) => this.heading(column)),
      row("axis index", "step", ({ kind, step }) =>
        plain(kind === "gap" ? "…" : step >= 0 && step < length ? String(step + 1) : ""),
      ),
    ];
    const origin = `time from step ${Math.min((marked ?? 0) + 1, length)}`;
    if (times) head.push(row("axis time", origin, (column) => plain(this.time(column))));
    if (tags) head.push(row("axis tags", "named", ({ at }) => plain(tags[at] ?? "")));

    const body = rows.map(({ label, depth, cells }) => {
      const code = element("code", "", [label]);
      code.style.setProperty("--depth", String(depth));
      if (typeof cells !== "string") {
        return row("values", code, ({ at }) => plain(shortened(cells[at], VALUE_LENGTH)));
      }
      return row("truths", code, (_, index) => truth(cells, columns, index));
    });
    const foot = row("", "", ({ step }) => {
      if (step === deadline?.late) return plain("late");
      return element("td", "", step === marked ? [element("i", "pointer")] : []);
    });
    const table = element("table", "", [
      element("thead", "", head),
      element("tbody", "", body),
      element("tfoot", "", [foot]),
    ]);
    table.ariaLabel = `Timeline of ${counted(length, "step")}`;
    if (marked !== null && rows.length > 0) table.ariaLabel += `, decided at step ${marked + 1}`;
    return table;
  }

  /** @param {Column} column */
  heading({ kind, at, name }) {
    const heading = element("th", kind === "step" ? "step" : "", [element("span", "name", [name])]);
    heading.scope = "col";
    if (this.data.links?.[at]) Object.assign(heading, { role: "link", tabIndex: 0 });
    return heading;
  }

  /**
   * Adds the classes, the tooltip and the data attributes that all cells of a column share.
   * @param {HTMLElement} cell
   * @param {Column} column
   */
  decorated(cell, { kind, step, at }) {
    if (kind !== "step") {
      cell.classList.add(kind);
      return cell;
    }
    cell.classList.toggle("marked", step === this.data.marked);
    cell.classList.toggle("late", step === this.data.deadline?.late);
    cell.classList.toggle("named", Boolean(this.data.tags?.[at]));
    cell.title = this.contents(at).join("\n");
    Object.assign(cell.dataset, { step }, this.data.links?.[at]);
    return cell;
  }

  /**
   * Returns a step's full name and its values.
   * @param {number} at
   */
  contents(at) {
    const { names, tags, rows } = this.data;
    const values = rows.filter(({ cells }) => typeof cells !== "string" && cells[at]);
    const name = [names[at], tags?.[at]].filter(Boolean).join(" ");
    return [name, ...values.map(({ label, cells }) => `${label}: ${cells[at] ?? ""}`)];
  }

  /** @param {number} by */
  move(by) {
    const from = this.steps.indexOf(this.current >= 0 ? this.current : (this.data.marked ?? -1));
    this.pick(this.steps[clamp(from + by, 0, this.steps.length - 1)] ?? 0);
  }

  /**
   * Selects a step, and describes its column in the line below the table.
   * @param {number} step
   */
  pick(step) {
    this.current = step;
    for (const cell of this.root.querySelectorAll("[data-step]")) {
      cell.classList.toggle("current", cell.getAttribute("data-step") === String(step));
    }
    this.reveal(step);
    const [at, { rows }] = [this.steps.indexOf(step), this.data];
    const holding = rows.filter(({ cells }) => typeof cells === "string" && cells[at] === "1");
    const lead = holding.length > 0 ? " Here holds: " : " No row holds here.";
    find(this.root, ".readout").replaceChildren(
      element("b", "", [`Step ${step + 1}: ${this.contents(at).join(", ")}.`]),
      rows.length > 0 ? lead : "",
      element("code", "", [holding.map(({ label }) => label).join(" · ")]),
    );
  }

  /**
   * Scrolls sideways until a step is visible between the labels and the right edge.
   * @param {number} step
   */
  reveal(step) {
    const scroll = this.root.querySelector(".scroll");
    const box = scroll?.querySelector(`[data-step="${step}"]`)?.getBoundingClientRect();
    if (!scroll || !box) return;
    const left = find(scroll, ".label").getBoundingClientRect().right;
    const { right } = scroll.getBoundingClientRect();
    // A slanted name needs space to the right of its column.
    const margin = Math.min(120, (right - left - box.width) * 0.75);
    if (box.left < left) scroll.scrollLeft -= left - box.left + margin / 6;
    else if (box.right + margin > right) scroll.scrollLeft += box.right + margin - right;
  }
}

/**
 * Makes a cell with a segment of a bar if the subformula holds, or else with a dot. A bar continues
 * through a deadline's column.
 * @param {string} truths
 * @param {Column[]} columns
 * @param {number} index
 */
function truth(truths, columns, index) {
  /** @param {number} by */
  const holdsBeside = (by) => {
    const beside = columns[index + (columns[index + by]?.kind === "deadline" ? 2 * by : by)];
    return truths[beside?.at ?? -1] === "1";
  };
  const [before, after, column] = [holdsBeside(-1), holdsBeside(1), columns[index]];
  if (column?.kind !== "step") {
    return element("td", column?.kind === "deadline" && before && after ? "holds" : "");
  }
  if (truths[column.at] !== "1") return element("td", "fails");
  return element("td", `holds${before ? "" : " starts"}${after ? "" : " ends"}`);
}

/**
 * Truncates a text in the middle, because names often differ only at the end.
 * @param {string | undefined} text
 * @param {number} length
 */
function shortened(text, length) {
  const characters = Array.from(text ?? "");
  if (characters.length <= length) return text ?? "";
  return [...characters.slice(0, length / 2), "…", ...characters.slice(1 - length / 2)].join("");
}

/**
 * Estimates a text's width in pixels. East Asian characters and emoji count double.
 * @param {string} text
 */
function pixels(text) {
  return (text.length + (text.match(/[\u2e80-\ud7af\uff00-\uff60]/g)?.length ?? 0)) * CHARACTER;
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** Returns the width that is available to a timeline. All statements are equally wide. */
export function timelineRoom() {
  return find(document, "section").clientWidth - 40;
}

/** @param {Element} root */
export function timelineIn(root) {
  return timelines.get(root);
}

/** Draws the timeline of each element that has a `data-timeline` attribute. */
export function drawTimelines() {
  const roots = [...document.querySelectorAll("[data-timeline]")];
  const room = roots.length > 0 ? timelineRoom() : 0;
  for (const root of /** @type {HTMLElement[]} */ (roots)) {
    /** @type {unknown} */
    const data = JSON.parse(root.dataset.timeline ?? "");
    new Timeline(root, /** @type {TimelineData} */ (data), room);
  }
}
