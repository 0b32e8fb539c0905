// The report as a whole: its colours, its contents, and what it shows without scripts.

import { expect } from "@playwright/test";
import { CLAIMS, PHONE, REQUESTS, shown, statement, test } from "./report";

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

for (const width of [900, PHONE.width]) {
  test(`at ${width} pixels, a button opens the contents from anywhere`, async ({ page, open }) => {
    await page.setViewportSize({ ...PHONE, width });
    await open(CLAIMS);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    const link = page.getByRole("navigation").getByRole("link", { name: "automaton fitted" });
    await page.locator("footer").scrollIntoViewIfNeeded();
    await expect(link).toBeHidden();
    await expect(page.getByRole("button", { name: "Contents" })).toBeInViewport();
    await page.getByRole("button", { name: "Contents" }).click();
    await link.click();
    await expect(link).toBeHidden();
    await expect(statement(page, "automaton fitted").locator("h2")).toBeInViewport();
  });
}

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  test("the shortest failing trace is shown", async ({ page, open }) => {
    await open(REQUESTS);
    await expect(shown(page)).toHaveText("stuck");
    await expect(page.locator(".browser .timeline pre")).toContainText("G(req -> F grant)");
    await expect(page.getByText("This is the first of 3 failing traces.")).toBeVisible();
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
