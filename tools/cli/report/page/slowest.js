/** The slowest calls of the selected name, as `tracelet slowest` explains them. */

import {describeCall} from './calls.js';
import {data, rowNamed, shown} from './data.js';
import {$, button, fill, html, isolated} from './dom.js';
import {duration} from './format.js';
import {selectedRow} from './state.js';

const shownAtFirst = 3;

/** @param {NameRow} row */
function whyNone({spread}) {
  const command = '"tracelet slowest FILE NAME"';
  if (!spread) return `This page explains none of its calls. ${command} does.`;
  if (spread.calls === 1) return 'A run has one call of it, and so none to compare that with.';
  if (spread.excess <= 0) return 'No call is slower than a typical one of its run.';
  return `Its largest excess is ${duration(spread.excess)}, less than that of the calls ` +
    `which this page explains. ${command} explains it.`;
}

/** @param {SlowCall[]} calls */
function list(calls) {
  const rest = calls.slice(shownAtFirst);
  const more = button(`Show ${rest.length} more`, () => {
    const added = rest.map(describeCall);
    more.replaceWith(...added);
    added[0].querySelector('button')?.focus();
  }, 'more');
  const advice = new Set(calls.map((call) => call.advice.replaceAll('`', '"')));
  return [calls.slice(0, shownAtFirst).map(describeCall), rest.length > 0 && more,
    [...advice].map((text) => text && html('p', {class: 'cuts'}, text))];
}

/** @type {Map<NameRow, HTMLElement>} They are kept, so that Back finds the button that it left. */
const lists = new Map();

/** @param {NameRow} row */
function listOf(row) {
  const calls = data.calls.filter((call) => rowNamed(call.row, call.place) === row);
  return html('div', {}, html('h2', {}, 'Slowest calls of ', isolated(shown(row.name))),
      calls.length > 0 ? list(calls) : html('p', {class: 'hint'}, whyNone(row)));
}

function show() {
  const row = selectedRow.value;
  $('slowest').hidden = !row?.now;
  if (!row?.now) return;
  const own = lists.get(row) ?? listOf(row);
  lists.set(row, own);
  if (!own.isConnected) fill($('slowest'), own);
}

selectedRow.listen(show);
show();
