// The panel in VS Code: where it opens, where its links lead, and its automata.

import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { type Code, insist, test } from "./code-server";

const SPEC = "orders.spoor";
const FAILURE = "req at step 1 is never followed by grant";

/** Waits until each column of editors shows the tab that matches its pattern. */
async function expectColumns(code: Code, ...tabs: RegExp[]) {
  await expect(code.page.locator(".editor-group-container .tab.active")).toHaveText(tabs);
}

test("the panel opens beside the spec, and comes back after a reload", async ({ code, page }) => {
  await code.open(SPEC);
  await expect(code.status).toContainText("2 failed");
  await code.go(SPEC, "assert bad");
  await code.command("Spoor: Show Picture");
  await expect(code.panel).toContainText(FAILURE);

  await test.step("a reload", async () => {
    await code.reload();
    await expect(code.panel).toContainText(FAILURE);
    await code
      .line(/^assert\slog/)
      .getByText("assert")
      .click();
    await expect(code.panel).toContainText("every req is directly followed by grant");
  });

  await test.step("a spec that was opened on top of the panel", async () => {
    await page.keyboard.press("Control+2");
    await code.switchTo("names.spoor");
    await expectColumns(code, /orders/, /names/);
    await code.go("names.spoor", "assert odd");
    await code.command("Spoor: Show Picture");
    await expect(code.panel).toContainText("<script>");
    await expectColumns(code, /orders/, /names/, /assert/);
  });
});

test("a step in a compressed log opens at its line", async ({ code, page }) => {
  const spec = "packed.spoor";
  await code.open(spec, {
    prepare() {
      fs.writeFileSync(path.join(code.folder, "my log.csv.gz"), gzipSync(code.read("log.csv")));
      const text = 'traces log = load("my log.csv.gz")\nassert log satisfies G(req -> F grant)\n';
      fs.writeFileSync(path.join(code.folder, spec), text);
    },
  });
  await expect(code.status).toContainText("1 failed");
  await code.go(spec, "assert");

  await test.step("from the diagnostic", async () => {
    const hover = await code.hover("my log.csv.gz(6, 1)");
    await hover.getByText("my log.csv.gz(6, 1)").click();
    await expect(code.line("second,busy")).toBeVisible();
    await expect(code.cursor).toContainText("Ln 6,");
    await code.type("x");
    await expect(page.getByText("Cannot edit in read-only editor").first()).toBeVisible();
  });

  await test.step("from the panel", async () => {
    await code.switchTo(spec);
    await code.command("Spoor: Show Picture");
    await insist(async (soon) => {
      await code.panel.locator(".step", { hasText: "busy" }).first().click(soon);
      await expect(code.cursor).toContainText("Ln 7,", soon);
    });
    await expect(code.line("second,busy")).toBeVisible();
    await expectColumns(code, /my log\.csv\.gz/, /assert/);
  });
});

test("an automaton's slider sets its detail, and a click opens a state", async ({ code }) => {
  const spec = "chain.spoor";
  await code.open(spec, {
    prepare() {
      // Each state is rarer than the last, so the slider has many to leave out.
      const edges = Array.from(
        { length: 40 },
        (_, n) => `  s${n} -> s${n + 1} on e${n} prob 0.8\n  s${n} ends prob 0.2\n`,
      );
      const text = `automaton chain {\n  start s0\n${edges.join("")}  s40 ends prob 1\n}\n`;
      fs.writeFileSync(path.join(code.folder, spec), text);
    },
  });
  await expect(code.status).toContainText("no assertions");
  await code.command("Spoor: Show Picture");
  const [slider, states] = [code.panel.getByRole("slider"), code.panel.locator(".stage .node")];

  await slider.press("Home");
  const fewest = await states.count();
  await slider.press("End");
  await expect.poll(() => states.count()).toBeGreaterThan(fewest);

  const inspector = code.panel.locator(".inspector");
  await expect(inspector).toBeHidden();
  await states.filter({ hasText: "s2" }).first().click();
  await expect(inspector).toContainText("e2");
  await expect(inspector).toContainText("s3");
});
