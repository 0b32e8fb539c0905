// Runs in the panel's page: shows what it is sent, and reports the places that the user chooses.

import { makeExplorable } from "../../../render/assets/explorer.js";
import { makeSortable } from "../../../render/assets/sorting.js";
import { drawTimelines } from "../../../render/assets/timeline.js";
import type { Action, Content } from "../src/messages";

const vscode = acquireVsCodeApi();
const send = (action: Action) => {
  vscode.postMessage(action);
};

let shown = "";

window.addEventListener("message", ({ data }: MessageEvent<Content>) => {
  // Drawing the same picture again would lose the focus and the scroll position.
  if (JSON.stringify(data) === shown) return;
  shown = JSON.stringify(data);
  if ("html" in data) {
    document.body.innerHTML = data.html;
    drawTimelines();
    makeSortable();
    makeExplorable();
  } else {
    const note = Object.assign(document.createElement("p"), { className: "spoor-note" });
    note.textContent = data.note;
    document.body.replaceChildren(note);
  }
});

function choose(event: Event): void {
  const link = (event.target as Element).closest<HTMLElement | SVGElement>("[data-uri]");
  const { uri, line, character } = link?.dataset ?? {};
  if (uri === undefined) return;
  event.preventDefault();
  send({ uri, line: Number(line), character: Number(character) });
}

document.addEventListener("click", choose);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter") choose(event);
});
send("ready");
