// The page, as a reader meets it.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { checkFigures, figuresOf, launch, open, run, source, work } from "./browser.js";

const browser = await launch();

/** @param {string} name */
const reportOf = (name) => run(join(source, "tests/report/pipelines", `${name}.yaml`));

/** JSON is YAML. @param {object} pipeline */
function written(pipeline) {
  const file = join(work, "pipeline.yaml");
  writeFileSync(file, JSON.stringify(pipeline));
  return file;
}

const good = reportOf("good");

await test("a good fit has every kind of figure, drawn only when near the screen", async () => {
  const opened = await open(browser, good);
  const { page } = opened;
  await page.locator("figure[data-state]").first().waitFor();
  assert.equal(await page.locator("figure").last().getAttribute("data-state"), null);
  assert.match(await page.locator(".banner.good h2").innerText(), /converged/);
  const titles = (await checkFigures(opened)).join("\n");
  for (const kind of ["as a graph", "Prior against", "Posterior of", "Traces", "Ranks", "Pairs", "Energy", "replic"]) {
    assert.match(titles, new RegExp(kind));
  }
  assert.equal(await page.locator("[data-role=observed]").count(), 1);
  await page.close();
});

await test("a sweep's page shows its failures, draws across its runs and links to each", async () => {
  const folder = dirname(run(join(source, "tests/report/pipelines/sweep.yaml"), 1));
  const opened = await open(browser, join(folder, "page.html"));
  const { page } = opened;
  assert.match(await page.locator(".banner.bad h2").innerText(), /2 of 6 runs failed/);
  assert.match(await page.locator("#runs .failure").first().innerText(), /one draw is too few/);
  assert.deepEqual(await checkFigures(opened), [
    "Values by steps.nuts.draws",
    "Estimates in summary by steps.nuts.draws",
    "Values by steps.nuts.draws",
  ]);
  assert.match(await page.locator("#runs td:last-child").last().innerText(), /chain|converged/i);
  await page.locator("#runs").getByRole("link", { name: "6" }).click();
  assert.match(await page.locator(".place").innerText(), /^Run 6 of 6: steps.nuts.draws = 1000/);
  assert.match(await page.locator("#model").innerText(), /normal\(0, 10\)/);
  await page.getByRole("link", { name: "All runs" }).click();
  await page.locator("#runs").waitFor();
  await page.close();
});

await test("a figure saves as SVG and as PNG", async () => {
  const { page, complaints } = await open(browser, good);
  const figure = page.locator("figure.chart").first();
  await figure.scrollIntoViewIfNeeded();
  for (const [name, start] of Object.entries({ SVG: /^<svg.*<path/s, PNG: /^.PNG/ })) {
    const [download] = await Promise.all([page.waitForEvent("download"), figure.getByRole("button", { name }).click()]);
    assert.match(readFileSync(await download.path(), "latin1"), start);
  }
  assert.deepEqual(complaints, []);
  await page.close();
});

await test("printing draws the figures that were never scrolled to", async () => {
  const { page } = await open(browser, good);
  await page.evaluate(() =>
    addEventListener("afterprint", () => {
      document.title = `${document.querySelectorAll("figure:not([data-state=drawn])").length} missing`;
    }),
  );
  await page.pdf();
  assert.equal(await page.title(), "0 missing");
  await page.close();
});

await test("it fits a phone", async () => {
  const opened = await open(browser, good, 375);
  await checkFigures(opened);
  assert.equal(await opened.page.evaluate(() => document.documentElement.scrollWidth), 375);
  await opened.page.close();
});

for (const [name, headline, evidence] of /** @type {const} */ ([
  ["funnel", /diverged|not converged/, /divergences/],
  ["unmixed", /not converged/, /Traces/],
])) {
  await test(`the fault of ${name} is shown with the verdict`, async () => {
    const opened = await open(browser, reportOf(name));
    await checkFigures(opened);
    assert.match(await opened.page.locator(".banner.bad h2").innerText(), headline);
    assert.match(await opened.page.locator("#verdict figcaption b").innerText(), evidence);
    await opened.page.close();
  });
}

await test("2000 parameters make a small page with a searchable table", async () => {
  const file = reportOf("wide");
  assert(statSync(file).size < 10e6);
  const opened = await open(browser, file);
  const table = opened.page.locator("#step-summary .table");
  const rhats = (await table.locator("td:last-child").allInnerTexts()).map(Number);
  assert(rhats.length < 30 && rhats.every((rhat) => rhat <= Math.max(rhats[0], 1.01)));
  await table.getByRole("searchbox").fill("X[1999]");
  assert.deepEqual(await table.locator("td:first-child").allInnerTexts(), ["x[1999]"]);
  await checkFigures(opened);
  await opened.page.close();
});

for (const text of ["</script><b>", "a.b[0]", "<!-- \"x\" \\ 'y' &amp;", "$0 {} größe 年", "constructor"]) {
  await test(`${text} shows as typed`, async () => {
    const name = `\`${text}\``;
    const pipeline = {
      title: text,
      data: { group: [text, "other", text], [text]: [1, 2, 4] },
      model: { priors: { "level[group]": "normal(0, 5)" }, likelihood: { [name]: "normal(level[group], 1)" } },
      steps: [{ nuts: { draws: 100 } }, "summary", "predict", { sketch: { text } }, "report"],
    };
    const opened = await open(browser, run(written(pipeline)));
    await checkFigures(opened);
    /** @param {string} selector */
    const texts = async (selector) =>
      (await opened.page.locator(selector).allTextContents()).map((shown) => shown.replace("\u2060", ""));
    assert.equal(await opened.page.title(), text);
    for (const place of ["h1", ".plates text", "#step-predict .role-axis-title text"]) {
      assert((await texts(place)).includes(text), place);
    }
    for (const place of [
      "dt",
      "dd",
      "th",
      "td",
      ".warning",
      "figcaption span",
      ".role-axis-title",
      ".role-axis-label",
    ]) {
      assert((await texts(`#step-sketch :is(${place}:not(g), ${place} text)`)).includes(text), place);
    }
    for (const place of ["#step-summary td", "#step-nuts .role-axis-label text", "#step-nuts .role-axis-title text"]) {
      assert((await texts(place)).includes(`level[${text}]`), place);
    }
    await opened.page.close();
  });
}

await test("a failed step and a broken figure spoil nothing else", async () => {
  const steps = ["stumble", "summary", { sketch: { id: "broken", mark: "no such mark" } }, "sketch", "report"];
  const { page } = await open(browser, run(written({ steps }), 1));
  assert.deepEqual(
    (await figuresOf(page)).map(({ marks }) => marks),
    [[0], [2]],
  );
  assert.match(await page.locator(".banner.bad").innerText(), /stumble failed.*<b>tripped<\/b>.*summary/s);
  assert.equal(await page.locator("#step-sketch dd").last().innerText(), "[[a, 0.5, true], []]");
  assert.match(await page.locator("#step-broken .picture").innerText(), /can't be drawn/);
  await page.close();
});

await browser.close();
