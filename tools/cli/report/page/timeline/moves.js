/** Goes to a span or to a slow call, and back. */

import {momentOf} from '../calls.js';
import {$} from '../dom.js';
import {selectedRow} from '../state.js';
import {fitBox, scrollToRow, tracksToFold} from './bands.js';
import {firstWhere, itemAt} from './model.js';
import {change, frame, scene, select, show, timelineOf, view, viewLength, whole} from './scene.js';

/**
 * Selects it, and moves the view only if it is not in sight.
 * @param {Item | undefined} item
 */
export function goTo(item) {
  if (!item) return;
  select(item);
  if (item.end < view.value.from || item.start > view.value.to) {
    const middle = item.start + Math.min(item.end - item.start, viewLength() / 2) / 2;
    show(middle - viewLength() / 2, middle + viewLength() / 2);
  }
  scrollToRow(item.row);
}

export function showRun(run = scene.value.timeline.run) {
  const timeline = timelineOf(run);
  const {tracks} = timeline;
  change({timeline, tracks, folded: tracksToFold(tracks), selected: undefined, call: undefined});
  view.set(whole());
}

const present = () => ({scene: scene.value, view: view.value, row: selectedRow.value,
  top: $('lanes-box').scrollTop, focused: document.activeElement});

/** @type {ReturnType<typeof present>[]} The browser's history holds places in this. */
const visited = [];
let place = 0;
// After a reload the history still has the places of the page before.
const visit = performance.timeOrigin;

/** @param {number} next */
function leaveFor(next) {
  visited[place] = present();
  place = next;
  $('back').hidden = place === 0;
}

window.addEventListener('popstate', ({state}) => {
  leaveFor(state?.visit === visit ? state.place : 0);
  const then = visited[place];
  scene.set(then.scene);
  view.set(then.view);
  selectedRow.set(then.row);
  fitBox();
  $('lanes-box').scrollTop = then.top;
  if (then.focused instanceof HTMLElement) then.focused.focus({preventScroll: true});
});
$('back').addEventListener('click', () => history.back());

/**
 * The tracks that took part come first, so that they are in sight together, and the idle ones last.
 * @param {SlowCall} call
 */
export function showCall(call) {
  const moment = momentOf(call);
  if (!moment?.call) return;
  leaveFor(place + 1);
  history.pushState({visit, place}, '');
  showRun(call.run);
  const {timeline} = scene.value;
  const item = itemAt(timeline, moment.call);
  const stages = item?.details?.path?.map(([stage]) => stage) ?? [];
  const tracksOf = (/** @type {(Place | null)[]} */ places) =>
    places.flatMap((each) => each ? [timeline.rows[each[0]].track] : []);
  const [, start, end] = moment.call;
  const isBusy = (/** @type {Track} */ {rows}) => rows.some(({items}) =>
    items[firstWhere(items, (each) => each.end >= start)]?.start <= end);
  change({call, tracks: [...new Set([
    ...tracksOf([moment.call, moment.guilty]),
    ...moment.holders.map(([track]) => timeline.tracks[track]),
    ...tracksOf(stages), ...timeline.tracks.filter(isBusy), ...timeline.tracks,
  ])]});
  select(item);
  frame(start, end);
  $('lanes-box').scrollTop = 0;
  scrollToRow(timeline.rows[(moment.guilty ?? moment.call)[0]]);
  $('timeline').scrollIntoView();
  $('lanes-box').focus({preventScroll: true});
}
