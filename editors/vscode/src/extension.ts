import * as vscode from "vscode";
import { runSpec, saveReport } from "./commands";
import { PANEL_TYPE, Panel } from "./panel";
import { findProgram } from "./program";
import { cancelCommand, logViewScheme } from "./protocol";
import { Server } from "./server";
import { isSpec } from "./settings";
import { statusItem } from "./status";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const program = () => findProgram(context.extensionPath);
  const server = (running = new Server(program));
  const assets = vscode.Uri.joinPath(context.extensionUri, "dist");
  let panel: Panel | undefined;
  const attach = (view: vscode.WebviewPanel) => {
    // After a reload, VS Code restores a hidden panel only when it is shown, so another panel may
    // be open by then.
    panel?.close();
    panel = new Panel(server, assets, view, () => (panel = undefined));
    return panel;
  };

  context.subscriptions.push(
    statusItem(server),
    specCommand("spoor.runSpec", ({ document }) => runSpec(program(), document)),
    specCommand("spoor.saveReport", ({ document }) => saveReport(program(), document)),
    specCommand("spoor.stopLearners", ({ document }) =>
      vscode.commands.executeCommand(cancelCommand, { uri: document.uri.toString() }),
    ),
    specCommand("spoor.showPicture", (editor) => {
      (panel ?? attach(Panel.createView(editor))).showBeside(editor);
    }),
    vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, {
      deserializeWebviewPanel(view) {
        attach(view);
        return Promise.resolve();
      },
    }),
    vscode.workspace.registerTextDocumentContentProvider(logViewScheme, {
      provideTextDocumentContent: (uri, token) => server.logView(uri, token),
    }),
    vscode.commands.registerCommand("spoor.restartServer", () => server.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      const keys = ["spoor.path", "spoor.allowPending"];
      if (keys.some((key) => change.affectsConfiguration(key))) await server.restart();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/**
 * Registers a command that acts on the editor whose button was clicked, or else on the active
 * editor.
 */
function specCommand(id: string, act: (editor: vscode.TextEditor) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (uri?: vscode.Uri) => {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editor = uri
      ? [activeTextEditor, ...visibleTextEditors].find(
          (editor) => editor?.document.uri.toString() === uri.toString(),
        )
      : activeTextEditor;
    if (!vscode.workspace.isTrusted) await vscode.commands.executeCommand("workbench.trust.manage");
    else if (editor && isSpec(editor.document)) await act(editor);
    else await vscode.window.showInformationMessage("Save the spec as a .spoor file first.");
  });
}
