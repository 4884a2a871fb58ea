/** What a reader should know first. The library has found it, and has written most of it. */

import {showButton} from './calls.js';
import {data} from './data.js';
import {$, fill, hint, html, isolated, termList} from './dom.js';
import {duration, several} from './format.js';
import {nameLink} from './rows.js';

const mostLines = 3;

/** @param {Sentence} parts */
const sentence = (parts) => html('p', {}, parts.map((part, at) => at % 2 ? nameLink(part) : part));

/** @param {Tail} tail */
function describeTail({file, name, calls, typical, heading, rows}) {
  return [
    html('p', {}, data.files.count > 1 && [isolated(file), ': '], nameLink(name),
        ` has ${several(calls, 'call')}, of which a typical one takes ${duration(typical)}. `,
        heading),
    html('ul', {}, rows.items.slice(0, mostLines).map((row) => html('li', {},
        `An excess of ${duration(row.excess)} in ${several(row.calls, 'call')}: `,
        isolated(row.where), hint(`, cause ${row.cause}`)))),
  ];
}

/** @param {SlowCall} call */
const describeSlowCall = (call) => html('p', {}, html('b', {}, isolated(call.path)),
    `: an excess of ${duration(call.excess)}`, hint(`, cause ${call.cause} `), showButton(call));

// One for each place and cause.
const worst = data.calls.filter((call) => call.stands_out).filter((call, at, all) =>
  all.findIndex(({path, cause}) => path === call.path && cause === call.cause) === at);

const {changes, time, gpu} = data.findings;
fill($('finding-list'), termList({
  'Changes': changes.map(sentence),
  'Time': time.map(sentence),
  'GPU': gpu.map(sentence),
  'Tail': data.tails.map(describeTail),
  'Slowest': worst.slice(0, mostLines).map(describeSlowCall),
}));
$('findings').hidden = !$('finding-list').querySelector('dt');
