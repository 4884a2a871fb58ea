/** The flame graph: callers above, the widest callee first. */

import {compared} from './data.js';
import {$, fill, html, isolated, onKeys} from './dom.js';
import {duration, percent, several} from './format.js';
import {isNamed, paint, roots, standIn} from './frames.js';
import {changeText} from './rows.js';
import {matches, query, reset, selectedRow} from './state.js';

const levelHeight = 22;
const switches = [...$('lanes').querySelectorAll('button')];

let root = roots.find((each) => each.children.length) ?? roots[0];
let zoomed = root;  // fills the width
let cursor = root;  // has the keyboard
/** @type {Map<Frame, HTMLElement>} */
const boxes = new Map();
/** @type {WeakMap<EventTarget, Frame>} */
const frameOf = new WeakMap();

/** @type {(frame: Frame, left: number, width: number, pixels: number) => void} */
function place(frame, left, width, pixels) {
  const box = html('div', {class: 'frame'}, width * pixels > 24 && frame.label);
  Object.assign(box.style,
      {left: `${100 * left}%`, width: `${100 * width}%`, top: `${frame.depth * levelHeight}px`});
  paint(box, frame);
  box.classList.toggle('outer', frame.depth < zoomed.depth);
  box.classList.toggle('unmatched', query.value !== '' && !(isNamed(frame) && matches(frame.name)));
  boxes.set(frame, box);
  frameOf.set(box, frame);
}

/** @type {(frame: Frame, pixels: number) => void} */
function placeChildren(frame, pixels) {
  /** @param {Frame} child */
  const isWide = (child) => child.width / zoomed.width * pixels >= 1;
  const narrow = frame.children.filter((child) => !isWide(child));
  const rest = narrow.length > 1 ? [standIn(narrow)] : [];
  for (const child of [...frame.children, ...rest].filter(isWide)) {
    place(child, (child.start - zoomed.start) / zoomed.width, child.width / zoomed.width, pixels);
    placeChildren(child, pixels);
  }
}

function draw() {
  const pixels = $('frames').clientWidth;
  boxes.clear();
  for (let frame = /** @type {Frame | undefined} */ (zoomed); frame; frame = frame.parent) {
    place(frame, 0, 1, pixels);
  }
  placeChildren(zoomed, pixels);
  fill($('frames'));
  let levels = 0;
  for (const [frame, box] of boxes) {
    $('frames').append(box);
    levels = Math.max(levels, frame.depth + 1);
  }
  // It never shrinks, or the page would jump under the pointer with each zoom.
  $('frames').style.height = `${levels * levelHeight}px`;
  $('flame').style.minHeight = `min(56vh, ${$('flame').offsetHeight}px)`;
  $('reset').toggleAttribute('disabled', zoomed === root);
  roots.forEach((each, at) => switches[at].setAttribute('aria-pressed', String(each === root)));
  mark();
}

function mark() {
  for (const [frame, box] of boxes) {
    box.classList.toggle('cursor', frame === cursor);
    box.classList.toggle('selected', frame.row !== undefined && frame.row === selectedRow.value);
  }
  describe(cursor);
}

/** @param {Frame} frame */
function describe(frame) {
  const facts = [
    `${duration(frame.width)} (${percent(frame.width, root.width)})`,
    isNamed(frame) && `self ${duration(frame.width - frame.used)}`,
    frame.parent && several(frame.calls, frame.sampled ? 'sample' : 'call'),
    frame.row?.change && `this name: ${changeText(frame.row.change)}`,
  ];
  fill($('frame-info'), html('b', {}, isolated(frame.label)),
      facts.map((fact) => fact && html('span', {}, fact)));
}

/** @param {Frame | undefined} frame */
function moveTo(frame) {
  if (!frame) return;
  cursor = frame;
  // The keys reach frames that are too narrow to draw, and so to click.
  if (!boxes.has(frame) || frame.depth < zoomed.depth) {
    zoomed = frame;
    draw();
  }
  if (frame.row) selectedRow.set(frame.row);
  mark();
  boxes.get(frame)?.scrollIntoView({block: 'nearest'});
}

/** @param {Frame} frame */
function zoom(frame) {
  zoomed = frame;
  draw();
  moveTo(frame);
}

/** @param {number} step */
function sibling(step) {
  const siblings = cursor.parent?.children ?? [];
  return siblings[siblings.indexOf(cursor) + step];
}

/** @type {(type: string, action: (frame: Frame) => void) => void} */
const onFrame = (type, action) => $('flame').addEventListener(type, ({target}) => {
  const frame = target && frameOf.get(target);
  if (frame) action(frame);
});
onFrame('click', (frame) => zoom(frame.widest ?? frame));
onFrame('mousemove', describe);
$('flame').addEventListener('mouseleave', () => describe(cursor));
$('reset').addEventListener('click', () => {
  zoom(root);
  $('flame').focus();
});
onKeys($('flame'), {
  ArrowUp: () => moveTo(cursor.parent),
  ArrowDown: () => moveTo(cursor.children[0]),
  ArrowLeft: () => moveTo(sibling(-1)),
  ArrowRight: () => moveTo(sibling(1)),
  Enter: () => zoom(cursor),
});
roots.forEach((each, at) => {
  switches[at].hidden = each.children.length === 0;
  switches[at].addEventListener('click', () => zoom(root = each));
});
query.listen(draw);
selectedRow.listen(mark);
reset.listen(() => {
  zoomed = cursor = root;
  draw();
});
window.addEventListener('resize', draw);

$('flame-section').hidden = root.children.length === 0;
$('lanes').hidden = switches.filter((each) => !each.hidden).length < 2;
$('legend').hidden = !compared;
draw();
