/** The ruler, and above it the strip that always shows the whole run. */

import {momentOf} from '../calls.js';
import {data} from '../data.js';
import {$} from '../dom.js';
import {instant} from '../format.js';
import {wantedCall} from '../state.js';
import {scene, show, view, viewLength, whole} from './scene.js';
import {stripes, surfaceOf, theme} from './surface.js';

const mostMarkers = 20;

/** @param {number} width */
export function ticks(width) {
  const least = Math.max(viewLength() * 96 / width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(view.value.from / step);
  const length = Math.floor(view.value.to / step) - first + 1;
  return {step, times: Array.from({length}, (_, at) => (first + at) * step)};
}

/** @param {Surface} surface */
function drawCoarse({pen, x, height}) {
  pen.fillStyle = stripes(pen, theme.dim);
  for (const [from, to] of scene.value.timeline.data.coarse) {
    pen.fillRect(x(from), height - 4, x(to) - x(from), 4);
  }
}

export function drawRuler() {
  const surface = surfaceOf('ruler', view.value);
  const {pen, x, height} = surface;
  const {step, times} = ticks(surface.width);
  pen.fillStyle = theme.dim;
  for (const time of times) {
    pen.fillRect(Math.floor(x(time)), 3, 1, height);
    pen.fillText(instant(time, step, view.value.to), x(time) + 4, 9);
  }
  drawCoarse(surface);
}

/** For each pixel, how many spans were open on average. */
function depths(width = 0) {
  const {from, to} = whole();
  const scale = width / (to - from);
  const [partial, steps] = [0, 0].map(() => new Float64Array(width + 2));
  for (const {items} of scene.value.timeline.rows) {
    for (const {start, end, spans, value} of items) {
      const share = spans > 1 ? value / (end - start || 1) : 1;
      for (const [time, weight] of [[start, share], [end, -share]]) {
        const at = Math.min(Math.max((time - from) * scale, 0), width);
        partial[Math.floor(at)] += weight * (1 - at % 1);
        steps[Math.floor(at) + 1] += weight;
      }
    }
  }
  let open = 0;
  return {timeline: scene.value.timeline, width,
    values: partial.map((part, at) => (open += steps[at]) + part)};
}

/** @type {ReturnType<typeof depths> | undefined} */
let known;

/** The slow calls of this run that stand out, each with the middle of its time. */
const markers = () => data.calls.flatMap((call) => {
  const place = call.stands_out && call.run === scene.value.timeline.run && momentOf(call)?.call;
  return place ? [{call, time: (place[1] + place[2]) / 2}] : [];
}).slice(0, mostMarkers);

export function drawStrip() {
  const surface = surfaceOf('strip', whole());
  const {pen, x, width, height} = surface;
  if (known?.timeline !== scene.value.timeline || known.width !== width) known = depths(width);
  const most = Math.max(...known.values, 1e-9);
  pen.fillStyle = theme.dim;
  pen.globalAlpha = 0.35;
  known.values.forEach((value, at) =>
    pen.fillRect(at, height - 5, 1, -(height - 14) * value / most));
  const [left, size] = [x(view.value.from), Math.max(x(view.value.to) - x(view.value.from), 2)];
  pen.fillStyle = pen.strokeStyle = theme.accent;
  pen.globalAlpha = 0.12;
  pen.fillRect(left, 0, size, height);
  pen.globalAlpha = 1;
  pen.strokeRect(left + 0.5, 0.5, size - 1, height - 1);
  drawCoarse(surface);
  pen.fillStyle = theme.guilty;
  for (const {time} of markers()) pen.fill(new Path2D(`M${x(time)},9l-4,-8h8z`));
}

/** @param {number} left in the strip */
const timeAt = (left) => whole().from + (whole().to - whole().from) * left / $('strip').clientWidth;

// A drag chooses the time to show. A click goes to a slow call's marker, or else moves the view.
$('strip').addEventListener('pointerdown', (down) => {
  const drag = new AbortController();
  const isDrag = (/** @type {PointerEvent} */ now) => Math.abs(now.offsetX - down.offsetX) > 4;
  const begin = timeAt(down.offsetX);
  $('strip').setPointerCapture(down.pointerId);
  $('strip').addEventListener('pointermove', (move) => {
    const end = timeAt(Math.min(Math.max(move.offsetX, 0), $('strip').clientWidth));
    if (isDrag(move)) show(Math.min(begin, end), Math.max(begin, end));
  }, drag);
  $('strip').addEventListener('pointerup', (up) => {
    if (isDrag(up)) return;
    const marker = markers().find(({time}) => Math.abs(time - begin) <= timeAt(6) - timeAt(0));
    if (marker) wantedCall.set(marker.call);
    else show(begin - viewLength() / 2, begin + viewLength() / 2);
  }, drag);
  $('strip').addEventListener('lostpointercapture', () => drag.abort(), drag);
});
