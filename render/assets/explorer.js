// Runs a graph's detail slider, and shows the table of a selected state. The report and the
// editor's panel both run this.

import { frameGraphs } from "./graph.js";

class Explorer {
  /** @param {Element} root */
  constructor(root) {
    this.root = root;
    this.stage = this.find(".stage");
    this.inspector = this.find(".inspector");
    this.menu = /** @type {HTMLSelectElement} */ (this.find("select"));
    const templates = [...root.querySelectorAll("template")];
    /** The graph at each level of detail. The initial level's template is empty. */
    this.levels = templates
      .filter((template) => template.matches(".level"))
      .map(({ content }) => content.firstElementChild ?? this.find("figure"));
    /** @type {Map<string, DocumentFragment>} The table of each state. */
    this.tables = new Map();
    for (const { dataset, content } of templates) {
      if (dataset.opens === undefined) continue;
      this.tables.set(dataset.opens, content);
      this.menu.add(new Option(dataset.name, dataset.opens));
    }
    this.find(".tools").hidden = false;
    this.listen();
  }

  /** @param {string} selector */
  find(selector) {
    return /** @type {HTMLElement} */ (this.root.querySelector(selector));
  }

  listen() {
    const slider = this.root.querySelector("input");
    slider?.addEventListener("input", () => {
      this.stage.replaceChildren(this.levels[slider.valueAsNumber] ?? "");
      // A smaller graph may end above the current scroll position.
      if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
      frameGraphs(this.stage);
      this.highlight();
    });
    this.menu.addEventListener("change", () => {
      this.open(this.menu.value);
      this.reveal();
    });
    this.root.addEventListener("click", ({ target }) => {
      const part = /** @type {Element} */ (target).closest("[data-state], .close");
      if (!part) return;
      this.open(part.getAttribute("data-state") ?? "", part.getAttribute("data-edge"));
      if (!(part instanceof HTMLButtonElement)) return;
      // The clicked button has been removed or hidden, so another control takes the focus.
      (this.inspector.hidden ? this.menu : this.find(".close")).focus({ preventScroll: true });
      this.reveal();
    });
    this.root.addEventListener("keydown", (event) => {
      if (/** @type {KeyboardEvent} */ (event).key !== "Escape" || this.inspector.hidden) return;
      this.open("");
      this.menu.focus({ preventScroll: true });
    });
  }

  /**
   * Shows a state's table, or closes the inspector for a state that has none.
   * @param {string} state
   * @param {string | null} edge The row to highlight.
   */
  open(state, edge = null) {
    const table = this.tables.get(state);
    const body = this.find(".inspector .scroll");
    this.menu.value = table ? state : "";
    this.inspector.hidden = !table;
    body.replaceChildren(table?.cloneNode(true) ?? "");
    for (const button of body.querySelectorAll("button")) {
      button.disabled = !this.tables.has(button.dataset.state ?? "");
    }
    const row = [...body.querySelectorAll("tr")].find((row) => row.dataset.edge === edge);
    row?.classList.add("current");
    body.scrollTop = row ? row.offsetTop + 2 * row.offsetHeight - body.clientHeight : 0;
    this.highlight();
  }

  /** Highlights the selected state and its edges. */
  highlight() {
    for (const part of this.stage.querySelectorAll("[data-state]")) {
      part.classList.toggle("current", part.getAttribute("data-state") === this.menu.value);
    }
  }

  /** Scrolls to the selected state, if it is drawn. */
  reveal() {
    const state = this.stage.querySelector(".current:not(.edge)");
    state?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

export function makeExplorable() {
  for (const root of document.querySelectorAll(".explorer")) new Explorer(root);
  frameGraphs(document);
}
