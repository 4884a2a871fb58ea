/** The mouse, the wheel and fingers on the timeline. */

import {$, fill, hint, html, isolated} from '../dom.js';
import {bandsBetween, canFold} from './bands.js';
import {firstWhere, nearest} from './model.js';
import {itemSummary} from './panel.js';
import {change, frame, isWhole, pan, scene, select, view, viewLength, zoom} from './scene.js';

const canvas = $('spans');
const reach = 4;  // of the pointer, in pixels

/** @param {number} pixels */
const timeOf = (pixels) => viewLength() * pixels / canvas.clientWidth;
/** @param {{clientX: number}} event */
const timeUnder = ({clientX}) =>
  view.value.from + timeOf(clientX - canvas.getBoundingClientRect().left);

/**
 * A peak may be narrower than a pixel, so the sample that stands out most nearby is taken.
 * @type {(items: Item[], time: number, mean: number) => Item | undefined}
 */
function sampleNear(items, time, mean) {
  const nearby = items.slice(firstWhere(items, ({start}) => start >= time - timeOf(2 * reach)),
      firstWhere(items, ({start}) => start > time + timeOf(2 * reach)));
  const size = (/** @type {Item | undefined} */ item) =>
    item ? Math.abs(item.value / 2 - mean / 2) : -1;
  return nearby.reduce((best, item) => size(item) > size(best) ? item : best, nearest(items, time));
}

/** @param {MouseEvent} event */
function under(event) {
  const y = event.clientY - canvas.getBoundingClientRect().top + $('lanes-box').scrollTop;
  const band = bandsBetween(y, y).at(0);
  const time = timeUnder(event);
  if (!band?.row) return {title: band?.track};
  if (band.track.counter) return {item: sampleNear(band.row.items, time, band.track.counter.mean)};
  const item = nearest(band.row.items, time);
  const isNear = item && Math.max(item.start - time, time - item.end) <= timeOf(reach);
  return {item: isNear ? item : undefined};
}

/** @param {PointerEvent} event */
function hover(event) {
  const {item, title} = under(event);
  const tip = $('tip');
  canvas.style.cursor = item || (title && canFold(title)) ? 'pointer' : '';
  tip.hidden = !item;
  if (!item) return;
  fill(tip, html('b', {}, isolated(item.kind.name)), ' ', hint(itemSummary(item)));
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.translate = `${Math.min(event.clientX + 12, room)}px ${event.clientY + 16}px`;
}

/** @param {Track} track */
export function toggleFold(track) {
  const folded = new Set(scene.value.folded);
  if (!folded.delete(track) && canFold(track)) folded.add(track);
  change({folded});
}

/** @type {Map<number, PointerEvent>} Where each pointer that is down was last. */
const pressed = new Map();
let travel = 0;

/** @type {(last: PointerEvent, now: PointerEvent) => void} */
function drag(last, now) {
  const other = [...pressed.values()].find((each) => each.pointerId !== now.pointerId);
  travel += Math.abs(now.clientX - last.clientX) + Math.abs(now.clientY - last.clientY);
  if (other) {
    const gap = (/** @type {PointerEvent} */ one) =>
      Math.max(Math.abs(one.clientX - other.clientX), 20);
    zoom(gap(last) / gap(now), timeUnder(other));
  } else {
    pan((last.clientX - now.clientX) / canvas.clientWidth);
    if (now.pointerType === 'mouse') $('lanes-box').scrollTop += last.clientY - now.clientY;
  }
}

canvas.addEventListener('pointerdown', (event) => {
  if (event.button !== 0) return;
  if (pressed.size === 0) travel = 0;
  pressed.set(event.pointerId, event);
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener('pointermove', (event) => {
  const last = pressed.get(event.pointerId);
  if (!last) return hover(event);
  pressed.set(event.pointerId, event);
  drag(last, event);
});
canvas.addEventListener('lostpointercapture', (event) => pressed.delete(event.pointerId));
canvas.addEventListener('click', (event) => {
  // A first click may have moved the rows from under the second.
  if (travel > reach || event.detail > 1) return;
  const {item, title} = under(event);
  if (title) toggleFold(title);
  else select(item);
});
canvas.addEventListener('dblclick', () => {
  const {selected} = scene.value;
  if (selected) frame(selected.start, selected.end);
});

const hideTip = () => $('tip').toggleAttribute('hidden', true);
canvas.addEventListener('pointerleave', hideTip);
view.listen(hideTip);

// A reader who scrolls the page must get past the timeline, so a scroll that has begun goes on.
let scrolledAt = -Infinity;
document.addEventListener('scroll', ({timeStamp}) => {
  scrolledAt = timeStamp;
  hideTip();
}, true);

canvas.addEventListener('wheel', (event) => {
  const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 32;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
    pan((across || down) / canvas.clientWidth);
  } else if (event.ctrlKey || event.metaKey ||
      (event.timeStamp - scrolledAt > 300 && !(down > 0 && isWhole()))) {
    zoom(Math.exp(down / 300), timeUnder(event));
  } else {
    return;
  }
  event.preventDefault();
}, {passive: false});
