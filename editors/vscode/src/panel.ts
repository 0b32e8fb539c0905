// The panel beside a spec, which shows the picture of the statement under the cursor.

import * as vscode from "vscode";
import type { Action, Content, Place } from "./messages";
import { logViewScheme } from "./protocol";
import type { Server } from "./server";
import { isSpec } from "./settings";

export const PANEL_TYPE = "spoor.picture";

const TITLE = "Spoor";
const PAUSE_MS = 100;

export class Panel {
  private readonly listeners: vscode.Disposable[];
  /** The spec that the panel follows, with its cursor and the column that it was last seen in. */
  private spec:
    | { document: vscode.TextDocument; cursor: vscode.Position; column: vscode.ViewColumn }
    | undefined;
  /**
   * The place that a click in the picture moved the cursor to. The panel ignores that move, or
   * the picture would be replaced.
   */
  private visited: vscode.Location | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Counts the refreshes, so that the response to an outdated request is dropped. */
  private turn = 0;

  /** `view` is either a new panel or a panel that VS Code has restored after a reload. */
  constructor(
    private readonly server: Server,
    assets: vscode.Uri,
    private readonly view: vscode.WebviewPanel,
    onClose: () => void,
  ) {
    view.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    view.webview.html = page(view.webview, assets);
    this.listeners = [
      view.webview.onDidReceiveMessage(async (action: Action) => {
        if (action === "ready") this.refresh();
        else await this.visit(action);
      }),
      server.onDidChange(() => {
        this.refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor((active) => {
        if (active && !this.isPartOfVisit(active.document)) this.follow(active);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        const isAtVisit = this.visited?.range.start.isEqual(textEditor.selection.active);
        if (!isAtVisit || !this.isPartOfVisit(textEditor.document)) this.follow(textEditor);
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        this.findSpec();
      }),
    ];
    view.onDidDispose(() => {
      this.cancel();
      vscode.Disposable.from(...this.listeners).dispose();
      onClose();
    });
    this.findSpec();
  }

  static createView(editor: vscode.TextEditor): vscode.WebviewPanel {
    const place = { viewColumn: columnAfter(editor), preserveFocus: true };
    return vscode.window.createWebviewPanel(PANEL_TYPE, TITLE, place);
  }

  /** Follows `editor`. The panel stays where the user has put it, unless it would cover the spec. */
  showBeside(editor: vscode.TextEditor): void {
    const { viewColumn = columnAfter(editor) } = this.view;
    this.view.reveal(viewColumn === editor.viewColumn ? columnAfter(editor) : viewColumn, true);
    this.follow(editor);
  }

  close(): void {
    this.view.dispose();
  }

  /** If the panel is not following an open spec, it starts to follow a visible spec. */
  private findSpec(): void {
    if (this.spec && !this.spec.document.isClosed) return;
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editors = [activeTextEditor, ...visibleTextEditors];
    const editor = editors.find((editor) => editor && isSpec(editor.document));
    if (editor) this.follow(editor);
  }

  /** Whether the last click in the picture led to `document`, or came from its picture. */
  private isPartOfVisit(document: vscode.TextDocument): boolean {
    if (!this.visited) return false;
    const isTarget = document.uri.toString() === this.visited.uri.toString();
    return isTarget || document === this.spec?.document;
  }

  private follow({ document, selection, viewColumn }: vscode.TextEditor): void {
    if (!isSpec(document)) return;
    this.spec = { document, cursor: selection.active, column: viewColumn ?? vscode.ViewColumn.One };
    this.visited = undefined;
    this.refresh();
  }

  /** Opens a place in the spec's column, or beside the panel if the panel is in that column now. */
  private async visit({ uri, line, character }: Place): Promise<void> {
    const at = new vscode.Position(line, character);
    const target = vscode.Uri.parse(uri);
    this.visited = new vscode.Location(target, at);
    const column = this.spec?.column ?? vscode.ViewColumn.One;
    const options: vscode.TextDocumentShowOptions = {
      viewColumn: column === this.view.viewColumn ? vscode.ViewColumn.Beside : column,
      selection: new vscode.Range(at, at),
      // Each line of a compressed log has a view of its own, so each view replaces the last.
      preview: target.scheme === logViewScheme,
    };
    // Unlike `showTextDocument`, this command opens very large files, and says why if it cannot.
    await vscode.commands.executeCommand("vscode.open", target, options);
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
      const { spec } = this;
      const picture = spec && (await this.server.picture(spec.document, spec.cursor));
      if (picture) return [picture.title, { html: picture.html }];
      return [TITLE, { note: "Put the cursor on a formula, an assertion or another result." }];
    } catch (error) {
      return [TITLE, { note: String(error) }];
    }
  }
}

/**
 * The column after this editor. `ViewColumn.Beside` is relative to the active editor, which may be
 * a different editor.
 */
function columnAfter({ viewColumn }: vscode.TextEditor): vscode.ViewColumn {
  // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- Columns are numbered.
  return viewColumn === undefined ? vscode.ViewColumn.Beside : viewColumn + 1;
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
