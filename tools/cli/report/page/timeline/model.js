/** Unpacks a timeline's data, and finds things in it. */

import {orUnnamed} from '../data.js';
import {hashOf} from '../format.js';

export const colours = 12;

/** @type {(name: string, rowName: string, place: number, isUnfinished: boolean) => Kind} */
const kindOf = (name, rowName, place, isUnfinished) =>
  ({name: orUnnamed(name), rowName, place, isUnfinished, colour: hashOf(name) % colours});

/** @type {(row: Row, numbers: number[], kinds: Kind[]) => void} */
function addSpans(row, numbers, kinds) {
  // Sums stay small, since a double would round each of them where a trace lasts for years.
  let [base, offset] = [0, 0];
  for (let at = 0; at < numbers.length; at += numbers[at + 3] < 0 ? 5 : 4) {
    const [length, kind, more] = [numbers[at + 1], kinds[numbers[at + 2]], numbers[at + 3]];
    offset += numbers[at];
    if (offset > 2 ** 50) [base, offset] = [base + offset, 0];
    const start = base + offset;
    offset += length;
    row.items.push({row, start, end: base + offset, length, kind, spans: more < 0 ? -more : 1,
      value: more < 0 ? numbers[at + 4] : length - more, details: undefined});
  }
}

/** @type {(counter: Counter, to: number) => Track} */
function counterTrack(counter, to) {
  /** @type {Track} */
  const track = {name: counter.name, place: 0, rows: [], counter};
  /** @type {Row} */
  const row = {track, level: 0, items: []};
  const kind = kindOf(counter.name, counter.name, 0, false);
  const {points} = counter;
  for (let at = 0, start = 0; at < points.length; at += 2) {
    start += points[at];
    const end = at + 2 < points.length ? start + points[at + 2] : to;
    row.items.push({row, start, end, length: end - start, kind, spans: 1, value: points[at + 1],
      details: undefined});
  }
  track.rows.push(row);
  return track;
}

/** @type {(run: number, data: TimelineData) => Timeline} */
export function unpack(run, data) {
  const kinds = data.kinds.map(([name, row, place, unfinished]) =>
    kindOf(data.texts[name], data.texts[row], place, unfinished !== 0));
  const tracks = data.tracks.map(({name, place, rows}) => {
    /** @type {Track} */
    const track = {name, place, rows: []};
    track.rows = Array.from({length: rows}, (_, level) => ({track, level, items: []}));
    return track;
  });
  const rows = tracks.flatMap((track) => track.rows);
  rows.forEach((row, at) => addSpans(row, data.rows[at], kinds));
  for (const [row, item, details] of data.details) rows[row].items[item].details = details;
  tracks.push(...data.counters.map((counter) => counterTrack(counter, data.to)));
  return {run, data, kinds, tracks, rows};
}

/**
 * The place of the first for which `isLate` holds, as it does for all after it.
 * @template Entry
 * @param {Entry[]} entries
 * @param {(entry: Entry) => boolean} isLate
 */
export function firstWhere(entries, isLate, low = 0) {
  for (let high = entries.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (isLate(entries[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The one that holds the time, or else the nearest.
 * @param {Item[]} items
 * @param {number} time
 * @returns {Item | undefined}
 */
export function nearest(items, time) {
  const at = firstWhere(items, (item) => item.end > time);
  const [before, after] = [items[at - 1], items[at]];
  return !after || (before && time - before.end < after.start - time) ? before : after;
}

/** @type {(timeline: Timeline, place: Place) => Item | undefined} */
export function itemAt({rows}, [row, start, end]) {
  const {items} = rows[row];
  const at = firstWhere(items, (item) => item.end >= end && (item.end > start || start === end));
  const isEmptyOne = items[at + 1]?.start === start && items[at + 1].end === end;
  return items[isEmptyOne ? at + 1 : at];
}

/** @type {(timeline: Timeline, item: Item) => Place} */
export const placeOf = ({rows, kinds}, item) =>
  [rows.indexOf(item.row), item.start, item.end, kinds.indexOf(item.kind)];

/**
 * The spans that name `item` as their launch, or as one of their parts.
 * @param {Timeline} timeline
 * @param {Item} item
 * @param {'launch' | 'parts'} link
 */
export function pointingTo(timeline, item, link) {
  const own = timeline.rows.indexOf(item.row);
  /** @param {Place | null | undefined} place */
  const isOwn = (place) => place?.[0] === own && place[1] === item.start;
  return timeline.data.details
      .filter(([, , {launch, parts}]) => link === 'launch' ? isOwn(launch) : parts?.some(isOwn))
      .map(([row, at]) => timeline.rows[row].items[at]);
}
