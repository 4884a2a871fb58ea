/** The report's data, and how to find a row in it. */

import {$} from './dom.js';

/** @type {PageData} */
const page = JSON.parse($('data').textContent ?? '');

export const data = page.figures;
export const timelines = page.timelines;
export const compared = data.base_files.count > 0;

/** @param {string} name */
export const orUnnamed = (name) => name || '(unnamed)';
/** @param {number} name */
export const shown = (name) => orUnnamed(data.names[name]);

/** Where a span's time passes, as `span_place` numbers them. The first three have a graph each. */
export const places = [
  {label: 'all threads', whole: 'the threads\' time', tag: '', help: ''},
  {label: 'all async spans', whole: 'the async time', tag: 'async',
    help: 'Passes beside the threads\' time'},
  {label: 'all GPU streams', whole: 'the GPU streams\' time', tag: 'device',
    help: 'On a GPU. Its share is of all streams\' time.'},
  {label: '', whole: '', tag: 'no work', help: 'It only marks how long the profiler ran'},
];

const rowsByKey = new Map(data.rows.map((row) => [`${row.place} ${data.names[row.name]}`, row]));

/**
 * That of another place will do, since --device-time puts all rows in one.
 * @param {string} name
 */
export function rowNamed(name, place = 0) {
  return [place, ...places.keys()].map((each) => rowsByKey.get(`${each} ${name}`)).find(Boolean);
}
