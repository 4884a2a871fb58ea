/** The timeline: draws it whenever something changes, and says what the view holds. */

import {data} from '../data.js';
import {$, fill, html} from '../dom.js';
import {count, duration, instant, several} from '../format.js';
import {query, reset, wantedCall} from '../state.js';
import {drawRuler, drawStrip, ticks} from './axis.js';
import {bandsBetween, fitBox} from './bands.js';
import {drawMarks, drawShades} from './draw_marks.js';
import {drawRows} from './draw_rows.js';
import './keys.js';
import {matched} from './matches.js';
import {showCall, showRun} from './moves.js';
import {showPanel} from './panel.js';
import {runs, scene, view, viewLength, whole} from './scene.js';
import {refreshTheme, surfaceOf, theme} from './surface.js';

const box = $('lanes-box');
const chooser = /** @type {HTMLSelectElement} */ ($('run'));

function draw() {
  $('spans').style.height = `${box.clientHeight}px`;
  // The rows may have a scroll bar beside them.
  $('ruler').style.width = `${box.clientWidth}px`;
  const surface = surfaceOf('spans', view.value);
  const {pen, x, width, height} = surface;
  pen.fillStyle = theme.page;
  for (const time of ticks(width).times) pen.fillRect(Math.floor(x(time)), 0, 1, height);
  pen.translate(0, -box.scrollTop);
  drawShades(surface);
  drawRows(surface, bandsBetween(box.scrollTop, box.scrollTop + height));
  drawMarks(surface);
  drawRuler();
  drawStrip();
}

let isDue = false;

function drawSoon() {
  if (isDue || runs.length === 0) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    draw();
  });
}

function describeView() {
  const {from, to} = view.value;
  const {coarse, command} = scene.value.timeline.data;
  const grain =
    Math.max(...coarse.map(([start, end, size]) => start < to && end > from ? size : 0));
  const step = viewLength() / 100;
  fill($('in-view'), `${instant(from, step, to)} to ${instant(to, step)}`);
  fill($('coarse'), grain > 0 ?
    [html('b', {}, 'Coarse'), ' where the ruler is striped: ',
      `spans under ${duration(grain)} may be merged, and counters thinned. `] : 'Full detail. ',
  'To cut this time out for Perfetto: ',
  html('code', {}, `${command} --from ${Math.floor(from)}ns --to ${Math.ceil(to)}ns`));
}

function describeRun() {
  const {run, data: own} = scene.value.timeline;
  chooser.value = String(run);
  fill($('timeline-cuts'),
      runs.length < data.files.count && `Of ${count(data.files.count)} runs, ` +
        `${count(runs.length)} have a timeline: those with the slowest calls. `,
      own.spans_left_out > 0 && `Left out: ${several(own.spans_left_out, 'span')} of the least ` +
        'busy threads, or too far down in a track. ',
      own.counters_left_out > 0 &&
        `Left out: the ${several(own.counters_left_out, 'counter')} with the fewest samples.`);
}

function describeMatches() {
  const found = matched().all.length;
  const isCoarse = scene.value.timeline.data.coarse.length > 0;
  $('next-match').hidden = found === 0;
  fill($('match-count'), query.value &&
    `${several(found, 'span')} marked${isCoarse ? '; more may be among the merged' : ''}`);
}

for (const listener of [fitBox, showPanel, describeRun, describeMatches]) scene.listen(listener);
view.listen(describeView);
query.listen(describeMatches);
for (const shared of [scene, view, query]) shared.listen(drawSoon);
wantedCall.listen(() => wantedCall.value && showCall(wantedCall.value));
reset.listen(() => view.set(whole()));
box.addEventListener('scroll', drawSoon);
new ResizeObserver(drawSoon).observe(box);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  refreshTheme();
  drawSoon();
});
chooser.addEventListener('change', () => showRun(Number(chooser.value)));

fill(chooser, runs.map(({run, file}) => html('option', {value: run}, `Run ${run + 1}: ${file}`)));
chooser.hidden = data.files.count < 2;
$('timeline').hidden = runs.length === 0;
showRun();
