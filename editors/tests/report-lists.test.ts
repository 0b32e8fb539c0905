// The report's lists of traces.

import { expect } from "@playwright/test";
import { lines, PHONE, REQUESTS, shown, statement, test, titles } from "./report";

test("failing traces are filtered and stepped through with the mouse", async ({ page, open }) => {
  await open(REQUESTS);
  await expect(page.locator(".totals li")).toHaveText([/1 assertion passed/, /1 failed/]);
  await expect(titles(page)).toHaveText(["stuck", "lost", "late"]);

  await page.getByRole("button", { name: "Next" }).click();
  await expect(shown(page)).toHaveText("lost");
  await page.getByRole("option", { name: "late" }).click();
  await expect(page.locator(".browser .index .marked")).toHaveText("3");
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
  await expect(page.getByRole("searchbox")).toBeVisible();
  await press("Tab", "Enter", "Tab", "Enter", "Tab", "Tab");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await press("ArrowDown");
  await expect(shown(page)).toHaveText("lost");

  await press("Tab", "Tab", "Tab", "Tab", "End", "ArrowRight");
  await expect(page.getByRole("listbox").getByRole("option", { selected: true })).toContainText(
    "late",
  );
  await expect(page.locator(".browser .readout")).toContainText("Step 4: busy");
  await press("Tab", "Home");
  await expect(page.locator(".browser .readout")).toContainText("Step 1: req");

  await press("Tab", "Tab", "Enter");
  await expect(page.locator("section.passed .timeline")).toBeVisible();
});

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
  const last = (await titles(page).last().textContent()) ?? "";
  await expect(shown(page)).toHaveText(last);
  await expect(page.getByRole("listbox").getByRole("option", { selected: true })).toBeInViewport();
  await expect(page.locator(".browser .step.marked")).toHaveText("req");
  expect(await page.locator("*").count()).toBeLessThan(2000);

  await page.getByRole("listbox").press("Home");
  await page.getByRole("searchbox").fill(last);
  await expect(shown(page)).toHaveText(last);
});

test("the name of a trace that is not listed gets an answer, and no other trace", async ({
  page,
  open,
}) => {
  await open(`
traces log {
  A: req; grant
  AB: req; busy
  ABC: req; drop
  a: req; idle
  Z: idle
}
assert log where F req satisfies G(req -> F grant)`);
  const [filter, answer] = [page.getByRole("searchbox"), page.locator(".answer")];
  await filter.fill("A");
  await expect(answer).toContainText("A passed.");
  await expect(shown(page)).toBeHidden();
  await answer.getByRole("button", { name: "Show the 3 failing traces" }).click();
  await expect(titles(page)).toHaveCount(3);

  await filter.fill("z");
  await expect(answer).toHaveText("Z is not in this list.");
  await filter.fill("a");
  await expect(shown(page)).toHaveText("a");
  await expect(answer).toBeHidden();
  await filter.fill("abc");
  await expect(shown(page)).toHaveText("ABC");
});

test("the filter reads whole names, and every step of a long trace", async ({ page, open }) => {
  const long = "a rather long name ".repeat(8);
  await open(`
traces log {
  "${long}first": req
  wordy: req; "${long}needle"
  lengthy: req; ${"idle; ".repeat(400)}haystack
}
assert log satisfies G(req -> F(req & last & idle))`);
  for (const [query, title] of [
    ["needle", "wordy"],
    ["haystack", "lengthy"],
    ["first", `${long}first`],
  ] as const) {
    await page.getByRole("searchbox").fill(query);
    await expect(titles(page)).toHaveText([title]);
  }
});

test("the list agrees with its controls after Back", async ({ page, open }) => {
  await open(REQUESTS);
  await page.getByRole("searchbox").fill("busy");
  await page.getByRole("combobox", { name: "Order" }).selectOption("In the log's order");
  await page.goto("about:blank");
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("busy");
  await expect(titles(page)).toHaveText(["stuck", "late"]);
  await expect(page.locator("output")).toHaveText("Match 1 of 2");
});

