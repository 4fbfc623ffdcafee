// Fills in the tables at once, and draws each figure when it comes near the screen or is to be printed.

import { drawChart } from "./charts.js";
import { element, part } from "./data.js";
import { drawPlates } from "./plates.js";
import { saveButtons } from "./save.js";
import { showTable, showValues } from "./tables.js";

const figures = [...document.querySelectorAll("figure")];

/** The width for which each figure was last drawn. @type {Map<Element, number>} */
const drawnAt = new Map();

/** A figure that fails says so in its place, and the others go on. @param {HTMLElement} figure */
async function draw(figure) {
  const picture = part(figure, ".picture");
  const room = picture.clientWidth;
  if (Math.abs(room - (drawnAt.get(figure) ?? -Infinity)) < 20) {
    return;
  }
  drawnAt.set(figure, room);
  try {
    await (figure.classList.contains("plates") ? drawPlates(figure, picture) : drawChart(figure, picture, room));
    // Shrunk further, its text could not be read; it scrolls instead.
    const drawing = part(picture, "svg");
    drawing.style.minWidth = `${0.85 * Number(drawing.getAttribute("width"))}px`;
    picture.role = "img";
    picture.ariaLabel = part(figure, "figcaption span").textContent;
    figure.dataset.state = "drawn";
  } catch (error) {
    picture.replaceChildren(element("p", { className: "warning" }, `This figure can't be drawn: ${error}`));
    figure.dataset.state = "failed";
    console.error(figure.id, error);
  }
}

/** @type {Set<HTMLElement>} */
const waiting = new Set();

/** One at a time, so that the page answers in between. */
async function drawNext() {
  const [figure] = waiting;
  await draw(figure);
  waiting.delete(figure);
  if (waiting.size > 0) {
    setTimeout(drawNext);
  }
}

const watcher = new IntersectionObserver(
  (entries) => {
    const idle = waiting.size === 0;
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      waiting.add(/** @type {HTMLElement} */ (target));
    }
    if (idle && waiting.size > 0) {
      setTimeout(drawNext);
    }
  },
  { rootMargin: "300px" },
);

function watch() {
  watcher.disconnect();
  for (const figure of figures) {
    watcher.observe(figure);
  }
}

document.querySelectorAll(".values").forEach(showValues);
document.querySelectorAll(".table").forEach(showTable);
for (const figure of figures) {
  part(figure, "figcaption").append(saveButtons(figure));
}
watch();
addEventListener("resize", watch);
// Drawing waits for nothing but promises, so it ends before the pages are laid out.
addEventListener("beforeprint", () => figures.forEach(draw));
