// The status bar item, which shows the active spec's results or why the spec is not being checked.

import * as vscode from "vscode";
import type { Status } from "./protocol";
import type { Phase, Server } from "./server";
import { isSpec } from "./settings";

interface Look {
  text: string;
  tooltip: string;
  command: string;
}

const RESTART = "spoor.restartServer";
const PROBLEMS = "workbench.actions.view.problems";

const IDLE: Record<Exclude<Phase, "running">, Look> = {
  untrusted: {
    text: "$(shield) Spoor: off",
    tooltip: "Trust this workspace to check its specs",
    command: "workbench.trust.manage",
  },
  starting: { text: "$(sync~spin) Spoor: starting", tooltip: "Click to restart", command: RESTART },
  missing: { text: "$(warning) Spoor: not found", tooltip: "Click to try again", command: RESTART },
  stopped: { text: "$(warning) Spoor: stopped", tooltip: "Click to restart", command: RESTART },
};

export function statusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Spoor";
  const update = () => {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isSpec(document)) {
      item.hide();
      return;
    }
    const { phase } = server;
    Object.assign(item, phase === "running" ? look(server.status(document)) : IDLE[phase]);
    item.show();
  };
  update();
  return vscode.Disposable.from(
    item,
    server.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidChangeTextDocument(update),
  );
}

function look(status: Status | undefined): Look {
  if (status?.running.length) {
    return {
      text: `$(sync~spin) Spoor: ${status.running.length} running`,
      tooltip: [...status.running, "Click to stop at the best so far"].join("\n"),
      command: "spoor.stopLearners",
    };
  }
  if (status?.state !== "done") {
    return {
      text: "$(sync~spin) Spoor: checking",
      tooltip: "Checking the spec",
      command: PROBLEMS,
    };
  }
  const { passed, failed, unchecked, errors } = status;
  const counts = [
    errors && `${errors} ${errors === 1 ? "error" : "errors"}`,
    failed && `${failed} failed`,
    unchecked && `${unchecked} not checked`,
    passed && `${passed} passed`,
  ].filter(Boolean);
  const icon = errors || failed || unchecked ? "error" : "pass";
  return {
    text: `$(${icon}) Spoor: ${counts.join(", ") || "no assertions"}`,
    tooltip: "Click to show the problems",
    command: PROBLEMS,
  };
}
