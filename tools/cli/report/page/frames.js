/** The frames of the flame graphs, and how each looks. */

import {compared, data, places, rowNamed, shown} from './data.js';
import {count, hashOf} from './format.js';

const blank = {depth: 0, start: 0, width: 0, used: 0, name: -1, calls: 0, merged: 0, sampled: 0};

function buildTrees() {
  /** @type {Frame[]} */
  const tops = places.map(({label}) => ({...blank, label, children: []}));
  /** @type {Frame[]} */
  const frames = [];
  for (const [name, above, place, calls, width, merged, sampled] of data.frames) {
    const parent = frames[above] ?? tops[place];
    const frame = {
      name, parent, calls, width, merged, sampled,
      label: merged ? `${count(merged)} more, merged` : shown(name),
      row: sampled || merged ? undefined : rowNamed(data.names[name], place),
      depth: parent.depth + 1, start: parent.start + parent.used, used: 0, children: [],
    };
    frames.push(frame);
    parent.children.push(frame);
    parent.used += width;
    if (!parent.parent) parent.width += width;
  }
  return tops.slice(0, 3);
}

/** One for each place. */
export const roots = buildTrees();

/** @param {Frame} frame */
export const isNamed = (frame) => frame.parent !== undefined && !frame.merged;

/**
 * One frame for siblings that are each too narrow to draw. A gap would look like self time.
 * @param {Frame[]} frames
 * @returns {Frame}
 */
export function standIn(frames) {
  /** @param {'width' | 'calls'} key */
  const sum = (key) => frames.reduce((total, frame) => total + frame[key], 0);
  const [widest] = frames;
  return {
    ...blank, widest, label: `${count(frames.length)} too narrow to draw`, merged: frames.length,
    parent: widest.parent, depth: widest.depth, start: widest.start, children: [],
    width: sum('width'), calls: sum('calls'),
  };
}

/**
 * @param {HTMLElement} box
 * @param {Frame} frame
 */
export function paint(box, frame) {
  const change = frame.row?.change;
  if (frame.merged) {
    box.classList.add('merged');
  } else if (frame.parent && !compared) {
    box.classList.add('named');
    const hue = (frame.sampled ? 150 : 14) + hashOf(frame.label) * 37 % 36;
    box.style.setProperty('--hue', String(hue));
  } else if (change && change.verdict !== 'same') {
    box.classList.add('compared');
    const percent = change.change_percent;
    const colour = percent === null ? 'added' : percent > 0 ? 'slower' : 'faster';
    const size = Math.min(Math.abs(percent ?? 25) / 50, 1);
    box.style.setProperty('--verdict', `var(--${colour})`);
    box.style.setProperty('--strength', `${change.stands_out ? 32 + 28 * size : 6 + 10 * size}%`);
  } else {
    box.classList.add('plain');
  }
}
