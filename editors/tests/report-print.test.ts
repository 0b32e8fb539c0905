// The report on paper.

import { expect, type Page } from "@playwright/test";
import { CLAIMS, lines, statement, test } from "./report";

const steps = lines(
  30,
  (index) => `"A step with a long name ${index}"(amount: 1234567.${index}) after 26h`,
);
const SPEC = `${CLAIMS}
traces slow {
${lines(25, (index) => `case${index}(desk: "${"x".repeat(90)}${index}"): req; ${steps.replaceAll("\n", "; ")}; grant after ${index}h`)}
}
assert slow satisfies G(req -> F[..10d] (grant | amount < 0))
show delays(slow, from: req, to: grant, by: [desk, case()])
`;

/** The pictures, tables and cells that stick out of their statement, or have to be scrolled. */
const cutOff = (page: Page) =>
  page.evaluate(() => {
    const parts = document.querySelectorAll("section :is(svg, table, .scroll, .name, .entry)");
    const isCut = (part: Element) => {
      const [box, frame] = [part, part.closest("section") ?? part].map((it) =>
        it.getBoundingClientRect(),
      );
      const scrolls = part.matches(".scroll") && part.scrollWidth > part.clientWidth + 1;
      return scrolls || (box?.right ?? 0) > Math.min(frame?.right ?? 0, innerWidth);
    };
    const cut = [...parts].filter((part) => part.checkVisibility() && isCut(part));
    return cut.map((part) => part.outerHTML.slice(0, 100));
  });

// A4 paper, with the browser's own margins and with margins of 2 cm.
for (const [width, height] of [
  [718, 1047],
  [642, 971],
] as const) {
  test(`no picture is wider than a page of ${width} pixels`, async ({ page, open }) => {
    await open(SPEC);
    await page.getByText("Process map", { exact: true }).click();
    await page.getByText("Its path through the automaton").click();
    for (const slider of await page.getByRole("slider").all()) await slider.press("End");
    expect(await cutOff(page)).not.toEqual([]);

    await page.setViewportSize({ width, height });
    await page.emulateMedia({ media: "print" });
    await expect.poll(() => cutOff(page)).toEqual([]);
    await expect(page.getByRole("slider")).toHaveCount(0);
    await expect(statement(page, "assert slow").locator(".step")).toHaveCount(32);
    for (const graph of await page.locator(".graph:visible").all()) {
      expect((await graph.boundingBox())?.height).toBeLessThan(height);
    }
  });
}

test("paper says how many traces its one timeline stands for", async ({ page, open }) => {
  await open(SPEC);
  const slow = statement(page, "assert slow");
  await expect(slow.getByRole("listbox")).toBeVisible();
  // This listener runs after the page's own, and so it sees what is printed.
  await slow.evaluate((section) => {
    addEventListener("beforeprint", () => {
      section.dataset.bands = String(section.querySelectorAll(".timeline table").length);
    });
  });
  await page.pdf();
  expect(Number(await slow.getAttribute("data-bands"))).toBeGreaterThan(1);
  await expect(slow.locator(".timeline table")).toHaveCount(1);

  await page.emulateMedia({ media: "print" });
  await expect(slow.getByText("The first 10 of 25 failing traces (by lateness):")).toBeVisible();
  await expect(slow.locator(".entry:visible")).toHaveCount(10);
  await expect(slow.getByText("Only one is drawn below.")).toBeVisible();
});
