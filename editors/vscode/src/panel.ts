// The panel beside a spec, which shows the picture of the statement under the cursor.

import * as vscode from "vscode";
import type { Action, Content, Place } from "./messages";
import type { Server } from "./server";
import { isSpec } from "./settings";

const TITLE = "Spoor";
const PAUSE_MS = 100;

export class Panel {
  private readonly view: vscode.WebviewPanel;
  private readonly listeners: vscode.Disposable[];
  private editor: vscode.TextEditor;
  private cursor: vscode.Position;
  /** Where a click in the picture has put the cursor. Following it would take the picture away. */
  private visited: vscode.Position | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Counts the changes, so that an answer to an earlier question is dropped. */
  private turn = 0;

  constructor(
    private readonly server: Server,
    assets: vscode.Uri,
    editor: vscode.TextEditor,
    onClose: () => void,
  ) {
    this.editor = editor;
    this.cursor = editor.selection.active;
    this.view = vscode.window.createWebviewPanel(
      "spoor.picture",
      TITLE,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [assets] },
    );
    this.view.webview.html = page(this.view.webview, assets);
    this.listeners = [
      this.view.webview.onDidReceiveMessage(async (action: Action) => {
        if (action === "ready") this.refresh();
        else await this.visit(action);
      }),
      server.onDidChange(() => {
        this.refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor((active) => {
        if (active && !this.visited) this.follow(active);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (!this.visited?.isEqual(textEditor.selection.active)) this.follow(textEditor);
      }),
    ];
    this.view.onDidDispose(() => {
      this.cancel();
      vscode.Disposable.from(...this.listeners).dispose();
      onClose();
    });
  }

  reveal(editor: vscode.TextEditor): void {
    this.view.reveal(undefined, true);
    this.follow(editor);
  }

  private follow(editor: vscode.TextEditor): void {
    if (!isSpec(editor.document)) return;
    this.editor = editor;
    this.cursor = editor.selection.active;
    this.visited = undefined;
    this.refresh();
  }

  private async visit({ uri, line, character }: Place): Promise<void> {
    const at = (this.visited = new vscode.Position(line, character));
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      viewColumn: this.editor.viewColumn ?? vscode.ViewColumn.One,
      selection: new vscode.Range(at, at),
      preview: false,
    });
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.turn += 1;
  }

  private refresh(): void {
    this.cancel();
    this.timer = setTimeout(() => void this.draw(this.turn), PAUSE_MS);
  }

  private async draw(turn: number): Promise<void> {
    if (!this.view.visible) return;
    const [title, content] = await this.content();
    if (turn !== this.turn) return;
    this.view.title = title;
    await this.view.webview.postMessage(content);
  }

  private async content(): Promise<[string, Content]> {
    if (this.server.phase !== "running") return [TITLE, { note: "Spoor is not running." }];
    try {
      const picture = await this.server.picture(this.editor.document, this.cursor);
      if (picture) return [picture.title, { html: picture.html }];
      return [TITLE, { note: "Put the cursor on a formula, an assertion or another result." }];
    } catch (error) {
      return [TITLE, { note: String(error) }];
    }
  }
}

function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const own = webview.cspSource;
  // Pictures bring their own styles, but no script other than ours can run.
  const policy = `default-src 'none'; style-src ${own} 'unsafe-inline'; script-src ${own}`;
  return `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="stylesheet" href="${asset("panel.css")}" />
        <script defer src="${asset("panel.js")}"></script>
      </head>
      <body></body>
    </html>`;
}
