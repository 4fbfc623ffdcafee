// Buttons that save a figure or a table.

import { element, part } from "./data.js";

/** @import {Cell} from "./data.js" */

/** Pixels of a PNG for each of the screen's. */
const sharpness = 3;

/** @param {Element} figure */
function svgOf(figure) {
  const text = new XMLSerializer().serializeToString(part(figure, "svg"));
  return Promise.resolve(new Blob([text], { type: "image/svg+xml" }));
}

/** @param {Element} figure @returns {Promise<Blob>} */
async function pngOf(figure) {
  const image = element("img", { src: URL.createObjectURL(await svgOf(figure)) });
  await image.decode();
  URL.revokeObjectURL(image.src);
  const canvas = element("canvas", { width: image.width * sharpness, height: image.height * sharpness });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) => {
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("the figure is too large for a PNG"))));
  });
}

/** @param {Blob} content @param {string} name */
function download(content, name) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** An apostrophe keeps a spreadsheet from reading text as a formula. @param {Cell} cell */
function spreadsheetCell(cell) {
  if (typeof cell !== "string") {
    return Number.isNaN(cell) ? "" : String(cell);
  }
  const text = /^[=+\-@\t\r]/.test(cell) && !Number.isFinite(Number(cell)) ? `'${cell}` : cell;
  return /[,;"\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {string} name @param {Cell[][]} lines the header, and all the rows */
export function tableButtons(name, lines) {
  /** @param {string} separator */
  const text = (separator) => lines.map((line) => `${line.map(spreadsheetCell).join(separator)}\n`).join("");
  const save = () => download(new Blob([text(",")], { type: "text/csv" }), `${name}.csv`);
  const copy = element("button", { title: "Copy all rows, for a spreadsheet" }, "Copy");
  copy.onclick = async () => {
    await navigator.clipboard.writeText(text("\t"));
    copy.textContent = "Copied";
  };
  return element(
    "span",
    { className: "save" },
    element("button", { onclick: save, title: "Save all rows as CSV" }, "CSV"),
    copy,
  );
}

/** @param {Element} figure */
export function saveButtons(figure) {
  const title = part(figure, "figcaption span").textContent ?? "";
  const stem = `${figure.id}-${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}`.replace(/-$/, "");
  const buttons = Object.entries({ svg: svgOf, png: pngOf }).map(([extension, convert]) => {
    const onclick = async () => download(await convert(figure), `${stem}.${extension}`);
    const format = extension.toUpperCase();
    return element("button", { onclick, title: `Save this figure as ${format}` }, format);
  });
  return element("span", { className: "save" }, ...buttons);
}
