/** What the timeline shows now: which run, which time, and what is selected and marked. */

import {momentOf} from '../calls.js';
import {rowNamed, timelines} from '../data.js';
import {Shared, selectedRow} from '../state.js';
import {placeOf, pointingTo, unpack} from './model.js';

const mostLinks = 200;

/** @type {Map<number, Timeline>} */
const unpacked = new Map();

/** @type {TimelineData} */
const nothing = {
  from: 0, to: 1, command: '', coarse: [], tracks: [], rows: [], kinds: [], texts: [], counters: [],
  moments: [], details: [], spans_left_out: 0, counters_left_out: 0, details_left_out: 0,
};

/** @param {number} run */
export function timelineOf(run) {
  const found = unpacked.get(run) ??
    unpack(run, timelines.find((each) => each.run === run)?.data ?? nothing);
  unpacked.set(run, found);
  return found;
}

export const runs = timelines.filter((each) => each.data);

const first = timelineOf(runs[0]?.run ?? 0);

/** All but the time. A change makes a new one, so Back can keep the old. */
export const scene = new Shared({
  timeline: first,
  /** In the order in which they are shown. */
  tracks: first.tracks,
  /** @type {Set<Track>} Those whose deep rows are thin. */
  folded: new Set(),
  selected: /** @type {Item | undefined} */ (undefined),
  call: /** @type {SlowCall | undefined} */ (undefined),
});

/** @param {Partial<typeof scene.value>} changes */
export const change = (changes) => scene.set({...scene.value, ...changes});

/** Of a trace that lasts for years, a double cannot tell nanoseconds apart. */
const shortestView = () => Math.max(10, scene.value.timeline.data.to * 1e-13);

export function whole() {
  const {from, to} = scene.value.timeline.data;
  return {from, to: Math.max(to, from + shortestView())};
}

export const view = new Shared(whole());

/** @type {(from: number, to: number) => void} */
export function show(from, to) {
  const all = whole();
  const length = Math.min(Math.max(to - from, shortestView()), all.to - all.from);
  const start = Math.min(Math.max((from + to - length) / 2, all.from), all.to - length);
  view.set({from: start, to: start + length});
}

export const viewLength = () => view.value.to - view.value.from;
export const isWhole = () => viewLength() >= whole().to - whole().from;

/**
 * @param {number} factor of the view's length
 * @param {number} around the time that stays in place
 */
export function zoom(factor, around) {
  const {from, to} = view.value;
  const scale = Math.max(factor, shortestView() / (to - from));
  show(around - (around - from) * scale, around + (to - around) * scale);
}

/** @param {number} share of the view's length */
export const pan = (share) =>
  show(view.value.from + share * viewLength(), view.value.to + share * viewLength());

/** @type {(start: number, end: number) => void} */
export const frame = (start, end) => show(start - (end - start) / 5, end + (end - start) / 5);

/** @param {Item | undefined} item */
export function select(item) {
  change({selected: item});
  const row = item && !item.row.track.counter && rowNamed(item.kind.rowName, item.kind.place);
  if (row) selectedRow.set(row);
}

/** What the slow call and the selected span lead to. The later are drawn over the earlier. */
export function marks() {
  const {timeline, selected, call} = scene.value;
  const moment = call && momentOf(call);
  const {launch, parts, path} = selected?.details ?? {};
  const launched = selected ? pointingTo(timeline, selected, 'launch').slice(0, mostLinks) : [];
  /** @type {(role: Mark['role'], places: (Place | null | undefined)[]) => Mark[]} */
  const of = (role, places) => places.flatMap((place) => place ? [{place, role}] : []);
  return [
    ...of('linked', [launch, ...parts ?? [], ...launched.map((item) => placeOf(timeline, item))]),
    ...of('stage', path?.map(([place]) => place) ?? []),
    ...of('call', [moment?.call]),
    ...of('guilty', [moment?.guilty]),
  ];
}
