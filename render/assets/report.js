// Starts the report's scripts, and redraws the page for printing.

import { find } from "./dom.js";
import { makeExplorable } from "./explorer.js";
import { TraceList } from "./list.js";
import { makeSortable } from "./sorting.js";
import { drawTimelines, timelineIn } from "./timeline.js";

/** @type {TraceList[]} */
const lists = [];
const unstarted = new Set(
  /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".browser")),
);

/** Starts the lists that are visible. A list in a closed `<details>` starts when that is opened. */
function startLists() {
  for (const root of unstarted) {
    if (root.closest("details:not([open])")) continue;
    unstarted.delete(root);
    void TraceList.start(root, `list-${unstarted.size}`).then((list) => lists.push(list));
  }
}

/** @param {boolean} isOnPaper */
function redraw(isOnPaper) {
  for (const root of document.querySelectorAll(".timeline")) timelineIn(root)?.draw(isOnPaper);
  if (isOnPaper) for (const list of lists) list.drawExcerpt();
}

drawTimelines();
makeSortable();
makeExplorable();
startLists();
document.addEventListener("toggle", startLists, { capture: true });

// Browsers differ in which of these print events they fire.
addEventListener("beforeprint", () => {
  redraw(true);
});
addEventListener("afterprint", () => {
  redraw(false);
});
matchMedia("print").addEventListener("change", ({ matches }) => {
  redraw(matches);
});

const contents = find(document, "#contents");
contents.addEventListener("click", () => contents.togglePopover(false));
