// Works a graph's slider, and opens its states. The report and the editor's panel both run this.

import { frameGraphs } from "./graph.js";

class Explorer {
  /** @param {Element} root */
  constructor(root) {
    this.root = root;
    this.stage = this.find(".stage");
    this.inspector = this.find(".inspector");
    this.menu = /** @type {HTMLSelectElement} */ (this.find("select"));
    const templates = [...root.querySelectorAll("template")];
    /** The picture of each level of detail. The one that is shown first has an empty template. */
    this.levels = templates
      .filter((template) => template.matches(".level"))
      .map(({ content }) => content.firstElementChild ?? this.find("figure"));
    /** @type {Map<string, DocumentFragment>} By state, its table. */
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
      // A smaller picture may end above the place that the reader had scrolled to.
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
      // The button is gone, and the focus must not go with it.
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
   * @param {string | null} edge The row to bring out.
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

  /** Brings out the open state and its edges. */
  highlight() {
    for (const part of this.stage.querySelectorAll("[data-state]")) {
      part.classList.toggle("current", part.getAttribute("data-state") === this.menu.value);
    }
  }

  /** Scrolls to the open state, if it is drawn. */
  reveal() {
    const state = this.stage.querySelector(".current:not(.edge)");
    state?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

export function makeExplorable() {
  for (const root of document.querySelectorAll(".explorer")) new Explorer(root);
  frameGraphs(document);
}
