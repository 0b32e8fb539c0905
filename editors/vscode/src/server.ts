// Starts and stops `spoor lsp`, and keeps the latest status of each spec.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, type Middleware, State } from "vscode-languageclient/node";
import {
  type Picture,
  type Status,
  logViewRequest,
  pictureRequest,
  statusNotification,
} from "./protocol";
import { settings, specs } from "./settings";

export type Phase = "untrusted" | "starting" | "missing" | "running" | "stopped";

export class Server {
  phase: Phase = "starting";
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();
  private readonly statuses = new Map<string, Status>();
  private readonly log = vscode.window.createOutputChannel("Spoor", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the phase or a spec's status changes. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly program: () => string) {}

  /** Restarts the server. Calls are queued, so that two servers never run at once. */
  restart(): Promise<void> {
    return (this.queue = this.queue.then(async () => {
      await this.stop();
      await this.start();
    }));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  /** The status of the document's present text, once the server has checked it. */
  status(document: vscode.TextDocument): Status | undefined {
    const status = this.statuses.get(document.uri.toString());
    return status?.version === document.version ? status : undefined;
  }

  async picture(document: vscode.TextDocument, at: vscode.Position): Promise<Picture | null> {
    if (!this.client?.isRunning()) return null;
    const place = this.client.code2ProtocolConverter.asTextDocumentPositionParams(document, at);
    return this.client.sendRequest(pictureRequest, place);
  }

  async logView(uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    await this.queue;
    if (!this.client?.isRunning()) throw new Error("Spoor is not running.");
    return (await this.client.sendRequest(logViewRequest, { uri: uri.toString() }, token)).text;
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      this.enter("untrusted");
      return;
    }
    this.enter("starting");
    const program = this.program();
    try {
      const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: 30_000 });
      this.log.info(`Starting ${stdout.trim()}`);
    } catch (error) {
      this.log.error(String(error));
      this.enter("missing");
      void explainMissing(program);
      return;
    }
    const client = (this.client = new LanguageClient(
      "spoor",
      "Spoor",
      { command: program, args: ["lsp"] },
      {
        documentSelector: specs,
        initializationOptions: {
          allowPending: settings().allowPending,
          logViews: true,
          diagnosticsInHover: true,
        },
        middleware: reopenAfterFolder,
        outputChannel: this.log,
      },
    ));
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.enter("running");
      else this.enter(newState === State.Starting ? "starting" : "stopped");
    });
    client.onNotification(statusNotification, (status) => {
      // VS Code and the server may escape the same path differently.
      this.statuses.set(vscode.Uri.parse(status.uri).toString(), status);
      this.changed.fire();
    });
    // The client shows the reason itself.
    await client.start().catch(() => {
      this.enter("stopped");
    });
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    this.statuses.clear();
    this.changed.fire();
  }
}

/** Opens the list of suggestions again once a folder is accepted. The protocol has no way to ask for that. */
const reopenAfterFolder: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const found = await next(document, position, context, token);
    for (const item of Array.isArray(found) ? found : (found?.items ?? [])) {
      if (item.kind !== vscode.CompletionItemKind.Folder) continue;
      item.command = { title: "List the folder", command: "editor.action.triggerSuggest" };
    }
    return found;
  },
};

async function explainMissing(program: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    settings().path
      ? `Cannot run "${program}". Correct the setting spoor.path, or clear it.`
      : `Cannot run "${program}". Install the extension's package for this platform, which ` +
          "includes the program. Or put spoor on your PATH, or set its path.",
    "Set Path",
    "Try Again",
  );
  if (choice === "Set Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "spoor.path");
  } else if (choice === "Try Again") {
    await vscode.commands.executeCommand("spoor.restartServer");
  }
}
