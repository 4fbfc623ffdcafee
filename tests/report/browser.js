// Runs pipelines, and opens their reports in headless Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import {Browser, Page} from "playwright-core" */
/** @typedef {{page: Page, complaints: string[]}} Opened */

export const source = process.env.CREDENCE_SOURCE ?? ".";
export const work = mkdtempSync(join(tmpdir(), "credence-report-"));
process.on("exit", () => rmSync(work, { recursive: true }));

export function launch() {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert(executablePath, "install chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Gives the report's path. @param {string} pipeline a file @param {number} status the expected exit status */
export function run(pipeline, status = 0) {
  const out = mkdtempSync(join(work, "run-"));
  const result = spawnSync(process.env.CREDENCE ?? "credence", ["run", pipeline, "--quiet", "--out", out]);
  assert.equal(result.status, status, String(result.stderr));
  return join(out, "report.html");
}

/**
 * The complaints are the console's errors and warnings, and any request.
 * @param {Browser} browser
 * @param {string} file
 * @returns {Promise<Opened>}
 */
export async function open(browser, file, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 900 }, offline: true });
  page.setDefaultTimeout(120_000);
  const address = pathToFileURL(file).href;
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("blob:")) {
      complaints.push(`a request for ${request.url()}`);
    }
  });
  await page.goto(address);
  return { page, complaints };
}

/** Scrolls to each figure, and counts the visible marks in each of its panels. @param {Page} page */
export function figuresOf(page) {
  return page.evaluate(async () => {
    /** @param {Element} holder @param {string} selector */
    const visible = (holder, selector) =>
      [...holder.querySelectorAll(selector)].filter((mark) => {
        const { width, height } = mark.getBoundingClientRect();
        return width + height > 0 && !mark.outerHTML.includes("NaN");
      }).length;
    const found = [];
    for (const figure of document.querySelectorAll("figure")) {
      while (!figure.dataset.state) {
        figure.scrollIntoView();
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      const panels = [...figure.querySelectorAll(".role-scope[class*=concat_]")];
      found.push({
        title: figure.querySelector("figcaption span")?.textContent ?? "",
        marks: (panels.length > 0 ? panels : [figure]).map((panel) => visible(panel, ".role-mark > *, [data-role]")),
      });
    }
    return found;
  });
}

/** Checks that every figure draws, with no complaint, and gives their titles. @param {Opened} opened */
export async function checkFigures({ page, complaints }) {
  const figures = await figuresOf(page);
  assert.deepEqual(complaints, []);
  assert.deepEqual(
    figures.filter(({ marks }) => marks.includes(0)),
    [],
  );
  return figures.map(({ title }) => title);
}
