// Scrolls and zooms graphs that are wider than the page. The report and the editor's panel both run
// this.

import { element, find, whenSeen } from "./dom.js";

/** A graph up to this many pixels wide can be read on a phone as it is. */
const READABLE = 420;

/**
 * Scrolls each graph in `root` to its marked step, or else to its start. A narrow page first shows
 * the whole graph, as any small part of it could be blank, and has a button to zoom in.
 * @param {ParentNode} root
 */
export function frameGraphs(root) {
  for (const figure of root.querySelectorAll("figure:has(> .scroll > .graph)")) {
    whenSeen(figure, () => {
      centre(figure);
    });
    const width = Number(find(figure, ".graph").getAttribute("width"));
    if (width <= READABLE || figure.querySelector(".zoom")) continue;
    const button = element("button", "zoom", ["Zoom in"]);
    button.addEventListener("click", () => {
      const isZoomed = figure.classList.toggle("zoomed");
      button.textContent = isZoomed ? "Zoom out" : "Zoom in";
      centre(figure);
      if (isZoomed) focusOf(figure).scrollIntoView({ block: "nearest" });
    });
    find(figure, ".scroll").before(button);
  }
}

/** @param {Element} figure */
function centre(figure) {
  const frame = find(figure, ".scroll");
  const box = focusOf(figure).getBoundingClientRect();
  const { left, width } = frame.getBoundingClientRect();
  frame.scrollLeft += box.left + box.width / 2 - left - width / 2;
}

/** @param {Element} figure */
function focusOf(figure) {
  return figure.querySelector(".remark") ?? find(figure, ".node");
}
