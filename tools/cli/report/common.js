/** What all parts of the page share: the data, the search, the selection, and formatting. */

const $ = (id) => document.getElementById(id);
const data = JSON.parse($('data').textContent);
const compared = data.base_files.count > 0;
const shown = (name) => data.names[name] || '(unnamed)';

// A trace's text enters the page only through these, as text nodes, and so is never markup.
function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const count = (number) => number.toLocaleString('en-US', {maximumFractionDigits: 1});
const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
const percent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
const signed = (number, format) =>
  (number < 0 ? '\u2212' : number > 0 ? '+' : '') + format(Math.abs(number));

function duration(ns) {
  if (ns < 999.5) return `${Math.round(ns)} ns`;
  for (const [unit, size] of [['\u00b5s', 1e3], ['ms', 1e6], ['s', 1e9]]) {
    if (ns / size < 999.5) return `${(ns / size).toPrecision(3)} ${unit}`;
  }
  return `${count(Math.round(ns / 1e9))} s`;
}

const changePercent = (number) => signed(number, (size) => `${size.toFixed(1)}%`);

function changeText(change) {
  const words = {same: 'within noise', unknown: 'too few calls to judge'};
  const verdict = words[change.verdict] ?? change.verdict;
  return change.percent === null ? verdict : `${changePercent(change.percent)}, ${verdict}`;
}

// A row's histograms, in a box from 0,0. Bars are shares, since one side may have many more calls.
function histogramBars({now, base}, width, height) {
  const shares = (side) => side?.bins.map((calls) => calls / side.calls) ?? [];
  const tallest = Math.max(...shares(now), ...shares(base));
  // One slow call in a million must still show.
  const top = (share) => height - (share && Math.max(height * share / tallest, 1.5));
  const step = (share, at, all) => `V${top(share)}H${(at + 1) * width / all.length}`;
  const bars = (side, style) => side &&
      svg('path', {class: style, d: `M0,${height}${shares(side).map(step).join('')}V${height}`});
  return [bars(base, 'base-bars'), bars(now, 'bars')];
}

const tags = (row) => [
  row.async && html('span', {class: 'tag', title: 'Passes beside the threads\' time'}, 'async'),
  row.too_short && html('span',
      {class: 'tag', title: 'The median is too short for the clock to measure'}, 'too short'),
];

// The parts do not know each other. They change this, and listen for changes.
const view = {
  query: '',
  row: null,
  listeners: {query: [], row: []},
  on(key, listener) { this.listeners[key].push(listener); },
  set(key, value) {
    this[key] = value;
    for (const listener of this.listeners[key]) listener();
  },
};

const lowerNames = data.names.map((name) => name.toLowerCase());
const matches = (name) => lowerNames[name].includes(view.query);

// Runs the action named by a pressed key, and leaves the browser's shortcuts alone.
function onKeys(node, actions) {
  node.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
}
