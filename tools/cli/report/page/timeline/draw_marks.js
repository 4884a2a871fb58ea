/** Draws what is selected and what it leads to: a slow call's culprits, a launch, a path. */

import {momentOf} from '../calls.js';
import {layout} from './bands.js';
import {levelOf} from './draw_rows.js';
import {scene} from './scene.js';
import {theme} from './surface.js';

/** @param {Row | Track} of */
const bandOf = (of) => /** @type {Band} */ (layout().bandOf.get(of));
/** @param {Place} place */
const bandAt = (place) => bandOf(scene.value.timeline.rows[place[0]]);

/** @type {(surface: Surface, band: Band, start: number, end: number, colour: string) => void} */
function outline({pen, x}, {top, height}, start, end, colour) {
  pen.strokeStyle = colour;
  pen.lineWidth = 2;
  pen.strokeRect(x(start), top + 0.5, Math.max(x(end) - x(start), 1), height - 2);
}

/**
 * In its track's title, over the middle of its time.
 * @type {(surface: Surface, track: Track, start: number, end: number, text: string,
 *         colour: string) => void}
 */
function flag({pen, x, width}, track, start, end, text, colour) {
  if (x(end) < 0 || x(start) > width) return;
  const {top, height} = bandOf(track);
  const size = pen.measureText(text).width + 10;
  const middle = (Math.max(x(start), 0) + Math.min(x(end), width)) / 2;
  const left = Math.max(Math.min(middle - size / 2, width - size), 0);
  pen.fillStyle = colour;
  pen.fillRect(left, top + 6, size, height - 7);
  pen.fillStyle = colour === theme.holder ? 'black' : theme.card;
  pen.fillText(text, left + 5, top + height - 8);
}

/** @type {(surface: Surface, from: Band, start: number, to: Band, end: number) => void} */
function arrow({pen, x}, from, start, to, end) {
  const [left, right] = [x(start), x(end)];
  const [high, low] = [from, to].map(({top, height}) => top + height / 2);
  const bend = Math.max((right - left) / 2, 14);
  pen.fillStyle = pen.strokeStyle = theme.text;
  pen.lineWidth = 1.25;
  pen.stroke(new Path2D(
      `M${left},${high}C${left + bend},${high} ${right - bend},${low} ${right - 4},${low}`));
  pen.fill(new Path2D(`M${right},${low}l-6,-3.5v7z`));
}

/**
 * Beneath the spans: the slow call's time on all tracks, and a lock's holders' on theirs.
 * @param {Surface} surface
 */
export function drawShades({pen, x}) {
  const {call, timeline} = scene.value;
  const moment = call && momentOf(call);
  if (!moment?.call) return;
  /** @type {(start: number, end: number, top: number, bottom: number) => void} */
  const shade = (start, end, top, bottom) =>
    pen.fillRect(x(start), top, Math.max(x(end) - x(start), 1), bottom - top);
  pen.globalAlpha = 0.08;
  pen.fillStyle = theme.accent;
  shade(moment.call[1], moment.call[2], 0, layout().height);
  pen.globalAlpha = 0.3;
  pen.fillStyle = theme.holder;
  for (const [track, start, end] of moment.holders) {
    const {top, height} = heightOf(timeline.tracks[track]);
    shade(start, end, top, top + height);
  }
  pen.globalAlpha = 1;
}

/**
 * A band as tall as a track's title and rows together.
 * @param {Track} track
 */
function heightOf(track) {
  const [title, last] = [bandOf(track), bandOf(track.rows.at(-1) ?? track)];
  return {track, top: title.top + 5, height: last.top + last.height - title.top - 3};
}

/** @param {Surface} surface */
function drawCulprits(surface) {
  const {call, timeline} = scene.value;
  const moment = call && momentOf(call);
  for (const [at, start, end] of moment?.holders ?? []) {
    outline(surface, heightOf(timeline.tracks[at]), start, end, theme.holder);
    flag(surface, timeline.tracks[at], start, end, 'holds the lock', theme.holder);
  }
  if (!moment?.guilty) return;
  const [, start, end] = moment.guilty;
  outline(surface, bandAt(moment.guilty), start, end, theme.guilty);
  flag(surface, bandAt(moment.guilty).track, start, end, 'the excess is here', theme.guilty);
}

/** @type {(surface: Surface, selected: Item) => void} */
function drawSelection(surface, {row, start, end, value, details}) {
  const {pen, x} = surface;
  const band = bandOf(row);
  if (row.track.counter) {
    pen.fillStyle = theme.text;
    pen.fillRect(x(start) - 3, levelOf(row.track.counter, band, value) - 3, 6, 6);
    return;
  }
  outline(surface, band, start, end, theme.text);
  if (details?.launch) arrow(surface, bandAt(details.launch), details.launch[2], band, start);
}

/** @param {Surface} surface */
export function drawMarks(surface) {
  const {pen, x} = surface;
  const {selected} = scene.value;
  /** @type {Place | undefined} */
  let before;
  for (const {place, role} of layout().marks) {
    const [row, start, end] = place;
    const band = bandAt(place);
    if (role === 'linked' || role === 'call') outline(surface, band, start, end, theme.accent);
    if (role !== 'stage') continue;
    pen.fillStyle = theme.text;
    pen.fillRect(x(start), band.top + band.height - 4, Math.max(x(end) - x(start), 1), 3);
    if (before && before[0] !== row) {
      arrow(surface, bandAt(before), Math.min(before[2], start), band, start);
    }
    before = place;
  }
  if (selected) drawSelection(surface, selected);
  drawCulprits(surface);
}
