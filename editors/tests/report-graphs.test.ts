// The report's automata and process maps.

import { expect } from "@playwright/test";
import { CLAIMS, PHONE, statement, test } from "./report";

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

  // Choosing an edge opens the details of its source state, at the edge's row.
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

test("on a phone, a graph opens whole, and zooms in on its start", async ({ page, open }) => {
  await page.setViewportSize(PHONE);
  await open(CLAIMS);
  const graph = statement(page, "automaton fitted").locator(".explorer").first();
  const picture = graph.locator(".graph");
  await picture.scrollIntoViewIfNeeded();
  expect((await picture.boundingBox())?.width).toBeLessThan(PHONE.width);
  await graph.getByRole("button", { name: "Zoom in" }).click();
  expect((await picture.boundingBox())?.width).toBeGreaterThan(PHONE.width);
  await expect(graph.locator(".node").first()).toBeInViewport();
  await graph.getByRole("button", { name: "Zoom out" }).click();
  expect((await picture.boundingBox())?.width).toBeLessThan(PHONE.width);
});
