// Lets the reader sort a table by any column, and filter it. The report and the editor's panel both run this.

import { counted, element, find } from "./dom.js";

/** A table with fewer rows needs no filter. */
const FILTERED_ROWS = 6;

/**
 * Turns the headings of the page's tables into sort buttons. A list of expandable rules counts as a
 * table too. A cell sorts by the number in its `data-order`, or by its text if it has `data-text`.
 * Other cells come last, and equal cells keep their original order.
 */
export function makeSortable() {
  for (const table of document.querySelectorAll(".sortable")) {
    const headings = [...find(table, ":scope > thead > tr, :scope > .headings").children];
    const body = find(table, ":scope > tbody, :scope > .checks");
    const rows = [...body.children];
    headings.forEach((heading, column) => {
      const button = element("button", "", [...heading.childNodes]);
      heading.append(button);
      button.addEventListener("click", () => {
        const descends = heading.ariaSort
          ? heading.ariaSort === "ascending"
          : heading.hasAttribute("data-descending");
        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = descends ? "descending" : "ascending";
        body.replaceChildren(...sorted(rows, column, descends ? -1 : 1));
        table.parentElement?.scrollTo({ top: 0 });
      });
    });
    const noun = table.getAttribute("data-filter");
    if (noun && rows.length >= FILTERED_ROWS) table.before(rowFilter(rows, noun));
  }
}

/**
 * Returns a row's cells. An expandable row has them in its `<summary>`.
 * @param {Element} row
 */
function cellsOf(row) {
  return [...(row.querySelector(":scope > summary") ?? row).children];
}

/**
 * @param {Element[]} rows
 * @param {number} column
 * @param {number} sign
 */
function sorted(rows, column, sign) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => {
    const cell = cellsOf(row)[column];
    const text = cell?.hasAttribute("data-text") ? cell.textContent : "";
    return { row, text, order: text ? 0 : Number(cell?.getAttribute("data-order") ?? NaN) };
  });
  // The difference of two infinite or missing numbers is NaN, which counts as a tie.
  keyed.sort(
    (a, b) =>
      Number(isNaN(a.order)) - Number(isNaN(b.order)) ||
      sign * (a.order - b.order || compare(a.text, b.text)),
  );
  return keyed.map(({ row }) => row);
}

/**
 * Makes a search box that shows only the rows that contain the query. If no row does, it shows the
 * rows that contain all of the query's words.
 * @param {Element[]} rows
 * @param {string} noun What a row is called.
 */
function rowFilter(rows, noun) {
  const [input, output] = [element("input"), element("output")];
  Object.assign(input, { type: "search", autocomplete: "off" });
  input.placeholder = input.ariaLabel = `Filter the ${noun}s`;
  const texts = rows.map((row) => find(row, "[data-text]").textContent.toLowerCase());
  input.addEventListener("input", () => {
    const query = input.value.trim().toLowerCase();
    const words = texts.some((text) => text.includes(query)) ? [query] : query.split(/\s+/);
    const kept = texts.map((text) => words.every((word) => text.includes(word)));
    rows.forEach((row, index) => row.toggleAttribute("hidden", !kept[index]));
    const count = `${kept.filter(Boolean).length} of ${counted(rows.length, noun)}`;
    output.textContent = query ? `Showing ${count} for “${input.value.trim()}”` : "";
  });
  return element("div", "controls filter", [input, output]);
}
