// Values, and tables that sort, search and unfold.

import { element, embedded, rowsOf } from "./data.js";
import { cellText, formatter } from "./numbers.js";
import { tableButtons } from "./save.js";

/** @import {Cell, PackedTable} from "./data.js" */
/**
 * @typedef {{name: string, total: number, highestRhat: number, leastEss: number, mass: number, runPage: string, table: PackedTable}} Embedded
 */

const longestWhole = 25;
const firstPage = 12;
const furtherPage = 100;
const highestParetoK = 0.7;
const collator = new Intl.Collator("en", { numeric: true });

/** Sets each sum of a formula, written sum_{x}, as a sign with a subscript. @param {string} text */
function withSums(text) {
  return text
    .split(/\bsum_\{([^}]*)\} ?/)
    .map((piece, place) =>
      place % 2 === 0 ? piece : element("span", { className: "sum" }, "Σ", element("sub", {}, piece)),
    );
}

/** @param {Element} holder */
export function showValues(holder) {
  for (const [name, value] of rowsOf(embedded(holder))) {
    const text = cellText(value);
    const className = /^(sum_\{|P\(|\[sum_)/.test(text) ? "formula" : text.length > 60 ? "sentence" : "";
    const content = className === "formula" ? withSums(text) : [text];
    holder.append(element("div", {}, element("dt", {}, String(name)), element("dd", { className }, ...content)));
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
  if (source.total === 0) {
    holder.append(element("header", {}, element("b", {}, source.name)), element("footer", {}, "There are none."));
    return;
  }
  const text = formatter(columns, rows);
  const long = rows.length > longestWhole;
  const kinds = columns.map((_, column) => (typeof rows[0]?.[column] === "number" ? "number" : "text"));
  // The names and R-hat stay in sight while the rest scrolls.
  const named = Math.max(kinds.indexOf("text"), 0);
  const classes = kinds.map(
    (kind, column) => kind + (column === named ? " name" : columns[column] === "rhat" ? " judge" : ""),
  );
  const judged = columns.findIndex((name) => name === "rhat" || name === "pareto_k");
  const view = {
    column: long && rows.some((row) => pastLimit(columns[judged], row[judged], source)) ? judged : -1,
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
    return element("th", { className: classes[column], scope: "col" }, element("button", { onclick }, name));
  });

  /** @param {Cell[]} row */
  function line(row) {
    const cells = row.map((cell, column) => {
      const className = classes[column] + (pastLimit(columns[column], cell, source) ? " fault" : "");
      const href = `runs/${Number(cell)}/${encodeURIComponent(source.runPage)}`;
      const content = column === 0 && source.runPage ? element("a", { href }, text(row, column)) : text(row, column);
      return element("td", { className, title: String(cell) }, content);
    });
    return element("tr", {}, ...cells);
  }

  function fill() {
    const words = search.value.toLowerCase().replaceAll("−", "-").split(/\s+/).filter(Boolean);
    /** A number matches by its first digits. @param {Cell[]} row @param {string} word */
    const has = (row, word) =>
      row.some((cell, column) => {
        const shown = text(row, column).toLowerCase().replaceAll("−", "-");
        return typeof cell === "string"
          ? shown.includes(word)
          : /^\d+$/.test(word)
            ? shown === word
            : shown.startsWith(word);
      });
    const found = rows.filter((row) => words.every((word) => has(row, word)));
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
      (source.mass > 0 && columns.some((name) => /(^|_)low$/.test(name))
        ? `Intervals hold ${Number((100 * source.mass).toPrecision(10))}%. `
        : "") +
      (source.total > rows.length
        ? `This page holds ${rows.length} rows; the step write_tables saves all ${source.total}.`
        : "");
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
    element("footer", {}, count, more, tableButtons(source.name, [columns, ...rows])),
  );
}
