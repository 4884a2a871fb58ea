/** The selected name: the distribution of its durations, and its statistics. */

import {compared, data, shown} from './data.js';
import {$, fill, hint, html, isolated, svg} from './dom.js';
import {count, duration, percentage, several, signed} from './format.js';
import {changeText, histogramBars, tags} from './rows.js';
import {selectedRow} from './state.js';

const [width, height, top, bottom] = [326, 130, 16, 18];

/** @type {(x: number, y: number, text: string) => SVGElement} */
const label = (x, y, text) => svg('text',
    {x, y, 'text-anchor': x < 24 ? 'start' : x > width - 24 ? 'end' : 'middle'}, text);

/**
 * The scale is log(1 + ns), as in `duration_bins`.
 * @param {NameRow} row
 */
function histogram(row) {
  const {scale: [from, to], now, base} = row;
  const {bins, min, p50, max} = /** @type {Side} */ (now ?? base);
  /** @param {number} part */
  const timeAt = (part) => Math.expm1(from + part * (to - from));
  const median = width * (Math.log1p(p50) - from) / (to - from);
  const tips = bins.map((_, at) => {
    const range = [at, at + 1].map((edge) => duration(timeAt(edge / bins.length))).join(' to ');
    const calls = several(now?.bins[at] ?? 0, 'call') + (base ? `; ${base.bins[at]} in base` : '');
    const step = width / bins.length;
    return svg('rect', {class: 'bin', x: at * step, width: step, height},
        svg('title', {}, `${range}: ${calls}`));
  });
  return svg('svg', {
    'viewBox': `0 ${-top} ${width} ${top + height + bottom}`,
    'role': 'img',
    'aria-label': `Durations from ${duration(min)} to ${duration(max)}`,
  },
  histogramBars(row, width, height),
  svg('path', {class: 'grid', d: `M0,${height}H${width}`}),
  svg('path', {class: 'marker', d: `M${median},-2V${height}`}), label(median, -5, 'median'),
  [0, 1 / 3, 2 / 3, 1].map((part) => label(part * width, height + 14, duration(timeAt(part)))),
  tips);
}

const titles = /** @type {const} */ ([
  ['calls', 'Calls'], ['total', 'Total'], ['self', 'Self'], ['min', 'Min'], ['mean', 'Mean'],
  ['p50', 'Median'], ['p90', 'p90'], ['p99', 'p99'], ['max', 'Max'],
]);

/** @param {NameRow} row */
function statistics({now, base}) {
  const sides = compared ? [base, now] : [now];
  const lines = titles.map(([key, title]) => html('tr', {},
      html('th', {scope: 'row', class: 'hint'}, title),
      sides.map((side) =>
        html('td', {}, side ? (key === 'calls' ? count : duration)(side[key]) : '\u2013'))));
  /** @type {(side: string, files: List<string>) => HTMLElement} */
  const heading = (side, files) =>
    html('th', {}, files.count > 1 ? `${side}, ${files.count} runs` : side);
  return html('table', {},
      compared && html('thead', {}, html('tr', {},
          html('td', {}), heading('Base', data.base_files), heading('New', data.files))),
      html('tbody', {}, lines));
}

/** @param {Change} change */
function verdict(change) {
  const {low_percent: low, high_percent: high, cost, reason} = change;
  return html('p', {class: change.verdict}, changeText(change),
      hint(low !== null && high !== null && high < 1e6 &&
            ` (${signed(low, percentage)} to ${signed(high, percentage)})`,
      `; ${signed(cost, duration)} a run`, reason && ` (${reason})`));
}

/** @param {List<string>} list */
const sites = ({count: all, items}) => html('p', {class: 'hint sites'},
    items.map((site, at) => [at > 0 && ', ', isolated(site)]),
    all > items.length && ` and ${all - items.length} more`);

function show() {
  const row = selectedRow.value;
  fill($('detail'), !row ? html('p', {class: 'hint'}, 'No name is selected.') : [
    html('h3', {}, isolated(shown(row.name)), tags(row)),
    row.sites.count > 0 && sites(row.sites),
    row.change && verdict(row.change),
    html('p', {class: 'hint'}, `Durations, on a log scale${row.base ? '; the base is grey' : ''}`),
    histogram(row),
    statistics(row),
  ]);
}

selectedRow.listen(show);
show();
