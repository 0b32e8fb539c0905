// Which `spoor` program the extension runs, and the commands that run it in a terminal.

import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { type Code, test } from "./code-server";
import { spoor } from "./paths";

const SPEC = "orders.spoor";

/** Writes a script that runs the real program. The result lists the commands that it was given. */
function spy(code: Code, file: string, mode = 0o755): () => string[] {
  const log = path.join(fs.mkdtempSync(path.join(code.home, "spy-")), "log");
  fs.writeFileSync(log, "");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, `#!/bin/sh\necho "$1" >> '${log}'\nexec '${spoor}' "$@"\n`, { mode });
  return () => fs.readFileSync(log, "utf8").split("\n").slice(0, -1);
}

/** Saves the report where the dialog suggests, which is at `file`, and returns its text. */
async function saveReport(code: Code, file: string): Promise<string> {
  await code.command("Spoor: Save Report", { staysOpen: true });
  const input = code.page.locator(".quick-input-box input");
  await expect(input).toHaveValue(path.join(code.folder, file));
  await input.press("Enter");
  await expect(code.terminal).toContainText(/spoor\sreport[^]*Finished/);
  return code.read(file);
}

test("the setting comes first, then the extension's own program, then the PATH", async ({
  code,
}) => {
  let [bundledFile, bundled] = ["", (): string[] => []];
  const onPath = spy(code, path.join(code.bin, "spoor"));
  await code.open(SPEC, {
    prepare(extension) {
      bundledFile = path.join(extension, "bin/spoor");
      bundled = spy(code, bundledFile, 0o644);
    },
  });

  await test.step("the extension's own, which has lost its executable bit", async () => {
    await expect(code.status).toContainText("2 failed");
    await code.command("Spoor: Run Spec");
    await expect(code.terminal).toContainText(/2\sfailed[^]*not\severy\sassertion\sholds/);
    await expect(code.terminal).not.toContainText("launch");
    expect(await saveReport(code, "orders.html")).toContain("is never followed by grant");
    expect([bundled(), onPath()]).toEqual([["--version", "lsp", "run", "report"], []]);
  });

  await test.step("the setting", async () => {
    const program = path.join(code.home, "chosen");
    const chosen = spy(code, program);
    code.configure("Machine", { "spoor.path": program });
    await expect.poll(chosen).toContain("lsp");
  });

  await test.step("the PATH", async () => {
    fs.rmSync(bundledFile);
    code.configure("Machine", {});
    await expect.poll(onPath).toContain("lsp");
  });
});

test("an untitled spec has results, a picture, a run and a report", async ({ code, page }) => {
  await code.open("log.csv");
  await expect(code.line("first,req")).toBeVisible();
  await page.keyboard.press("Control+Alt+N");
  await expect(page.locator(".tab.active")).toContainText("Untitled-1");
  await code.command("Change Language Mode", { staysOpen: true });
  await code.pick("Spoor", "Spoor");
  await page.keyboard.insertText('assert load("log.csv") satisfies G(req -> F grant)');
  await expect(code.line(/^assert/)).toContainText("✗");
  await expect(code.status).toContainText("1 failed");

  await code.command("Spoor: Show Picture");
  await expect(code.panel).toContainText("req at step 3 is never followed by grant");
  await code.command("Spoor: Run Spec");
  await expect(code.terminal).toContainText(/log\.csv:6[^]*1\sfailed/);
  expect(await saveReport(code, "Untitled-1.html")).toContain("is never followed by grant");
});

test("a missing program is explained, and found after it is installed", async ({ code, page }) => {
  const program = path.join(code.home, "a folder", "spoor");
  await code.open(SPEC, { program });
  await expect(code.status).toContainText("not found");
  await expect(page.locator(".notification-toast", { hasText: "Cannot run" })).toContainText(
    "spoor.path",
  );

  fs.mkdirSync(path.dirname(program));
  fs.symlinkSync(spoor, program);
  await code.status.click();
  await expect(code.status).toContainText("passed");
});

test("nothing starts until the workspace is trusted", async ({ code, page }) => {
  const program = path.join(code.home, "spy");
  const commands = spy(code, program);
  await code.open(SPEC, { trusted: false, program });
  await expect(code.status).toContainText("Spoor: off");
  // Syntax highlighting still works, so a keyword is a separate token.
  await expect(code.line(/^formula\sserved/).getByText("formula", { exact: true })).toBeVisible();
  await code.status.click();
  const trust = page.getByRole("button", { name: /^Trust\b/ }).first();
  await expect(trust).toBeVisible();
  expect(commands()).toEqual([]);

  await trust.click();
  await expect.poll(commands).toContain("lsp");
});
