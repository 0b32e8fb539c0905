// Lets the reader sort a table by any column. The report and the editor's panel both run this.

/**
 * Turns the headings of the page's tables into buttons. A cell sorts by the number in its
 * `data-order`. Cells without one come last, and equal ones keep the order that they had at first.
 */
export function makeSortable() {
  for (const table of document.querySelectorAll("table.sortable")) {
    const headings = [...table.querySelectorAll("th")];
    const rows = [...table.querySelectorAll("tr")].slice(1);
    headings.forEach((heading, column) => {
      const button = Object.assign(document.createElement("button"), { type: "button" });
      button.append(...heading.childNodes);
      heading.append(button);
      button.addEventListener("click", () => {
        const sign = heading.ariaSort === "ascending" ? -1 : 1;
        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = sign > 0 ? "ascending" : "descending";
        table.querySelector("tbody")?.replaceChildren(...sorted(rows, column, sign));
        table.parentElement?.scrollTo({ top: 0 });
      });
    });
  }
}

/**
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column
 * @param {number} sign
 */
function sorted(rows, column, sign) {
  const cells = rows.map((row) => ({
    row,
    order: sign * Number(row.cells[column]?.dataset.order),
  }));
  // The difference of two infinite or missing numbers is NaN, which a sort takes for a tie.
  cells.sort((a, b) => Number(isNaN(a.order)) - Number(isNaN(b.order)) || a.order - b.order);
  return cells.map(({ row }) => row);
}
