// Lets the reader filter and sort a list of traces, and open any of them.

import { clamp, counted, element, find, keyOffset } from "./dom.js";
import { frameGraphs } from "./graph.js";
import { Listing } from "./listing.js";
import { Timeline, timelineIn, timelineRoom } from "./timeline.js";

/** The number of rows that are rendered at a time on screen, and the number that are printed. */
const DRAWN = 16;
const PRINTED = 10;

/** The number of characters at the end of a name that stay visible when it is truncated. */
const NAME_END = 8;

export class TraceList {
  /** @type {number[]} The traces that pass the filter. */
  matches = [];
  /** The index of the selected row in `matches`. */
  chosen = 0;
  /** The trace whose timeline is shown. The HTML already contains the first trace's. */
  opened = 0;

  /**
   * @param {HTMLElement} root
   * @param {string} id
   */
  static async start(root, id) {
    return new TraceList(root, id, await Listing.read(root));
  }

  /**
   * @param {HTMLElement} root
   * @param {string} id
   * @param {Listing} listing
   */
  constructor(root, id, listing) {
    this.root = root;
    this.id = id;
    this.listing = listing;
    this.noun = root.dataset.noun ?? "";
    this.list = find(root, ".list");
    this.input = /** @type {HTMLInputElement} */ (find(root, "input"));
    this.order = /** @type {HTMLSelectElement} */ (find(root, "select"));

    for (const part of /** @type {const} */ (["titles", "lateness"])) {
      const longest = listing.index[part].reduce((most, text) => Math.max(most, text.length), 0);
      root.style.setProperty(`--${part}`, `${longest && Math.min(longest + 3, 32)}ch`);
    }
    root.classList.add("live");
    find(root, ".controls").hidden = false;
    const keys = element("span", "keys", ["In the list: ↑ ↓ trace, ← → step"]);
    root.querySelector(".legend")?.append(keys);
    this.listen();
    void this.filter();
  }

  listen() {
    /** @param {KeyboardEvent} event */
    const move = (event) => {
      const ends = event.target === this.input ? {} : { Home: -Infinity, End: Infinity };
      const by = keyOffset(event, { ArrowUp: -1, ArrowDown: 1, PageUp: -5, PageDown: 5, ...ends });
      if (by) this.choose(this.chosen + by);
    };
    const filter = () => void this.filter();
    this.input.addEventListener("keydown", move);
    this.input.addEventListener("input", filter);
    this.order.addEventListener("input", filter);
    // After Back, the browser restores the controls' values, and may not fire an input event.
    addEventListener("pageshow", ({ persisted }) => persisted || setTimeout(filter));
    addEventListener("resize", () => {
      this.drawRows();
    });
    this.list.addEventListener("keydown", (event) => {
      move(event);
      const by = keyOffset(event, { ArrowLeft: -1, ArrowRight: 1 });
      if (by) timelineIn(find(this.root, ".timeline"))?.move(by);
    });
    this.list.addEventListener("scroll", () => {
      this.drawRows();
    });
    this.list.addEventListener("click", ({ target }) => {
      const row = /** @type {Element} */ (target).closest("[role=option]");
      if (row) this.choose(Number(row.ariaPosInSet) - 1);
    });
    find(this.root, ".previous").addEventListener("click", () => {
      this.choose(this.chosen - 1);
    });
    find(this.root, ".next").addEventListener("click", () => {
      this.choose(this.chosen + 1);
    });
  }

  /**
   * Applies the filter and the order. If the query is a trace's name, it selects that trace or says
   * why the trace is not in the list.
   */
  async filter() {
    const query = this.input.value.trim();
    const { trace, absence } = query ? await this.listing.findByName(query) : {};
    if (query !== this.input.value.trim()) return;
    const matches = this.listing.matches(query, this.order.value);
    const answer = find(this.root, ".answer");
    answer.replaceChildren(absence ?? "");
    if (trace !== undefined) {
      this.show([trace, ...matches.filter((other) => other !== trace)]);
    } else if (absence === undefined) {
      this.show(matches);
    } else {
      this.show([]);
      find(this.root, "output").textContent = "";
      if (matches.length === 0) return;
      const label = `Show the ${counted(matches.length, this.noun)} with “${query}” in the text`;
      const button = element("button", "link", [label]);
      button.addEventListener("click", () => {
        button.remove();
        this.show(matches);
        this.list.focus();
      });
      answer.append(" ", button);
    }
  }