test("any outlier opens, with its path", async ({ page, open }) => {
  await open(`
automaton flow {
  start new
  new -> filed on file prob 1
  filed -> paid on pay prob 1 mean 1m
  paid ends prob 1
}
traces log {
${lines(150, (index) => `case${index}: file; pay after ${index + 1}h`)}
}
show outliers(log, flow, 120)
assert log satisfies pay`);
  const outliers = statement(page, "show outliers");
  await expect(outliers.locator("output")).toHaveText("Outlier 1 of 120");
  await outliers.getByText("Its path through the automaton").click();
  await outliers.getByRole("listbox").press("End");
  await expect(outliers.locator(".caption b")).toHaveText("case30");
  await expect(outliers.locator(".step.marked")).toHaveText("pay");
  await expect(outliers.getByText("! step 2: pay after 1d 7h")).toBeVisible();
  await outliers.getByRole("searchbox").fill("case3");
  await expect(outliers.locator(".answer")).toContainText("case3 is not in this list.");
});

test("any case that a learned formula does not explain opens", async ({ page, open }) => {
  await open(`
traces good {
${lines(200, (index) => `good${index}: start; ${index < 15 ? "skip" : "check"}`)}
}
traces bad {
${lines(200, (index) => `bad${index}: start; ${index < 15 ? "check" : "skip"}`)}
}
formula cause = learn(good, against: bad)
assert good satisfies check`);
  const learned = statement(page, "formula cause").locator(".browser");
  await expect(learned.locator("output")).toHaveText("Case 1 of 30");
  await learned.getByRole("listbox").press("End");
  await expect(learned.locator(".caption")).toContainText("bad14 is negative, but");
  await expect(learned.locator(".step")).toHaveText(["start", "check"]);
  await learned.getByRole("searchbox").fill("good99");
  await expect(learned.locator(".answer")).toHaveText("good99 is positive, as the rule says.");
});

test("the filter answers for every trace that has a name", async ({ page, open }) => {
  await open(`
traces good {
${lines(200, (index) => `start; ${index < 15 ? "skip" : "check"}`)}
}
traces bad {
${lines(200, (index) => `start; ${index >= 185 ? "check" : "skip"}`)}
}
formula cause = learn(good, against: bad)
assert good satisfies check`);
  const learned = statement(page, "formula cause").locator(".browser");
  await learned.getByRole("searchbox").fill("#99");
  await expect(learned.locator(".answer")).toContainText(
    "Several traces are named #99. One is positive, as the rule says. Another is negative, as",
  );
  await learned.getByRole("searchbox").fill("#3");
  await expect(learned.locator(".caption")).toContainText("#3 is positive, but");
  await expect(learned.locator(".answer")).toHaveText(
    "Another trace named #3 is negative, as the rule says.",
  );
});

test("the filter does not deny a trace that was cut for room", async ({ page, open }) => {
  await open(`
automaton one {
  start s
  s -> t on a prob 1
  t ends prob 1
}
traces log = sample(one, 100001, seed: 1)
assert count(log) < 5`);
  await page.getByRole("searchbox").fill("#100001");
  await expect(page.locator(".answer")).toHaveText(
    "#100001 is not in the part of this list that fits in the page.",
  );
});

test("on a phone, the ends of long names tell the rows apart", async ({ page, open }) => {
  await page.setViewportSize(PHONE);
  const name = "warehouse-north/orders/2024/september/priority/";
  await open(
    `traces log {\n${lines(3, (index) => `"${name}000${index}": a`)}\n}\nassert log satisfies X a`,
  );
  await page.getByRole("listbox").scrollIntoViewIfNeeded();
  for (const end of ["ity/0000", "ity/0001", "ity/0002"]) {
    await expect(page.getByText(end, { exact: true })).toBeInViewport({ ratio: 1 });
  }
});
