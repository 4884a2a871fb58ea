/** The spans of the timeline that the search matches. */

import {query} from '../state.js';
import {firstWhere} from './model.js';
import {scene} from './scene.js';

function search() {
  const {timeline} = scene.value;
  const kinds = new Set(timeline.kinds.filter(({name, rowName}) => query.value &&
    [name, rowName].some((text) => text.toLowerCase().includes(query.value))));
  const byRow = new Map(kinds.size === 0 ? [] : timeline.rows.map((row) =>
    /** @type {const} */ ([row, row.items.filter((item) => kinds.has(item.kind))])));
  const all = [...byRow.values()].flat().sort((a, b) => a.start - b.start);
  return {timeline, query: query.value, byRow, all};
}

let known = search();

/** By row, and all in the order of time. */
export function matched() {
  if (known.timeline !== scene.value.timeline || known.query !== query.value) known = search();
  return known;
}

/**
 * From the selected span on, or else from `time`. After the last comes the first.
 * @type {(step: 1 | -1, time: number) => Item | undefined}
 */
export function nextMatch(step, time) {
  const {all} = matched();
  const own = all.findIndex((item) => item === scene.value.selected);
  const at = own >= 0 ? own + step :
    firstWhere(all, (item) => item.start >= time) + Math.min(step, 0);
  return all.at(at % all.length);
}