  /** @param {number[]} matches */
  show(matches) {
    this.matches = matches;
    this.list.style.setProperty("--count", String(matches.length));
    for (const part of this.root.querySelectorAll(":scope > :is(.list, .trace, .legend)")) {
      part.toggleAttribute("hidden", matches.length === 0);
    }
    this.choose(0);
  }

  /** @param {number} position */
  choose(position) {
    const count = this.matches.length;
    this.chosen = clamp(position, 0, count - 1);
    const noun = this.noun.replace(/^./, (letter) => letter.toUpperCase());
    const scope = this.input.value.trim() ? "Match" : noun;
    find(this.root, "output").textContent =
      count > 0 ? `${scope} ${this.chosen + 1} of ${count}` : "No trace matches";
    find(this.root, ".previous").ariaDisabled = String(this.chosen === 0);
    find(this.root, ".next").ariaDisabled = String(this.chosen >= count - 1);

    const [top, bottom] = [this.chosen * this.rowHeight(), (this.chosen + 1) * this.rowHeight()];
    this.list.scrollTop = clamp(this.list.scrollTop, bottom - this.list.clientHeight, top);
    this.list.setAttribute("aria-activedescendant", `${this.id}-${this.chosen}`);
    this.drawRows();
    const trace = this.matches[this.chosen];
    if (trace !== undefined) void this.open(trace);
  }

  /** Reads the row height from the style sheet, as rows are taller on a phone. */
  rowHeight() {
    return parseFloat(getComputedStyle(this.list).getPropertyValue("--row"));
  }

  drawRows() {
    const first = Math.max(Math.floor(this.list.scrollTop / this.rowHeight()) - DRAWN / 4, 0);
    const rows = this.matches.slice(first, first + DRAWN).map((trace, offset) => {
      const [row, position] = [this.row(trace), first + offset];
      row.id = `${this.id}-${position}`;
      row.role = "option";
      row.ariaPosInSet = String(position + 1);
      row.ariaSetSize = String(this.matches.length);
      row.ariaSelected = String(position === this.chosen);
      row.style.setProperty("--position", String(position));
      return row;
    });
    find(this.list, "div").replaceChildren(...rows);
  }

  /** @param {number} trace */
  row(trace) {
    const { titles, reasons, lateness, lengths } = this.listing.index;
    const title = Array.from(titles[trace] ?? "");
    const parts = [title.slice(0, -NAME_END), title.slice(-NAME_END)];
    const [reason, steps] = [reasons[trace] ?? "", counted(lengths[trace] ?? 0, "step")];
    return element("div", "entry", [
      element(
        "b",
        "",
        parts.map((part) => element("span", "", [part.join("")])),
      ),
      element("span", "overrun", [lateness[trace] ?? ""]),
      element("span", "reason", [reason === steps ? "" : reason]),
      element("span", "faint", [steps]),
    ]);
  }

  /** @param {number} trace */
  async open(trace) {
    if (trace === this.opened) return;
    const entry = await this.listing.entry(trace);
    if (!entry || trace !== this.matches[this.chosen]) return;
    this.opened = trace;
    const [shown, timeline] = [find(this.root, ".trace"), element("div", "timeline")];
    if (entry.timeline) new Timeline(timeline, entry.timeline, timelineRoom());
    const path = shown.querySelector(".path");
    for (const part of [...shown.children]) if (part !== path) part.remove();
    shown.prepend(timeline);
    shown.insertAdjacentHTML("afterbegin", entry.caption);
    if (!path) return;
    find(path, "div").innerHTML = entry.path ?? "";
    frameGraphs(path);
  }

  /** Renders the list for printing: the first rows, and a note on what is left out. */
  drawExcerpt() {
    const [query, count] = [this.input.value.trim(), this.matches.length];
    const all = counted(count, this.noun) + (query ? ` with “${query}”` : "");
    const order = (this.order.selectedOptions[0]?.text ?? "").toLowerCase();
    const rows = this.matches.slice(0, PRINTED).map((trace) => this.row(trace));
    const listed = count > PRINTED ? `The first ${PRINTED} of ${all}` : all;
    const drawn = "Only one is drawn below. In a browser, the report can draw each of them.";
    find(this.root, ".excerpt").replaceChildren(
      element("p", "omitted", [count > 1 ? `${listed} (${order}):` : `${all}.`]),
      ...(count > 1 ? [...rows, element("p", "omitted", [drawn])] : []),
    );
  }
}
