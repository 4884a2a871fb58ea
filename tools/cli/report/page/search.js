/** The search box, and the time that its matches cover. */

import {data, places} from './data.js';
import {$, onKeys} from './dom.js';
import {duration, percent} from './format.js';
import {matches, query, reset} from './state.js';

/** For each place. The sets hold all the time, also that of frames that were merged. */
function matchedTimes() {
  const [covered, own, longest, names] = [0, 0, 0, 0].map(() => places.map(() => 0));
  /** @type {boolean[]} */
  const isCovered = [];
  for (const [name, parent, place, time] of data.sets) {
    isCovered.push(matches(name) || isCovered[parent] === true);
    if (isCovered.at(-1)) covered[place] += time;
  }
  // Where sets were left out, the rows may know of more.
  for (const {name, place, now} of data.rows) {
    if (!now || !matches(name)) continue;
    own[place] += now.self;
    longest[place] = Math.max(longest[place], now.total);
    ++names[place];
  }
  const listed = new Set(data.rows.map((row) => row.name));
  const hasAllRows = data.has_all_names &&
    data.names.every((_, name) => listed.has(name) || !matches(name));
  return data.wholes.map((whole, place) => {
    if (data.left_out.sets === 0) return {time: covered[place], isExact: true};
    const time = Math.min(Math.max(covered[place], own[place], longest[place]), whole);
    return {time, isExact: time === whole || (hasAllRows && names[place] < 2)};
  });
}

function matchedText() {
  const parts = matchedTimes().map(({time, isExact}, place) => time > 0 &&
    `${isExact ? '' : 'at least '}${duration(time)} (${percent(time, data.wholes[place])}` +
    `${place > 0 ? ` of ${places[place].whole}` : ''})`).filter(Boolean);
  if (parts.length > 0) return `Matches cover ${parts.join(' and ')}`;
  return data.left_out.sets ? 'No name on this page matches' : 'Matches cover no time';
}

const box = /** @type {HTMLInputElement} */ ($('search'));

function search() {
  query.set(box.value.trim().toLowerCase());
  $('matched').textContent = query.value && matchedText();
}

box.addEventListener('input', search);
onKeys(box, {Enter: () => $('rows').querySelector('tr')?.focus()});
onKeys(document.documentElement, {
  Escape() {
    box.value = '';
    reset.set(true);
    if (query.value) search();
  },
});
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === box) return;
  event.preventDefault();
  box.focus();
  box.select();
});
