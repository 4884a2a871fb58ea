/** The table of names. */

import {columns, firstSorted, nameColumn} from './columns.js';
import {data} from './data.js';
import {$, fill, html, onKeys} from './dom.js';
import {count} from './format.js';
import {matches, query, selectedRow} from './state.js';

const pageSize = 200;
const collator = new Intl.Collator('en', {numeric: true});

let sortedBy = firstSorted;
let ascending = false;
/** @type {NameRow[]} */
let listed = [];
/** @type {HTMLElement[]} Those of the first of `listed`. */
let lines = [];

/**
 * Rows without a value stay last in both directions.
 * @param {NameRow} rowA
 * @param {NameRow} rowB
 */
function order(rowA, rowB) {
  const [a, b] = [sortedBy.value(rowA), sortedBy.value(rowB)];
  if (a == null || b == null) return Number(a == null) - Number(b == null);
  const byRank = sortedBy.rank && sortedBy.rank(rowA) - sortedBy.rank(rowB);
  const byValue = typeof a === 'number' ? a - Number(b) : collator.compare(a, String(b));
  return (ascending ? 1 : -1) * (byRank || byValue);
}

/** @param {number} size */
function addLines(size) {
  for (const row of listed.slice(lines.length, size)) {
    const line = html('tr', {tabindex: -1}, columns.map(({value, cell}) =>
      value(row) == null ? html('td', {class: 'hint'}, '\u2013') : cell(row)));
    line.addEventListener('focus', () => selectedRow.set(row));
    lines.push($('rows').appendChild(line));
  }
  $('more').hidden = lines.length === listed.length;
}

/**
 * Unlike scrollIntoView, this leaves the page where it is.
 * @param {HTMLElement} line
 */
function reveal(line) {
  const box = $('table-box');
  const lowest = line.offsetTop + line.offsetHeight - box.clientHeight;
  const highest = line.offsetTop - $('columns').offsetHeight;
  box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), highest);
}

const selectedAt = () => listed.findIndex((row) => row === selectedRow.value);

/** Only one line is a tab stop, so that Tab leaves the table at once. */
function markSelection() {
  const at = selectedAt();
  addLines(Math.max(pageSize, at + 2));
  lines.forEach((line, position) => {
    line.tabIndex = position === Math.max(at, 0) ? 0 : -1;
    line.setAttribute('aria-current', String(position === at));
  });
  if (at >= 0) reveal(lines[at]);
}

const headings = columns.map((column) => {
  const heading = html('th', {scope: 'col'}, html('button', {title: column.help}, column.title));
  heading.addEventListener('click', () => {
    ascending = column === sortedBy ? !ascending : column === nameColumn;
    sortedBy = column;
    list();
    $('table-box').scrollTop = 0;
  });
  return heading;
});

/** The selection stays, unless a search hides it and shows others. */
function list() {
  listed = data.rows.filter((row) => matches(row.name)).sort(order);
  lines = [];
  fill($('rows'));
  $('table-box').scrollTop = 0;
  $('row-count').textContent =
      query.value ? `${count(listed.length)} of ${count(data.rows.length)} match` : '';
  for (const heading of headings) heading.removeAttribute('aria-sort');
  headings[columns.indexOf(sortedBy)]
      .setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
  selectedRow.set(listed[Math.max(selectedAt(), 0)] ?? selectedRow.value);
}

/** @param {number} step */
const focusNeighbour = (step) =>
  lines[lines.findIndex((line) => line === document.activeElement) + step]?.focus();

fill($('columns'), headings);
$('more').addEventListener('click', () => {
  const size = lines.length;
  addLines(size + pageSize);
  lines[size].focus();
});
onKeys($('rows'), {
  ArrowDown: () => focusNeighbour(1),
  ArrowUp: () => focusNeighbour(-1),
  Home: () => lines[0].focus(),
  End: () => lines.at(-1)?.focus(),
});
selectedRow.listen(markSelection);
query.listen(list);
list();
