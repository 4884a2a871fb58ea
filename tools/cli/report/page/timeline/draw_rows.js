/** Draws the timeline's titles, spans and counters. */

import {amount, count} from '../format.js';
import {query} from '../state.js';
import {canFold} from './bands.js';
import {matched} from './matches.js';
import {firstWhere} from './model.js';
import {scene, view, viewLength} from './scene.js';
import {font, stripes, theme, write} from './surface.js';

const leastWidth = 1.5;

/**
 * Visits those in view, but only the first of several that share a pixel.
 * @param {Surface} surface
 * @param {Item[]} items
 * @param {(item: Item, left: number, width: number) => void} visit
 */
function forEachBox({x, width}, items, visit) {
  const {from, to} = view.value;
  const least = leastWidth * viewLength() / width;
  for (let at = firstWhere(items, (item) => item.end >= from); items[at]?.start <= to;) {
    const item = items[at];
    const left = Math.max(x(item.start), -1);
    visit(item, left, Math.max(Math.min(x(item.end), width + 1) - left, leastWidth));
    const covered = item.start + least;
    if (items[++at]?.end <= covered) at = firstWhere(items, (next) => next.end > covered, at);
  }
}

/**
 * All boxes of one colour are drawn together, since a change of colour costs more than a box.
 * @param {Surface} surface
 * @param {Band[]} bands
 * @param {(row: Row) => Item[]} itemsOf
 */
function drawSpans(surface, bands, itemsOf) {
  const {pen} = surface;
  /** @type {number[][]} The last has the stripes. */
  const boxes = [...theme.spans, ''].map(() => []);
  /** @type {Parameters<typeof write>[]} */
  const labels = [];
  for (const {row, top, height} of bands) {
    if (!row || row.track.counter) continue;
    const tall = height > 8 ? height - 1 : height;
    forEachBox(surface, itemsOf(row), ({kind, spans}, left, width) => {
      const wide = width > 4 ? width - 0.5 : width;
      boxes[kind.colour].push(left, top, wide, tall);
      if (spans > 1 && width > 4) boxes[theme.spans.length].push(left, top, wide, tall);
      if (width < 24 || height < 12) return;
      const text = spans > 1 ? `${count(spans)} merged` : kind.name;
      labels.push([pen, text, left + 4, top + height / 2, width - 6]);
    });
  }
  boxes.forEach((numbers, colour) => {
    pen.fillStyle = theme.spans[colour] ?? stripes(pen, theme.card);
    for (let at = 0; at < numbers.length; at += 4) {
      pen.fillRect(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]);
    }
  });
  pen.fillStyle = theme.text;
  for (const label of labels) write(...label);
}

/** @type {(counter: Counter, band: Band, value: number) => number} */
export function levelOf(counter, {top, height}, value) {
  const [low, high] = [Math.min(counter.min, 0), Math.max(counter.max, 0)];
  // Halved, since the difference of two doubles may not be one.
  return top + 1 + (height - 4) * (1 - (value / 2 - low / 2) / (high / 2 - low / 2 || 1));
}

/**
 * A column of pixels goes from the lowest of its samples to the highest, so no peak is lost.
 * @type {(surface: Surface, band: Band, counter: Counter, items: Item[]) => void}
 */
function drawCounter({pen, x}, band, counter, items) {
  const zero = levelOf(counter, band, 0);
  const [area, line] = [new Path2D(), new Path2D()];
  let at = firstWhere(items, (item) => item.end >= view.value.from);
  for (let last = NaN; items[at]?.start <= view.value.to;) {
    const left = x(items[at].start);
    let [top, bottom] = [last || Infinity, last || -Infinity];
    do {
      last = levelOf(counter, band, items[at].value);
      [top, bottom] = [Math.min(top, last), Math.max(bottom, last)];
    } while (items[++at]?.start <= view.value.to && x(items[at].start) < left + 1);
    const width = x(items[at - 1].end) - left;
    line.rect(left - 0.5, top - 0.5, 1.2, bottom - top + 1.2);
    line.rect(left, last - 0.5, width, 1.2);
    area.rect(left, last, width, zero - last);
  }
  pen.fillStyle = theme.accent;
  pen.fill(line);
  pen.globalAlpha = 0.15;
  pen.fill(area);
  pen.globalAlpha = 1;
}

/** @param {Counter} counter */
export const counterTotals = ({min, mean, max, unit}) =>
  `min ${amount(min)}, mean ${amount(mean)}, max ${amount(max)} ${unit}`.trim();

/** @type {(surface: Surface, band: Band) => void} */
function drawTitle({pen, width}, {track, top, height}) {
  const sign = !canFold(track) ? '' : scene.value.folded.has(track) ? '\u25b8 ' : '\u25be ';
  const totals = track.counter ? `\u200e: ${counterTotals(track.counter)}` : '';
  pen.fillStyle = theme.line;
  pen.fillRect(0, top + 3, width, 1);
  pen.fillStyle = theme.dim;
  pen.font = `600 ${font}`;
  write(pen, sign + track.name + totals, 4, top + height - 8, width - 8);
  pen.font = font;
}

/** @type {(surface: Surface, bands: Band[]) => void} */
export function drawRows(surface, bands) {
  surface.pen.globalAlpha = query.value ? 0.2 : 1;
  drawSpans(surface, bands, (row) => row.items);
  surface.pen.globalAlpha = 1;
  if (query.value) drawSpans(surface, bands, (row) => matched().byRow.get(row) ?? []);
  for (const band of bands) {
    const {row, track: {counter}} = band;
    if (!row) drawTitle(surface, band);
    else if (counter) drawCounter(surface, band, counter, row.items);
  }
}
