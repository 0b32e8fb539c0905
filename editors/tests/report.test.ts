// Opens reports in a browser, and uses them as a reader would.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { test as base, expect, type Page } from "@playwright/test";
import { spoor } from "./paths";

const REQUESTS = `
traces log {
  fine: req; grant
  stuck: req; busy
  late: req; grant; req; busy; busy
  lost: idle; req; drop
}
assert log satisfies G(req -> F grant)
assert log satisfies F req
`;

/** `open` writes a spec's report and loads it. The page must raise no error and fetch nothing. */
const test = base.extend<{ open: (spec: string) => Promise<void> }>({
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

const titles = (page: Page) => page.getByRole("option").locator("b");
const shown = (page: Page) => page.locator(".browser .caption b");

test("failing traces are filtered and stepped through with the mouse", async ({ page, open }) => {
  await open(REQUESTS);
  await expect(page.locator(".totals li")).toHaveText([/1 assertion passed/, /1 failed/]);
  await expect(titles(page)).toHaveText(["stuck", "lost", "late"]);

  await page.getByRole("button", { name: "Next" }).click();
  await expect(shown(page)).toHaveText("lost");
  await page.getByRole("option", { name: "late" }).click();
  await expect(page.locator(".browser .marked .index")).toHaveText("3");
  await expect(page.getByRole("button", { name: "Next" })).toBeDisabled();
  await page.locator(".browser .step").nth(1).click();
  await expect(page.locator(".browser .readout")).toHaveText(
    "Step 2: grant. Here holds: req -> F grant · F grant · grant",
  );

  await page.getByRole("searchbox").fill("BUSY");
  await expect(titles(page)).toHaveText(["stuck", "late"]);
  await page.getByRole("searchbox").fill("step 2");
  await expect(titles(page)).toHaveText(["lost"]);
  await page.getByRole("searchbox").fill("drop pending");
  await expect(page.locator("output")).toHaveText("Match 1 of 1");
  await page.getByRole("searchbox").fill("busy nowhere");
  await expect(page.locator("output")).toHaveText("No trace matches");
  await expect(shown(page)).toBeHidden();
});

test("the keyboard reaches every trace and step", async ({ page, open }) => {
  await open(REQUESTS);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  // The link that skips the contents, and then the summary's link to the failure.
  await press("Tab", "Enter", "Tab", "Enter", "Tab", "Tab");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await press("ArrowDown");
  await expect(shown(page)).toHaveText("lost");

  await press("Tab", "Tab", "Tab", "End", "ArrowRight");
  await expect(page.getByRole("option", { selected: true })).toContainText("late");
  await expect(page.locator(".browser .readout")).toContainText("Step 4: busy");
  await press("Tab", "Home");
  await expect(page.locator(".browser .readout")).toContainText("Step 1: req");

  await press("Tab", "Tab", "Enter");
  await expect(page.locator("section.passed .timeline")).toBeVisible();
});

test("text stands out in light and dark, and verdicts have signs", async ({ page, open }) => {
  const claim = "assert max(values(log, count(req))) < 2";
  await open(`${REQUESTS}show F typo\n${claim}\nshow log`);
  const papers = [];
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { paper, inks } = await page.evaluate(() => ({
      paper: getComputedStyle(document.querySelector("section") as Element).backgroundColor,
      inks: [...document.querySelectorAll("main :not(svg *), main text")].map(
        (part) => getComputedStyle(part)[part instanceof SVGElement ? "fill" : "color"],
      ),
    }));
    for (const ink of new Set(inks)) {
      const [a, b] = [luminance(ink) + 0.05, luminance(paper) + 0.05];
      expect(Math.max(a / b, b / a), `${ink} on ${paper}`).toBeGreaterThanOrEqual(4.5);
    }
    papers.push(luminance(paper) > 0.5);
  }
  expect(papers).toEqual([true, false]);
  await expect(page.locator("nav").getByRole("img")).toHaveText(["✗", "✓", "△", "✗"]);
});

/** As the Web Content Accessibility Guidelines define it, for `rgb(r, g, b)`. */
function luminance(colour: string): number {
  const linear = (part: number) =>
    part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4;
  const [r = NaN, g = NaN, b = NaN] = (colour.match(/\d+/g) ?? []).map((n) => linear(+n / 255));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

test("names stay text", async ({ page, open }) => {
  const names = ["<script>", 'a"b|c', "</script><img src=x>", "<!--<script>", "&amp;"];
  const lines = names.map((name) => `${JSON.stringify(name)}: ${JSON.stringify(name)}`);
  await open(`traces log {\n${lines.join("\n")}\n}\nassert log satisfies X true`);
  await expect(titles(page)).toHaveText(names);
  for (const name of names) {
    await expect(shown(page)).toHaveText(name);
    await expect(page.locator(".step .name")).toHaveText(name);
    await page.getByRole("listbox").press("ArrowDown");
  }
  await expect(page.locator("img")).toHaveCount(0);
});

test("a long timeline scrolls to its deciding step, and the page does not", async ({
  page,
  open,
}) => {
  await page.setViewportSize({ width: 420, height: 300 });
  await open(`traces log { ${"fine; ".repeat(70)}crash }\nassert log satisfies G !crash`);
  expect(await page.evaluate(() => [scrollY, document.documentElement.scrollWidth])).toEqual([
    0, 420,
  ]);
  await page.locator(".labels").scrollIntoViewIfNeeded();
  await expect(page.locator(".marked .index")).toBeInViewport();
});

test("a log of 100,000 traces keeps the page light", async ({ page, open }) => {
  await open(`
automaton server {
  start idle
  idle -> busy on req prob 0.8
  idle ends prob 0.2
  busy -> idle on grant prob 0.9
  busy ends prob 0.1
}
traces log = sample(server, 100000, seed: 1)
assert log satisfies G(req -> F grant)`);
  await expect(page.locator("output")).toHaveText(/^Failing trace 1 of 2\d{4}$/);
  await page.getByRole("listbox").press("End");
  const last = await shown(page).innerText();
  await expect(page.getByRole("listbox").getByRole("option", { selected: true })).toBeInViewport();
  await expect(page.locator(".browser .strip .marked")).toHaveText("req");
  expect(await page.locator("*").count()).toBeLessThan(1000);

  await page.getByRole("listbox").press("Home");
  await page.getByRole("searchbox").fill(last);
  await expect(shown(page)).toHaveText(last);
});

const WAITS = `
traces log {
  req(team: "b", size: 10); grant after 2h
  req(team: "a", size: 9); grant after 10m
  req(team: "c", size: 100)
  req(size: 9); grant after 45s
}
assert max(delays(log, from: req, to: grant, by: [team, size])) < 1h
`;

test("a table sorts by value, with the mouse and the keyboard", async ({ page, open }) => {
  await open(WAITS);
  const column = (index: number) => page.locator(`tbody td:nth-child(${index})`);
  const heading = (name: string) => page.getByRole("button", { name, exact: true });
  const sorted = page.locator("th[aria-sort]");
  await expect(sorted).toHaveText(["verdict"]);
  await expect(column(3)).toHaveText(["✗ fails", "✗ fails", "✓ holds", "✓ holds"]);

  await heading("value").click();
  await expect(column(4)).toHaveText(["45s", "10m", "2h", "infinite"]);
  await expect(sorted).toHaveText(["value"]);
  await expect(sorted).toHaveAttribute("aria-sort", "ascending");
  await page.keyboard.press("Enter");
  await expect(column(4)).toHaveText(["infinite", "2h", "10m", "45s"]);
  await expect(sorted).toHaveAttribute("aria-sort", "descending");

  for (const key of ["Shift+Tab", "Shift+Tab", "Space"]) await page.keyboard.press(key);
  await expect(column(2)).toHaveText(["9", "9", "10", "100"]);
  await heading("team").click();
  await expect(column(1)).toHaveText(["a", "b", "c", "(none)"]);
  await heading("team").click();
  await expect(column(1)).toHaveText(["c", "b", "a", "(none)"]);
});

test("a chart keeps its text readable on a phone", async ({ page, open }) => {
  await open(WAITS);
  const chart = page.getByRole("img", { name: "A bar chart" });
  await expect(chart).toHaveAttribute("width", "600");
  await page.setViewportSize({ width: 375, height: 700 });
  await expect(chart).toHaveAttribute("width", "330");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

/** Claims take one of 30 routes, each rarer than the one before. One claim is far too slow. */
const CLAIMS = `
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

const statement = (page: Page, text: string) =>
  page.locator("section", { has: page.locator("h2", { hasText: text }) });

test("a slider adds detail to a graph, and a click opens a state", async ({ page, open }) => {
  await open(CLAIMS);
  const graph = statement(page, "automaton fitted");
  const [edges, table] = [graph.locator(".edge"), graph.getByRole("region", { name: "Edges" })];
  const first = await edges.count();
  await expect(graph.locator(".node").first().locator("text")).toHaveText([
    /start/,
    /file/,
    /sort/,
  ]);
  await graph.getByRole("slider").fill("0");
  expect(await edges.count()).toBeLessThan(first);
  await graph.getByRole("slider").press("End");
  expect(await edges.count()).toBeGreaterThan(first);

  await expect(table).toBeHidden();
  await graph.locator(".item", { hasText: "file" }).click();
  await expect(table.locator(".caption")).toHaveText(/^file q\d+ 3000 visits$/);
  await expect(table.locator("tbody tr").first()).toContainText("sort");
  await expect(table.getByRole("img", { name: "histogram" })).toContainText("0s");
  await table.locator("tbody button").first().click();
  await expect(table.locator("tbody tr")).toHaveCount(30);

  // An edge opens the state that it leaves, at its own row.
  await graph.getByRole("slider").press("Home");
  await edges.filter({ hasText: "refuse" }).first().locator("text").click();
  await expect(table.locator("tr.current")).toContainText("refuse");
  await expect(table.locator("tr.current .fitted")).toBeInViewport();
  await table.getByRole("button", { name: "Close" }).click();
  await expect(table).toBeHidden();
});

test("the keyboard opens a process map and its events", async ({ page, open }) => {
  await open(CLAIMS);
  const map = statement(page, "traces log");
  await map.getByText("Process map", { exact: true }).press("Enter");
  await expect(map.locator(".node", { hasText: "file" })).toContainText("3000");
  for (const key of ["Tab", "Tab", "f"]) await page.keyboard.press(key);
  await expect(map.locator(".node.current")).toContainText("file");
  await expect(map.locator(".inspector tbody td")).toHaveText(["sort", "3000", "100%", "5m", /0s/]);
  await map.getByRole("button", { name: "sort" }).press("Enter");
  await expect(map.locator(".node.current")).toContainText("sort");
  await page.keyboard.press("Escape");
  await expect(map.locator(".inspector")).toBeHidden();
  await expect(map.getByRole("combobox")).toBeFocused();
});

test("a graph fits on paper, without its controls", async ({ page, open }) => {
  await open(CLAIMS);
  await page.setViewportSize({ width: 700, height: 900 });
  await page.emulateMedia({ media: "print" });
  const graph = statement(page, "automaton claims");
  await expect(graph.getByRole("slider")).toBeHidden();
  const box = await graph.getByRole("img", { name: "A timed automaton" }).boundingBox();
  expect(box?.width).toBeLessThan(700);
});

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  test("the shortest failing trace is shown", async ({ page, open }) => {
    await open(REQUESTS);
    await expect(shown(page)).toHaveText("stuck");
    await expect(page.locator(".browser .timeline")).toBeVisible();
    await expect(page.getByRole("searchbox")).toBeHidden();
  });

  test("graphs have their first picture, and an outlier its path", async ({ page, open }) => {
    await open(CLAIMS);
    const graph = statement(page, "automaton fitted");
    await expect(graph.getByRole("img", { name: "A timed automaton" })).toBeVisible();
    await expect(graph.locator("figcaption")).toContainText("of all steps");
    await expect(graph.getByRole("slider")).toBeHidden();
    await page.getByText("Its path through the automaton").click();
    await expect(page.locator(".edge.marked .remark")).toHaveText("! step 4: pay after 400d");
    await expect(page.locator(".edge.marked")).toBeVisible();
  });
});
