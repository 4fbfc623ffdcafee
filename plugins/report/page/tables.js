// Values, and tables that sort, search and unfold.

import { element, embedded, rowsOf } from "./data.js";
import { cellText, formatter } from "./numbers.js";

/** @import {Cell, PackedTable} from "./data.js" */
/**
 * @typedef {{name: string, total: number, highestRhat: number, leastEss: number, runPage: string, table: PackedTable}} Embedded
 */

const longestWhole = 25;
const firstPage = 12;
const furtherPage = 100;
const highestParetoK = 0.7;
const collator = new Intl.Collator("en", { numeric: true });

/** @param {Element} holder */
export function showValues(holder) {
  for (const [name, value] of rowsOf(embedded(holder))) {
    holder.append(element("div", {}, element("dt", {}, String(name)), element("dd", {}, cellText(value))));
  }
}

/** @param {string} column @param {Cell} cell @param {Embedded} limits */
function pastLimit(column, cell, limits) {
  return (
    (column === "rhat" && Number(cell) > limits.highestRhat) ||
    (/^ess_(bulk|tail)$/.test(column) && Number(cell) < limits.leastEss) ||
    (column === "pareto_k" && Number(cell) > highestParetoK)
  );
}

/** NaN is the highest number. @param {Cell} left @param {Cell} right */
function compare(left, right) {
  if (typeof left === "number" && typeof right === "number") {
    return Number(Number.isNaN(left)) - Number(Number.isNaN(right)) || left - right || 0;
  }
  return collator.compare(String(left), String(right));
}

/** @param {Element} holder */
export function showTable(holder) {
  /** @type {Embedded} */
  const source = embedded(holder);
  const { columns } = source.table;
  const rows = rowsOf(source.table);
  const text = formatter(columns, rows);
  const long = rows.length > longestWhole;
  const kinds = columns.map((_, column) => (typeof rows[0]?.[column] === "number" ? "number" : "text"));
  const view = {
    column: long ? columns.findIndex((name) => name === "rhat" || name === "pareto_k") : -1,
    descending: true,
    shown: long ? firstPage : rows.length,
  };

  const search = element("input", { type: "search", placeholder: "Search", hidden: !long });
  search.ariaLabel = `Search ${source.name}`;
  const count = element("span");
  const more = element("button", {}, "Show more");
  const body = element("tbody");
  const heads = columns.map((name, column) => {
    const onclick = () => {
      view.descending = view.column === column ? !view.descending : kinds[column] === "number";
      view.column = column;
      fill();
    };
    return element("th", { className: kinds[column], scope: "col" }, element("button", { onclick }, name));
  });

  /** @param {Cell[]} row */
  function line(row) {
    const cells = row.map((cell, column) => {
      const className = kinds[column] + (pastLimit(columns[column], cell, source) ? " fault" : "");
      const href = `runs/${Number(cell)}/${encodeURIComponent(source.runPage)}`;
      const content = column === 0 && source.runPage ? element("a", { href }, text(row, column)) : text(row, column);
      return element("td", { className, title: String(cell) }, content);
    });
    return element("tr", {}, ...cells);
  }

  function fill() {
    const wanted = search.value.trim().toLowerCase();
    const found = rows.filter((row) =>
      row.some((cell, column) =>
        typeof cell === "string" ? cell.toLowerCase().includes(wanted) : !wanted || text(row, column) === wanted,
      ),
    );
    if (view.column >= 0) {
      found.sort((left, right) => compare(left[view.column], right[view.column]) * (view.descending ? -1 : 1));
    }
    if (columns[view.column] === "rhat") {
      // A constant, such as a correlation matrix's diagonal, has no R-hat and is no fault.
      const spread = columns.indexOf("sd");
      found.sort((left, right) => Number(left[spread] === 0) - Number(right[spread] === 0));
    }
    heads.forEach((head, column) => {
      head.ariaSort = column !== view.column ? null : view.descending ? "descending" : "ascending";
    });
    body.replaceChildren(...found.slice(0, view.shown).map(line));
    more.hidden = found.length <= view.shown;
    count.textContent =
      (long || found.length === 0 ? `${body.rows.length} of ${found.length} rows. ` : "") +
      (source.total > rows.length ? `This page holds ${rows.length} rows; results.json has all ${source.total}.` : "");
  }

  search.oninput = fill;
  more.onclick = () => {
    view.shown += furtherPage;
    fill();
  };
  fill();
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body);
  holder.append(
    element("header", {}, element("b", {}, source.name), search),
    element("div", { className: "scrolls", tabIndex: 0 }, table),
    element("footer", {}, count, more),
  );
}
