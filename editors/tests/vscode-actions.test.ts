import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { insist, test } from "./code-server";

const SPEC = "actions.spoor";
const TEXT = `traces web { req; grant }
traces api { req; ack }

formula served = G(req -> F grant)
assert web satisfies served

assert api satisfies served

formula guess = learn(web, against: api)

traces log = load("log.csv")

assert log satisfies G(req -> X grant)

traces more = load("lgo.csv")

formula answered = response(req, grant
`;

test("actions ask first, act once, and fix mistakes", async ({ code, page }, testInfo) => {
  fs.mkdirSync(code.folder);
  fs.writeFileSync(path.join(code.folder, SPEC), TEXT);
  await code.open(SPEC);
  await expect(code.status).toContainText("2 failed, 1 passed");
  const lens = (title: string) =>
    page.locator(".codelens-decoration a", { hasText: title }).first();
  const toasts = page.locator(".notification-toast", { hasText: "Spoor:" });
  const saved = () => code.save(SPEC);

  await test.step("a failure's hover names each trace once", async () => {
    await code.go(SPEC, "assert log");
    const hover = await code.hover("log.csv(9, 1)", "The steps of");
    await page.screenshot({ path: testInfo.outputPath("hover.png") });
    const text = await hover.innerText();
    expect(text.match(/req at step 1 /g)).toHaveLength(1);
    expect(text.match(/req at step 3 /g)).toHaveLength(1);
    await page.keyboard.press("Escape");
  });

  await test.step("a repair is shown before it is applied", async () => {
    await code.go(SPEC, "assert api");
    await insist(async (soon) => {
      await lens("Repair the formula").dblclick(soon);
      await expect(toasts).toContainText("to `G(req -> F(grant | ack))`?", soon);
    });
    await toasts.hover();
    await expect(toasts).toContainText("`assert api satisfies served` changes. Before: ✗");
    await expect(toasts).toContainText("`assert web satisfies served` is unchanged: ✓");
    await page.screenshot({ path: testInfo.outputPath("preview.png"), animations: "disabled" });
    await expect(code.status).toContainText("2 failed, 1 passed");
    await toasts.getByRole("button", { name: "Apply" }).click();
    await expect.poll(saved).toContain("served = G(req -> F(grant | ack))\n");
    await expect(code.status).toContainText("1 failed, 2 passed");
  });

  await test.step("a double click on a lens acts once", async () => {
    await insist(async (soon) => {
      const replace = lens("Replace with the result");
      if (await replace.isVisible()) await replace.dblclick(soon);
      await expect(code.line(/^formula\sguess/)).not.toContainText("learn", soon);
    });
    await insist(async (soon) => {
      await lens("Copy a counterexample").dblclick({ ...soon, delay: 100 });
      await expect(code.line(/^traces\scounterexample\s/)).toBeVisible(soon);
    });
  });

  await test.step("quick fixes for a path and a bracket", async () => {
    await expect.poll(saved).toContain("counterexample");
    await code.go(SPEC, "lgo.csv");
    await insist(async (soon) => {
      await code.command("Auto Fix");
      await expect(code.line(/^traces\smore/)).toContainText("3 traces", soon);
    });
    await code.go(SPEC, "response");
    await insist(async (soon) => {
      await code.command("Auto Fix");
      await expect(code.status).not.toContainText("error", soon);
    });
    await expect.poll(saved).toContain("response(req, grant)");

    // By now, a second edit from either double click would have arrived.
    const text = await saved();
    expect(text.match(/traces counterexample/g)).toHaveLength(1);
    expect(text).toMatch(/^formula guess = (F grant|X grant|G !ack)$/m);
    await expect(toasts).toHaveCount(0);
  });

  await test.step("a template has a definition, which is read-only", async () => {
    await code.go(SPEC, "response");
    await page.keyboard.press("F12");
    await expect(page.locator(".tab.active")).toContainText("declare-templates.spoor");
    await expect(code.line(/^formula\sresponse\(/)).toBeVisible();
    await page.keyboard.type("x");
    await expect(page.locator(".monaco-editor-overlaymessage")).toContainText("read-only");
  });
});
