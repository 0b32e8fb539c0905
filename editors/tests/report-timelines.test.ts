// Timelines in the report.

import { expect } from "@playwright/test";
import { PHONE, shown, test, titles } from "./report";

test("a missed deadline is stated, marked and sorted by", async ({ page, open }) => {
  await open(`
traces log {
  never: req; busy after 9h
  slightly: req; grant after 61m
  very: req; busy after 30m; busy after 1h; grant after 1h
}
assert log satisfies G(req -> F[..1h] grant)`);
  await expect(titles(page)).toHaveText(["very", "slightly", "never"]);
  await expect(page.locator(".list .overrun")).toHaveText(["1h 30m late", "1m late", "never came"]);
  await expect(page.locator(".caption .lateness")).toHaveText("1h 30m late");
  await expect(page.locator(".name")).toHaveText(["req", "busy", "deadline", "busy", "grant"]);
  await expect(page.locator(".time td")).toHaveText(["0s", "30m", "1h", "1h 30m", "2h 30m"]);
  await expect(page.locator(".step.marked")).toHaveText("req");
  await expect(page.locator(".step.late")).toHaveText("grant");

  await page.getByRole("combobox", { name: "Order" }).selectOption("In the log's order");
  await expect(titles(page)).toHaveText(["never", "slightly", "very"]);
  await expect(shown(page)).toHaveText("never");
  await expect(page.locator(".name")).toHaveText(["req", "deadline", "busy"]);
  await expect(page.locator(".step.late")).toHaveCount(0);
});

test("a button leads to a late step that is out of sight", async ({ page, open }) => {
  await open(`traces log { req; ${"busy after 1m; ".repeat(90)}grant after 1m }
assert log satisfies G(req -> F[..1h] grant)`);
  await expect(page.locator(".step.late")).not.toBeInViewport();
  await page.getByRole("button", { name: "Go to the late step (step 92)" }).click();
  await expect(page.locator(".step.late")).toBeInViewport();
});

test("a timeline has its truths, its values and its named step", async ({ page, open }) => {
  await open(`traces log { open(fd: 3); open(fd: 4); close(fd: 3) }
assert log satisfies G(open as o -> F(close & fd == o.fd))`);
  const row = (label: string) =>
    page.getByRole("rowheader", { name: label, exact: true }).locator("~ td");
  await expect(row("open").nth(1)).toHaveAccessibleName("holds");
  await expect(row("open").nth(2)).toHaveAccessibleName("does not hold");
  await expect(row("fd")).toHaveText(["3", "4", "3"]);
  await expect(row("named")).toHaveText(["", "as o", ""]);
  await expect(page.locator(".naming")).toHaveText("o = step 2, o.fd = 4");
  await row("fd").nth(1).click();
  await expect(page.locator(".readout")).toContainText("Step 2: open as o, fd: 4.");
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
  await page.locator(".timeline .axis .label").scrollIntoViewIfNeeded();
  await expect(page.locator(".index .marked")).toBeInViewport();
});

test("on a phone, no label of a timeline is cut", async ({ page, open }) => {
  await page.setViewportSize(PHONE);
  const [first = "", second = ""] = ["one", "two"].map(
    (end) => `"Emergency room sepsis triage ${end}"`,
  );
  await open(`traces log { ${first}; ${second}; a; a; a; a; a; a; a; a }
assert log satisfies G(${second} -> F ${first})`);
  const labels = page.locator(".timeline .label code");
  await expect(labels).toHaveCount(5);
  for (const label of await labels.all()) {
    await label.scrollIntoViewIfNeeded();
    await expect(label).toBeInViewport({ ratio: 0.99 });
    expect(await label.evaluate((code) => code.scrollWidth - code.clientWidth)).toBe(0);
  }
});
