// Run Spec and Save Report, which run the `spoor` program on a spec.

import path from "node:path";
import * as vscode from "vscode";
import { settings } from "./settings";
import { runInTerminal } from "./terminal";

export async function runSpec(program: string, document: vscode.TextDocument): Promise<void> {
  await run(program, document, ["run"]);
}

export async function saveReport(program: string, document: vscode.TextDocument): Promise<void> {
  const { name } = path.parse(document.fileName);
  const target = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.file(path.join(folderOf(document), `${name}.html`)),
    filters: { HTML: ["html"] },
  });
  if (target) await run(program, document, ["report", "--output", target.fsPath]);
}

/** Saves a spec that has a file. An untitled spec goes to the program's standard input instead. */
async function run(program: string, document: vscode.TextDocument, words: string[]): Promise<void> {
  const { isUntitled } = document;
  if (!isUntitled && document.isDirty && !(await document.save())) return;
  const name = path.basename(document.fileName);
  const flags = ["--color=always", ...(settings().allowPending ? ["--allow-pending"] : [])];
  runInTerminal({
    title: `spoor ${words[0] ?? ""} ${name}`,
    program,
    args: [...words, ...flags, "--", isUntitled ? "-" : name],
    cwd: folderOf(document),
    input: isUntitled ? document.getText() : "",
  });
}

/** The folder that the spec's relative paths start from. The server picks the same one. */
function folderOf({ fileName }: vscode.TextDocument): string {
  if (path.isAbsolute(fileName)) return path.dirname(fileName);
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? process.cwd();
}
