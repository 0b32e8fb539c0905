// The report's tables and charts.

import { expect } from "@playwright/test";
import { lines, statement, test } from "./report";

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

const RULES = `
traces log {
${lines(60, (index) => `open; ${index % 3 ? "check" : "skip"}; ${index % 20 ? "pay; " : ""}${index % 4 ? "" : "mail; file; "}close`)}
}
rules mined = mine(log)
assert log satisfies [F open, F pay, F check, F close, F mail, G(skip -> F pay)]
`;

test("mined rules have ranks, and can be sorted and filtered", async ({ page, open }) => {
  await open(RULES);
  const mined = statement(page, "rules mined");
  const column = (index: number) => mined.locator(`tbody tr:visible td:nth-child(${index})`);
  const figures = async (index: number) => (await column(index).allInnerTexts()).map(parseFloat);
  const [ranks, supports] = [await figures(1), await figures(3)];
  expect(ranks).toEqual(ranks.map((_, index) => index + 1));

  await mined.getByRole("button", { name: "Support" }).click();
  expect(await figures(3)).toEqual(supports.toSorted((a, b) => b - a));
  expect(await figures(1)).not.toEqual(ranks);
  await mined.getByRole("button", { name: "Rank" }).click();
  expect(await figures(1)).toEqual(ranks);

  const wanted = (await column(2).allInnerTexts()).filter((text) => text.includes("mail"));
  await mined.getByRole("searchbox").fill("MAIL");
  expect(await column(2).allInnerTexts()).toEqual(wanted);
  await expect(mined.locator("output")).toContainText(`${wanted.length} of ${ranks.length} rules`);
});

test("checked rules say how many traces fail, and still unfold after a sort", async ({
  page,
  open,
}) => {
  await open(RULES);
  const checked = statement(page, "assert log");
  const rules = checked.locator(".row:visible > [data-text] code");
  await expect(checked.locator(".count")).toHaveText([
    "45 of 60 fail",
    "20 of 60 fail",
    "3 of 60 fail",
    "1 of 60 fails",
    "60 of 60 pass",
    "60 of 60 pass",
  ]);
  await checked.getByRole("button", { name: "Rank" }).click();
  await expect(rules.first()).toHaveText("F open");
  await checked.getByRole("button", { name: "Rule", exact: true }).click();
  await expect(rules.first()).toHaveText("F check");

  await checked.getByRole("searchbox", { name: "Filter the rules" }).fill("pay");
  await expect(rules).toHaveText(["F pay", "G(skip -> F pay)"]);
  await rules.first().click();
  await expect(checked.getByText("Failing trace 1 of 3")).toBeVisible();
});
