/** The columns of the table of names. */

import {compared, shown} from './data.js';
import {html, isolated, svg} from './dom.js';
import {count, duration, percentage, signed} from './format.js';
import {changeText, histogramBars, tag, tags} from './rows.js';

/**
 * @param {string} title
 * @param {string} help
 * @param {'calls' | 'total' | 'self' | 'p50' | 'p99' | 'max'} key
 * @returns {Column}
 */
const figure = (title, help, key) => ({
  title,
  help,
  value: (row) => row.now?.[key],
  cell: (row) => html('td', {}, (key === 'calls' ? count : duration)(row.now?.[key] ?? 0)),
});

/** @type {Column} */
export const nameColumn = {
  title: 'Name',
  help: 'The name of the spans',
  value: (row) => shown(row.name),
  cell: (row) => html('td', {title: shown(row.name)},
      html('div', {}, html('span', {class: 'name'}, isolated(shown(row.name))), tags(row))),
};

/** @type {Column} */
const selfColumn = {
  ...figure('Self', 'Time as the innermost span of its thread', 'self'),
  rank: (row) => row.place === 3 ? 0 : 1,
};

/** @type {Column} */
const shareColumn = {
  title: 'Self %',
  help: 'Its share of all threads\' time',
  value: (row) => row.now?.self_percent,
  cell(row) {
    const share = percentage(row.now?.self_percent ?? 0);
    return html('td', {class: 'share', style: `--share: ${share}`}, share);
  },
};

/** @type {Column} */
const spreadColumn = {
  title: 'Durations',
  help: 'From the shortest call to the longest. Sorts by the ratio of p99 to the median.',
  value: ({now}) => now && (now.p99 + 1) / (now.p50 + 1),
  cell: (row) => html('td', {},
      svg('svg', {'viewBox': '0 0 64 16', 'aria-hidden': true}, histogramBars(row, 64, 16))),
};

/** @type {Column} */
const costColumn = {
  title: 'Cost',
  help: 'The change in the time that it costs a run. Sorts by the verdict, and then by its size.',
  rank: ({change}) => change?.verdict === 'slower' ? 2 : Number(change?.stands_out),
  value: ({change}) => change && Math.abs(change.cost),
  cell: ({change}) =>
    html('td', {class: `${change?.verdict}`}, signed(change?.cost ?? 0, duration)),
};

/** @type {Column} */
const changeColumn = {
  title: 'Change',
  help: 'The same in percent. Grey may be noise.',
  value: ({change}) => change && (change.change_percent ?? Math.sign(change.cost) * 1e30),
  cell(row) {
    const change = /** @type {Change} */ (row.change);
    const size = change.change_percent;
    return html('td', {class: change.verdict, title: changeText(change)},
        size === null ? changeText(change) : signed(size, percentage),
        change.verdict === 'unknown' && tag('unknown', changeText(change)));
  },
};

export const firstSorted = compared ? costColumn : selfColumn;

export const columns = [
  nameColumn,
  ...(compared ? [costColumn, changeColumn] : []),
  figure('Calls', 'The number of spans', 'calls'),
  figure('Total', 'Time during which one was open. Recursion counts once.', 'total'),
  selfColumn,
  shareColumn,
  figure('Median', 'Half of the calls took no longer', 'p50'),
  figure('p99', '99% of the calls took no longer', 'p99'),
  ...(compared ? [] : [figure('Max', 'The longest call', 'max')]),
  spreadColumn,
];
