/** How any part of the page speaks of a row of the table. */

import {orUnnamed, places, rowNamed} from './data.js';
import {$, button, html, isolated, svg} from './dom.js';
import {percentage, signed} from './format.js';
import {selectedRow} from './state.js';

/** @type {(text: string, help: string) => HTMLElement} */
export const tag = (text, help) => html('span', {class: 'tag', title: help}, text);

/** @param {number} place */
export const placeTag = (place) => place > 0 && tag(places[place].tag, places[place].help);

/** @param {NameRow} row */
export const tags = (row) => [
  placeTag(row.place),
  row.now?.too_short && tag('too short', 'The median is too short for the clock to measure'),
];

/**
 * A name that leads to its row, if it has one.
 * @param {string} name
 */
export function nameLink(name, place = 0) {
  const row = rowNamed(name, place);
  const label = isolated(orUnnamed(name));
  if (!row) return html('b', {}, label);
  return button(label, () => {
    selectedRow.set(row);
    $('names').scrollIntoView({block: 'nearest'});
    /** @type {HTMLElement | null} */ ($('rows').querySelector('[aria-current=true]'))?.focus();
  });
}

/** @param {Change} change */
export function changeText({verdict, change_percent: size}) {
  const text = verdict === 'same' ? 'within noise' :
    verdict === 'unknown' ? 'cannot be judged' : verdict;
  return size === null ? text : `${signed(size, percentage)}, ${text}`;
}

/**
 * A row's histograms, in a box from 0,0. Bars are shares, since one side may have many more calls.
 * @param {NameRow} row
 * @param {number} width
 * @param {number} height
 */
export function histogramBars({now, base}, width, height) {
  /** @param {Side | null} side */
  const shares = (side) => side?.bins.map((calls) => calls / side.calls) ?? [];
  const tallest = Math.max(...shares(now), ...shares(base));
  /** @type {(share: number, at: number, all: number[]) => string} */
  const step = (share, at, all) => {
    // One slow call in a million must still show.
    const top = height - (share && Math.max(height * share / tallest, 1.5));
    return `V${top}H${(at + 1) * width / all.length}`;
  };
  /** @type {(side: Side | null, style: string) => Child} */
  const bars = (side, style) => side &&
      svg('path', {class: style, d: `M0,${height}${shares(side).map(step).join('')}V${height}`});
  return [bars(base, 'base-bars'), bars(now, 'bars')];
}
