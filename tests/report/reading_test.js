// What a reader looks for: the answer, whole tables, and the data beside the fit.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkFigures, launch, open, run, source } from "./browser.js";

const browser = await launch();
const answers = run(join(source, "tests/report/pipelines/answers.yaml"));

for (const width of [390, 1280]) {
  await test(`at ${width} px the answer comes first, and names, R-hat and contents are in sight`, async () => {
    const opened = await open(browser, answers, width);
    const { page } = opened;
    assert.equal(await page.locator("section").nth(1).getAttribute("id"), "answer");
    const answer = await page.locator("#answer").innerText();
    assert.match(answer, /'line' predicts best, ahead of 'flat' by.*nitrogen/s);
    assert.match(answer, /population.*Intervals hold 80%/s);
    assert.doesNotMatch(answer, /block\[/);
    assert(await page.locator("nav").getByText("Answer").isVisible());
    const table = page.locator("[id='step-summary.line'] .scrolls");
    for (const scrolled of [0, 150]) {
      const hidden = await table.evaluate((holder, left) => {
        holder.scrollLeft = left;
        const frame = holder.getBoundingClientRect();
        return [...holder.querySelectorAll(".name, .judge")]
          .map((cell) => cell.getBoundingClientRect())
          .filter((cell) => cell.left < frame.left - 1 || cell.right > frame.right + 1).length;
      }, scrolled);
      assert.equal(hidden, 0);
    }
    const titles = (await checkFigures(opened)).join("\n");
    for (const kind of ["close up", "replicated yield", "yield by nitrogen, for each block"]) {
      assert.match(titles, new RegExp(kind));
    }
    const shrinkage = await page
      .locator(".plates svg")
      .first()
      .evaluate((svg) => svg.getBoundingClientRect().width / Number(svg.getAttribute("width")));
    assert(shrinkage > 0.84);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await page.close();
  });
}

await test("a table is searched by several words and by a minus, and saved and copied whole", async () => {
  const { page, complaints } = await open(browser, answers);
  const table = page.locator("[id='step-summary.line'] .table");
  assert.equal(await table.locator("td").first().innerText(), "Intercept");
  await table.getByRole("searchbox").fill("victory VI:");
  assert.deepEqual(await table.locator("td.name").allInnerTexts(), ["Intercept|block:variety[VI:Victory]"]);
  await table.getByRole("searchbox").fill("variety[v -");
  assert((await table.locator("td.name").allInnerTexts()).includes("variety[Victory]"));
  const [download] = await Promise.all([page.waitForEvent("download"), table.getByText("CSV").click()]);
  assert.equal(
    readFileSync(await download.path(), "utf8")
      .trim()
      .split("\n").length,
    32,
  );
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await table.getByText("Copy").click();
  await table.getByText("Copied").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^name\tmean\t(.*\n){32}$/);
  assert.deepEqual(complaints, []);
  await page.close();
});

await test("an effect's figure has the numbers of means", async () => {
  const { page } = await open(browser, answers);
  /** @param {import("playwright-core").Locator} holder */
  const cells = async (holder) => JSON.parse((await holder.locator("script").textContent()) ?? "").table.cells;
  const drawn = await cells(page.locator("figure", { hasText: "Effect of variety on yield" }).first());
  const [, mean, , low] = await cells(page.locator("#step-means .table").first());
  assert(Math.abs(drawn[4] - mean) < 1e-9 && Math.abs(drawn[5] - low) < 1e-9);
  await page.close();
});

await test("it follows a dark theme, and sets an estimand as a formula", async () => {
  const { page } = await open(browser, run(join(source, "configs/kidney_stones.yaml")));
  assert.equal(await page.locator(".formula sub").first().innerText(), "stone");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(20, 20, 20)");
  await page.close();
});

await browser.close();
