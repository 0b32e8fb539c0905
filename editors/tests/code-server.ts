// Real VS Code in the test's browser: code-server on loopback, with the packaged extension.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Locator, type Page, expect, test as base } from "@playwright/test";
import { vsix, workspace } from "./paths";

const QUIET = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "terminal.integrated.gpuAcceleration": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** The pause after each key, which is long enough for the list of suggestions to open. */
const KEY_DELAY_MS = 100;

interface Options {
  trusted?: boolean;
  /** The setting `spoor.path`. Without it, the extension runs its own program. */
  program?: string;
  /** Runs before VS Code starts, with the folder of the installed extension. */
  prepare?: (extension: string) => void;
}

export class Code {
  /** Holds the workspace and all of VS Code's state. */
  readonly home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "spoor-code-")));
  readonly folder = path.join(this.home, "specs");
  /** The first folder on VS Code's PATH. */
  readonly bin = path.join(this.home, "bin");
  private group: ReturnType<typeof spawn> | undefined;

  constructor(readonly page: Page) {}

  async open(file: string, { trusted = true, program, prepare }: Options = {}) {
    fs.cpSync(workspace, this.folder, { recursive: true });
    this.configure("User", QUIET);
    this.configure("Machine", { "spoor.path": program });

    // conda-forge's wrapper script splits arguments at spaces, so we call what it wraps.
    const wrapper = execFileSync("which", ["code-server"], { encoding: "utf8" }).trim();
    const entry = path.resolve(wrapper, "../../share/code-server/out/node/entry.js");
    const common = [
      entry,
      `--user-data-dir=${this.home}/user`,
      `--extensions-dir=${this.home}/extensions`,
      `--config=${this.home}/config.yaml`,
      "--disable-telemetry",
      "--disable-update-check",
    ];
    const folders = ["CONFIG", "DATA", "STATE", "CACHE"].map(
      (kind) => [`XDG_${kind}_HOME`, this.home] as const,
    );
    const env = {
      ...process.env,
      ...Object.fromEntries(folders),
      EXTENSIONS_GALLERY: "{}",
      // Without this, VS Code takes its PATH from a login shell.
      VSCODE_CLI: "1",
      PATH: `${this.bin}:${process.env.PATH ?? ""}`,
    };
    execFileSync(process.execPath, [...common, `--install-extension=${vsix()}`], { env });
    const [extension = ""] = fs.globSync(`${this.home}/extensions/spoor.spoor-*`);
    prepare?.(extension);

    // The server has no password, so it must not outlive the test, even if the test is killed.
    const serve = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-proxy"];
    if (trusted) serve.push("--disable-workspace-trust");
    this.group = spawn("timeout", ["11m", process.execPath, ...common, ...serve], {
      env,
      detached: true,
    });
    let log = "";
    for (const stream of [this.group.stdout, this.group.stderr]) {
      stream?.on("data", (chunk) => (log += String(chunk)));
    }
    const listening = /listening on http:\/\/(127\.0\.0\.1:\d+)/;
    await expect.poll(() => log).toMatch(listening);

    const host = listening.exec(log)?.[1] ?? "";
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${this.folder}/${file}`]]);
    const query = new URLSearchParams({ folder: this.folder, payload });
    await this.page.goto(`http://${host}/?${query.toString()}`);
  }

  async reload() {
    // VS Code does not restore its editors if the address names a file to open.
    await this.page.evaluate((folder) => {
      history.replaceState(null, "", `?folder=${encodeURIComponent(folder)}`);
    }, this.folder);
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  /** Replaces all the settings of a scope. */
  configure(scope: "User" | "Machine", settings: object) {
    const folder = path.join(this.home, "user", scope);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
  }

  /** Closing the page would leave the extension host and its server running. */
  async close() {
    if (this.group?.pid && this.group.exitCode === null) {
      process.kill(-this.group.pid, "SIGKILL");
      await once(this.group, "exit");
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A line of the editor, with its hints. Its spaces are not plain ones: match them with `\s`. */
  line(text: string | RegExp): Locator {
    return this.page.locator(".view-line", { hasText: text });
  }

  get status(): Locator {
    return this.page.locator('[id="spoor.spoor.status"]');
  }

  /** The status bar's `Ln 3, Col 7`. */
  get cursor(): Locator {
    return this.page.locator('[id="status.editor.selection"]');
  }

  get panel(): Locator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame").locator("body");
  }

  /** The terminal's text. */
  get terminal(): Locator {
    return this.page.locator(".terminal-wrapper.active .xterm-rows");
  }

  /** The first row with this text in the open list of suggestions. */
  suggestion(text: string): Locator {
    return this.page.locator(".suggest-widget.visible .monaco-list-row", { hasText: text }).first();
  }

  /** The saved text of a file in the workspace. */
  read(file: string): string {
    return fs.readFileSync(path.join(this.folder, file), "utf8");
  }

  /** Saves the `file` that is being edited, and returns its text. */
  async save(file: string): Promise<string> {
    // A file is empty while it is written. Only a changed file's tab shows when the writing ends.
    const changed = this.page.locator(".tab.active.dirty");
    if (await changed.isVisible()) await this.page.keyboard.press("Control+S");
    await expect(changed).toBeHidden();
    return this.read(file);
  }

  /** Presses a key for each character, as a person does. A line break is Enter. */
  async type(text: string) {
    await this.page.keyboard.type(text, { delay: KEY_DELAY_MS });
  }

  /**
   * Runs a command from the palette. Set `staysOpen` if the command then prompts in the palette.
   */
  async command(title: string, { staysOpen = false } = {}) {
    await this.pick(`>${title}`, title, { staysOpen });
  }

  async switchTo(file: string) {
    await this.pick(file, file);
    await expect(this.page.locator(".editor-group-container.active .tab.active")).toContainText(
      file,
    );
  }

  /** Puts the cursor at the first place with this text in the saved `file`, which is being edited. */
  async go(file: string, text: string) {
    const lines = this.read(file).split("\n");
    const index = lines.findIndex((line) => line.includes(text));
    expect(index, `${file} has ${text}`).not.toBe(-1);
    await this.pick(`:${index + 1}:${(lines[index] ?? "").indexOf(text) + 1}`, `line ${index + 1}`);
    await expect(this.cursor).toContainText(`Ln ${index + 1},`);
  }

  /** Opens the hover at the cursor, and expects it to contain all of `texts`. */
  async hover(...texts: string[]): Promise<Locator> {
    const hover = this.page.locator(".monaco-editor .monaco-hover:visible");
    await insist(async (soon) => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+K");
      await this.page.keyboard.press("Control+I");
      for (const text of texts) await expect(hover).toContainText(text, soon);
    });
    return hover;
  }

  /** Types `query` into the palette, and takes the first item once it has this text. */
  async pick(query: string, item: string, { staysOpen = false } = {}) {
    const input = this.page.locator(".quick-input-box input");
    const chosen = this.page.locator(".quick-input-list .monaco-list-row.focused");
    await insist(async (soon) => {
      if (!(await input.isVisible())) await this.page.keyboard.press("F1");
      await input.fill(query, soon);
      await expect(chosen).toContainText(item, soon);
      await input.press("Enter", soon);
    });
    await (staysOpen ? expect(input).not.toHaveValue(query) : expect(input).toBeHidden());
  }
}

/**
 * Repeats a UI action until it works. VS Code drops an action if a result arrives or the focus
 * moves during it.
 */
export async function insist(gesture: (soon: { timeout: number }) => Promise<void>) {
  await expect(() => gesture({ timeout: 15_000 })).toPass({ timeout: 150_000 });
}

export const test = base.extend<{ code: Code }>({
  code: async ({ page }, use) => {
    const code = new Code(page);
    await use(code);
    await code.close();
  },
});
