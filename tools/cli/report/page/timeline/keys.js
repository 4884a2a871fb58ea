/** The keyboard on the timeline, and the buttons that do the same. */

import {$, onKeys} from '../dom.js';
import {nextMatch} from './matches.js';
import {nearest} from './model.js';
import {goTo} from './moves.js';
import {toggleFold} from './pointer.js';
import {frame, pan, scene, view, whole, zoom} from './scene.js';

/** The middle of what is in sight of the selected span, or else of the view. */
function focusTime() {
  const {from, to} = view.value;
  const {start, end} = scene.value.selected ?? {start: from, end: to};
  if (end < from || start > to) return (from + to) / 2;
  return (Math.max(start, from) + Math.min(end, to)) / 2;
}

/** @type {(step: number, rows: Row[]) => void} */
function moveAmong(step, rows) {
  const own = rows.findIndex((row) => row === scene.value.selected?.row);
  const row = rows[own < 0 ? 0 : own + step];
  if (row) goTo(nearest(row.items, focusTime()));
}

const allRows = () =>
  scene.value.tracks.flatMap((track) => track.rows).filter((row) => row.items.length > 0);

/** @param {number} step */
const moveDown = (step) => moveAmong(step, allRows());

/** @param {number} step */
function moveByTrack(step) {
  const own = scene.value.selected?.row;
  moveAmong(step,
      allRows().filter((row) => row.track === own?.track ? row === own : row.level === 0));
}

/** @param {number} step */
function moveAlong(step) {
  const {selected} = scene.value;
  if (!selected) return moveDown(0);
  const {items} = selected.row;
  goTo(items[Math.min(Math.max(items.indexOf(selected) + step, 0), items.length - 1)]);
}

/** @param {(item: Item) => void} action */
const withSelected = (action) => () => scene.value.selected && action(scene.value.selected);

const zoomIn = () => zoom(1 / 1.5, focusTime());
const zoomOut = () => zoom(1.5, focusTime());
const showAll = () => view.set(whole());
const fit = withSelected(({start, end}) => frame(start, end));

onKeys($('lanes-box'), {
  'w': zoomIn, '+': zoomIn, '=': zoomIn, 's': zoomOut, '-': zoomOut, '0': showAll,
  'a': () => pan(-0.15), 'd': () => pan(0.15),
  'f': fit, 'Enter': fit,
  'c': withSelected(({row}) => toggleFold(row.track)),
  'n': () => goTo(nextMatch(1, view.value.from)), 'N': () => goTo(nextMatch(-1, view.value.to)),
  'ArrowLeft': () => moveAlong(-1), 'ArrowRight': () => moveAlong(1),
  'Home': () => moveAlong(-Infinity), 'End': () => moveAlong(Infinity),
  'ArrowUp': () => moveDown(-1), 'ArrowDown': () => moveDown(1),
  'PageUp': () => moveByTrack(-1), 'PageDown': () => moveByTrack(1),
});
$('zoom-in').addEventListener('click', zoomIn);
$('zoom-out').addEventListener('click', zoomOut);
$('zoom-all').addEventListener('click', showAll);
$('next-match').addEventListener('click', () => goTo(nextMatch(1, view.value.from)));
