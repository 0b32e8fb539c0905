import * as vscode from "vscode";

export function settings(): { path: string; allowPending: boolean } {
  const section = vscode.workspace.getConfiguration("spoor");
  return {
    path: section.get("path", "").trim(),
    allowPending: section.get("allowPending", false),
  };
}

/** The documents that Spoor checks. */
export const specs = ["file", "untitled"].map((scheme) => ({ language: "spoor", scheme }));

export function isSpec(document: vscode.TextDocument): boolean {
  return vscode.languages.match(specs, document) > 0;
}
