/** What all parts of the page share: the data, the search, the selection, and formatting. */

const $ = (id) => document.getElementById(id);
const data = JSON.parse($('data').textContent);
const compared = data.base_files.count > 0;
const shown = (name) => data.names[name] || '(unnamed)';

// Where a span's time passes, as `span_place` numbers them. The first three have a graph each.
const places = [
  {label: 'all threads', whole: 'the threads\' time'},
  {label: 'all async spans', whole: 'the async time', tag: 'async',
    help: 'Passes beside the threads\' time'},
  {label: 'all GPU streams', whole: 'the GPU streams\' time', tag: 'device',
    help: 'On a GPU. Its share is of all streams\' time.'},
  {tag: 'no work', help: 'It only marks how long the profiler ran'},
];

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

// Isolated, or a right-to-left name would reorder the text around it.
const isolated = (text) => html('bdi', {}, text);

const count = (number) => number.toLocaleString('en-US', {maximumFractionDigits: 1});
const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

// These two round as `tracelet summary` does: a share's tie to the even digit, and a time's up.
function tenths(number) {
  const isTie = Number.isInteger(4 * number) && !Number.isInteger(2 * number);
  return (isTie ? Math.round(5 * number) / 5 : number).toFixed(1);
}

function duration(time) {
  const ns = Math.round(time);
  const digitsAt = (exponent) => Math.floor((ns + Math.floor(10 ** exponent / 2)) / 10 ** exponent);
  let exponent = 0;
  while (exponent < 9 && digitsAt(exponent) >= 1000) ++exponent;
  const decimals = (3 - exponent % 3) % 3;
  const unit = ['ns', '\u00b5s', 'ms', 's'][Math.ceil(exponent / 3)];
  return `${(digitsAt(exponent) / 10 ** decimals).toFixed(decimals)} ${unit}`;
}

const percent = (part, whole) => `${tenths(whole ? 100 * part / whole : 0)}%`;
const signed = (number, format) =>
  (number < 0 ? '\u2212' : number > 0 ? '+' : '') + format(Math.abs(number));



const changePercent = (number) => signed(number, (size) => `${tenths(size)}%`);

function changeText(change) {
  const verdict = {same: 'within noise', unknown: 'too few runs to judge'}[change.verdict] ?? change.verdict;
  return change.change_percent === null ? verdict : `${changePercent(change.change_percent)}, ${verdict}`;
}

const intervalText = ({low_percent: low, high_percent: high}) =>
  high !== null && high < 1e6 && ` (${changePercent(low)} to ${changePercent(high)})`;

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
  row.place > 0 &&
    html('span', {class: 'tag', title: places[row.place].help}, places[row.place].tag),
  row.now?.too_short && html('span',
      {class: 'tag', title: 'The median is too short for the clock to measure'}, 'too short'),
];

// The parts do not know each other. They change this, and listen for changes.
const view = {
  query: '',
  row: null,
  listeners: {query: [], row: [], reset: []},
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
