// Typing key by key in VS Code, with the list of suggestions open.

import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { type Code, insist, test } from "./code-server";

const SPEC = "ward.spoor";

/** Opens the spec with the cursor on its empty last line, and returns its text. */
async function start(code: Code): Promise<string> {
  await code.open(SPEC);
  await expect(code.status).toContainText("no assertions");
  await code.go(SPEC, "traces");
  await code.page.keyboard.press("Control+End");
  return code.read(SPEC);
}

/** Types `keys`, and waits for the list to offer `offered`. A busy machine may need the last key again. */
async function typeUntil(code: Code, keys: string, offered: string) {
  await code.type(keys.slice(0, -1));
  let tries = 0;
  await insist(async (soon) => {
    if (tries++ > 0) await code.page.keyboard.press("Backspace");
    await code.type(keys.slice(-1));
    await expect(code.suggestion(offered)).toBeVisible(soon);
  });
}

/** Saves the spec, and waits until its file has this text. */
async function expectText(code: Code, text: string) {
  await code.page.keyboard.press("Control+S");
  await expect.poll(() => code.read(SPEC), { timeout: 20_000 }).toBe(text);
}

test("Enter, a semicolon and a space keep the word as it was typed", async ({ code, page }) => {
  let text = await start(code);
  /** Types `keys`, waits until the list offers `offered`, and then types `next`. */
  const typePast = async (keys: string, offered: string, next: string) => {
    await typeUntil(code, keys, offered);
    await code.type(next);
  };

  await test.step("traces", async () => {
    await code.type("traces t {\n");
    await typePast("start; work; end", "ends", "\n");
    await typePast("req; busy; admit", "admitted", "\n");
    await typePast("adm", "admit", "; ");
    await typePast("end", "ends", " after 1s");
    text += "traces t {\n  start; work; end\n  req; busy; admit\n  adm; end after 1s\n}";
    await expectText(code, text);
  });

  await test.step("an automaton", async () => {
    await page.keyboard.press("Control+End");
    await code.type("\nautomaton m {\nstart idle\n");
    await typePast("idle -> id", "idle", " on ");
    await typePast("adm", "admit", " prob 1\n");
    await typePast("symbols wor", "work", "\n");
    await code.type("id ends prob 1");
    text += "\nautomaton m {\n  start idle\n  idle -> id on adm prob 1\n  symbols wor\n";
    await expectText(code, (text += "  id ends prob 1\n}"));
  });

  await test.step("formulae, new names and comments", async () => {
    await page.keyboard.press("Control+End");
    await typePast("\nformula admi = F admit", "admitted", "\n");
    await typePast("formula next = ", "accurate", "\n");
    await typePast("F bus", "busy", "\n");
    await code.type("# the form\n");
    await typePast("assert t satisfies admi", "admit", "\n");
    text += "\nformula admi = F admit\nformula next = \nF bus\n# the form\n";
    await expectText(code, (text += "assert t satisfies admi\n"));
  });

  await test.step("Tab takes the first suggestion, and Enter the one that was chosen", async () => {
    await typePast("show F bus", "busy", "");
    await page.keyboard.press("Tab");
    await typePast(" & sta", "start", "");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await expectText(code, `${text}show F busy & start`);
  });
});

test("the list follows quoted names and paths, and has snippets only for a new statement", async ({
  code,
  page,
}) => {
  let text = await start(code);

  await test.step("a name with spaces", async () => {
    await typeUntil(code, 'show F "ER ', "ER Registration");
    await code.type("Se");
    await expect(code.suggestion("ER ")).toContainText("ER Sepsis Triage");
    await page.keyboard.press("Tab");
    await expectText(code, (text += 'show F "ER Sepsis Triage"'));
  });

  await test.step("a folder", async () => {
    fs.mkdirSync(path.join(code.folder, "old logs/2024"), { recursive: true });
    fs.writeFileSync(path.join(code.folder, "old logs/2024/may.csv"), code.read("log.csv"));
    await typeUntil(code, '\ntraces may = load("old l', "old logs/");
    for (const name of ["old logs/", "2024/", "may.csv"]) {
      await expect(code.suggestion(name)).toBeVisible();
      await page.keyboard.press("Tab");
    }
    await expectText(code, (text += '\ntraces may = load("old logs/2024/may.csv")'));
  });

  await test.step("a snippet, whose fields Tab moves through", async () => {
    await page.keyboard.press("End");
    await typeUntil(code, "\nformres", "formula response");
    await page.keyboard.press("Tab");
    await code.type("seen");
    await page.keyboard.press("Tab");
    await typeUntil(code, "adm", "admit");
    await page.keyboard.press("Tab");
    await code.type("busy");
    await page.keyboard.press("Tab");
    await expectText(code, `${text}\nformula seen = G(adm -> F busy)`);
  });

  await test.step("no snippet in a formula or a trace", async () => {
    for (const keys of ["\nshow F a", "\ntraces t { a"]) {
      await typeUntil(code, keys, "admit");
      await code.type("sse");
      await expect(code.suggestion("admit")).toBeHidden();
      await expect(code.suggestion("assert")).toBeHidden();
    }
  });
});
