// Opens reports in a browser, for tests that use them as a reader would.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { test as base, expect, type Page } from "@playwright/test";
import { spoor } from "./paths";

export const REQUESTS = `
traces log {
  fine: req; grant
  stuck: req; busy
  late: req; grant; req; busy; busy
  lost: idle; req; drop
}
assert log satisfies G(req -> F grant)
assert log satisfies F req
`;

/** `open` loads the report of a spec that fails. The page must raise no error and fetch nothing. */
export const test = base.extend<{ open: (spec: string) => Promise<void> }>({
  open: async ({ page }, use, info) => {
    const [source, html] = [info.outputPath("spec.spoor"), info.outputPath("spec.html")];
    const address = pathToFileURL(html).href;
    const trouble: string[] = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("dialog", (dialog) => trouble.push(dialog.message()));
    page.on("request", (request) => request.url() === address || trouble.push(request.url()));
    await use(async (spec) => {
      writeFileSync(source, spec);
      const { status, stderr } = spawnSync(spoor, ["report", source], { encoding: "utf8" });
      expect(status, stderr).toBe(1);
      await page.goto(address);
    });
    expect(trouble).toEqual([]);
  },
});

export const titles = (page: Page) => page.locator(".list .entry b");
export const shown = (page: Page) => page.locator(".browser .caption b");

/** Claims take one of 30 routes, each rarer than the one before. One claim is far too slow. */
export const CLAIMS = `
automaton claims {
  start new
  new -> filed on file prob 1
  filed -> sorted on sort prob 1 wait 40% instant + 60% fixed(5m)
  ${Array.from({ length: 30 }, (_, route) => {
    const share = (30 - route) / 465;
    return `sorted -> desk${route} on route${route} prob ${share} mean 1h
  desk${route} -> done on pay prob 0.7 mean 2d
  desk${route} -> done on refuse prob 0.3 mean 1d`;
  }).join("\n  ")}
  done ends prob 1
}
traces log = sample(claims, 3000, seed: 1)
automaton fitted = learn(log, method: markov)
traces late { file; sort after 5m; route3 after 1h; pay after 400d }
show outliers(late, claims, 1)
assert late satisfies G !pay
`;

export const statement = (page: Page, text: string) =>
  page.locator("section", { has: page.locator("h2", { hasText: text }) });

/** Writes `count` lines of a spec. */
export const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

export const PHONE = { width: 375, height: 700 };
