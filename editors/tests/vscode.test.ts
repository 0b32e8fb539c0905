import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { insist, test } from "./code-server";

const SPEC = "orders.spoor";

test("a spec shows its results, explains them and takes suggestions", async ({ code, page }) => {
  await code.open(SPEC);

  await test.step("hints and the status", async () => {
    await expect(code.line(/^formula\sserved/)).toContainText(
      "✓ good: 2 of 2 pass · ✗ bad: 1 of 1 fails",
    );
    await expect(code.line(/^formula\sguess/)).toContainText("F grant · 100% accurate");
    await expect(code.status).toContainText("2 failed, 1 passed");
  });

  await test.step("a hover", async () => {
    await code.go(SPEC, "G(req -> F grant)");
    await code.hover("every req is eventually followed by grant", "1 of 1 fails", "●");
  });

  await test.step("a diagnostic, with a link to the log", async () => {
    await expect(page.locator(".squiggly-error")).toHaveCount(2);
    await code.go(SPEC, "assert log");
    await code.hover("2 of 3 traces fail", "log.csv(9, 1)");
  });

  await test.step("a lens accepts the learned formula", async () => {
    const lens = page.locator(".codelens-decoration a", { hasText: "Replace with the result" });
    await insist(async (soon) => {
      if (await lens.isVisible()) await lens.click(soon);
      await expect(code.line(/^formula\sguess/)).toContainText("guess = F grant", soon);
    });
    await expect(code.line(/^formula\sguess/)).toContainText("✓ good: 2 of 2 pass");
  });

  await test.step("completion offers a learned formula", async () => {
    await code.go(SPEC, "assert log");
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText("formula other = ");
    const row = page.locator(".suggest-widget .monaco-list-row", { hasText: /^F.grant.*100%/ });
    await insist(async (soon) => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+Space");
      await row.first().click(soon);
    });
    await expect(code.line(/^formula\sother/)).toContainText(/=\sF\sgrant.*✓\sgood/);
  });

  await test.step("a changed log is read again", async () => {
    fs.appendFileSync(path.join(code.folder, "log.csv"), "fourth,idle\n");
    await expect(code.line(/^assert\slog/)).toContainText("✗ 2 of 4 fail");
  });

  await test.step("a misspelt rule is not checked, until its quick fix is taken", async () => {
    await code.go(SPEC, "assert log");
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText("\nassert good satisfies G(bussy -> F grant)");
    await expect(code.status).toContainText("1 not checked");
    await expect(code.line(/G\(bussy/)).toContainText(/\?\snot\schecked/);
    await insist(async (soon) => {
      await code.command("Auto Fix");
      await expect(code.line(/G\(busy/)).toContainText("✓ 2 of 2 pass", soon);
    });
  });
});

test("the panel follows the cursor, leads to steps and keeps names as text", async ({
  code,
  page,
}) => {
  await code.open(SPEC);
  await expect(code.status).toContainText("2 failed");
  await code.go(SPEC, "assert bad");
  await code.command("Spoor: Show Picture");
  await expect(code.panel).toContainText("req at step 1 is never followed by grant");

  await test.step("the cursor and an edit", async () => {
    await code.go(SPEC, "X grant");
    await expect(code.panel).toContainText("every req is directly followed by grant");
    await page.keyboard.press("Delete");
    await page.keyboard.insertText("F");
    await expect(code.panel).toContainText("req at step 3 is never followed by grant");
  });

  await test.step("a click on a step", async () => {
    await insist(async (soon) => {
      await code.panel.locator(".step", { hasText: "busy" }).first().click(soon);
      await expect(code.line("second,busy")).toBeVisible(soon);
      await expect(code.cursor).toContainText("Ln 7,", soon);
    });
    await expect(code.panel).toContainText("req at step 3 is never followed by grant");
  });

  await test.step("names that look like markup", async () => {
    const [image, script] = ["<img src=x onerror=alert(1)>", "<script>"];
    await code.switchTo("names.spoor");
    await expect(code.line(/^assert\sodd/)).toContainText("✗ 1 of 1 fails");
    await code.go("names.spoor", "G(");
    const hover = await code.hover(image, script, 'a"b|c', "[x](y) **z**");
    await expect(hover.locator("img, script, a[data-href]")).toHaveCount(0);

    await code.go("names.spoor", "assert odd");
    for (const name of [image, script, 'a"b|c']) await expect(code.panel).toContainText(name);
    await expect(code.panel.locator("img, script")).toHaveCount(0);

    await code.go("names.spoor", "strange");
    for (const name of ["</svg><script>", "&amp;"]) await expect(code.panel).toContainText(name);
    await expect(code.panel.locator("img, script")).toHaveCount(0);
  });
});

test("a result that is wider than the editor does not cover the lens below", async ({
  code,
  page,
}) => {
  const spec = "wide.spoor";
  await code.open(spec, {
    prepare() {
      const sets = Array.from({ length: 4 }, (_, n) => `traces ${"long_".repeat(8)}${n} { a }\n`);
      const text = `formula wide = F a\n${sets.join("")}`;
      fs.writeFileSync(path.join(code.folder, spec), text);
    },
  });
  await expect(code.line(/^formula\swide/)).toContainText("✓");
  const lens = page.locator(".codelens-decoration", { hasText: "Learn" }).first();
  await expect(lens).toBeVisible();
  const coveredLines = () =>
    lens.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      const middle = (top + bottom) / 2;
      return [...document.querySelectorAll(".view-line")].flatMap((line) => {
        const box = line.getBoundingClientRect();
        return box.top < middle && middle < box.bottom ? [line.textContent] : [];
      });
    });
  await expect.poll(coveredLines, { timeout: 20_000 }).toEqual([]);
});
