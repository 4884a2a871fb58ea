/** Some tables of `tracelet gpu`. */

import {data} from './data.js';
import {$, fill, html, isolated} from './dom.js';
import {count, duration, percentage} from './format.js';

/** @type {(key: string, value: string | number | null) => Child} */
function cellText(key, value) {
  if (typeof value !== 'number') return isolated(value ?? '');
  return (key === 'calls' ? count : key.endsWith('percent') ? percentage : duration)(value);
}

/**
 * @param {List<GpuRow>} rows
 * @param {Record<string, string>} titles by the keys of the columns
 */
function table(rows, titles) {
  const keys = Object.keys(titles);
  const rest = rows.count - rows.items.length;
  return html('div', {'class': 'box', 'tabindex': 0, 'role': 'group', 'aria-label': titles.name},
      html('table', {},
          html('thead', {}, html('tr', {},
              keys.map((key) => html('th', {scope: 'col'}, titles[key])))),
          html('tbody', {}, rows.items.map((row) => html('tr', {},
              keys.map((key) => html('td', {}, cellText(key, row[key]))))))),
      rest > 0 && html('p', {class: 'cuts'}, `"tracelet gpu" lists ${count(rest)} more.`));
}

$('gpu').hidden = data.gpu.time.count === 0;
fill($('gpu-tables'),
    table(data.gpu.time, {name: 'Device', span: 'Span', busy: 'Busy', idle: 'Idle',
      idle_percent: 'Idle %', compute: 'Compute', memory: 'Copies', communication: 'Communication',
      overlap: 'Overlap'}),
    table(data.gpu.idle, {name: 'Idle stream', host_wait: 'For the host',
      kernel_wait: 'Between kernels', other: 'Other', longest: 'Longest'}),
    table(data.gpu.operators, {name: 'Operator', calls: 'Kernels', total: 'Device time',
      percent: 'Share'}));
