/** The table of names. */

const pageSize = 200;

// A column has a `value` to sort by, which a row may lack, and makes a `cell` for a row with one.
const column = (title, help, value, format) =>
  ({title, help, value, cell: (row) => html('td', {}, format(value(row)))});
const timeColumn = (title, help, key) => column(title, help, (row) => row.now?.[key], duration);

const nameColumn = {
  title: 'Name',
  help: 'The name of the spans',
  value: (row) => shown(row.name),
  cell: (row) => html('td', {title: shown(row.name)},
      html('div', {}, html('span', {class: 'name'}, isolated(shown(row.name))), tags(row))),
};
const selfColumn = {
  ...timeColumn('Self', 'Time as the innermost span of its thread', 'self'),
  rank: (row) => row.place === 3 ? 0 : 1,
};
const shareColumn = {
  title: 'Self %',
  help: 'Its share of all threads\' time',
  value: (row) => [0, 2].includes(row.place) ? row.now?.self : null,
  cell(row) {
    const share = percent(row.now.self, data.wholes[row.place]);
    return html('td', {class: 'share', style: `--share: ${share}`}, share);
  },
};
const spreadColumn = {
  title: 'Durations',
  help: 'From the shortest call to the longest. Sorts by the ratio of p99 to the median.',
  value: ({now}) => now && (now.p99 + 1) / (now.p50 + 1),
  cell: (row) => html('td', {},
      svg('svg', {'viewBox': '0 0 64 16', 'aria-hidden': true}, histogramBars(row, 64, 16))),
};
const selfChangeColumn = {
  title: '\u0394 self',
  help: 'The change in self time per run. Sorts by the verdict, and then by its size.',
  rank: ({change}) => ({slower: 2, faster: 1, added: 1, removed: 1})[change?.verdict] ?? 0,
  value: ({change}) => change && Math.abs(change.self_change),
  cell({change}) {
    // The verdict is on whole calls, which may get slower while their own part does not.
    const agrees = change.change_percent === null || change.self_change * change.change_percent > 0;
    return html('td', {class: agrees ? change.verdict : 'same'}, signed(change.self_change, duration));
  },
};
const changeColumn = {
  title: 'Change',
  help: 'The change in the time that it costs. Grey may be noise.',
  value: ({change}) => change && (change.change_percent ?? (change.verdict === 'added' ? 1e30 : -1e30)),
  cell: ({change}) => html('td', {class: change.verdict, title: changeText(change)},
      change.change_percent === null ? changeText(change) : changePercent(change.change_percent),
      change.verdict === 'unknown' && html('span', {class: 'tag'}, 'unknown')),
};
const columns = [
  nameColumn,
  ...(compared ? [selfChangeColumn, changeColumn] : []),
  column('Calls', 'The number of spans', (row) => row.now?.calls, count),
  timeColumn('Total', 'Time during which one was open. Recursion counts once.', 'total'),
  selfColumn,
  shareColumn,
  timeColumn('Median', 'Half of the calls took no longer', 'p50'),
  timeColumn('p99', '99% of the calls took no longer', 'p99'),
  ...(compared ? [] : [timeColumn('Max', 'The longest call', 'max')]),
  spreadColumn,
];

let sortedBy = compared ? selfChangeColumn : selfColumn;
let ascending = false;
let listed = [];
const collator = new Intl.Collator('en', {numeric: true});

// Rows without a value stay last in both directions.
function order(rowA, rowB) {
  const [a, b] = [sortedBy.value(rowA), sortedBy.value(rowB)];
  if (a == null || b == null) return (a == null) - (b == null);
  const byRank = sortedBy.rank && sortedBy.rank(rowA) - sortedBy.rank(rowB);
  const byValue = sortedBy === nameColumn ? collator.compare(a, b) : a - b;
  return (ascending ? 1 : -1) * (byRank || byValue);
}

function addLines(size) {
  for (const row of listed.slice($('rows').children.length, size)) {
    const line = html('tr', {tabindex: -1}, columns.map(({value, cell}) =>
      value(row) == null ? html('td', {class: 'hint'}, '\u2013') : cell(row)));
    line.addEventListener('focus', () => view.set('row', row));
    $('rows').append(line);
  }
  $('more').hidden = $('rows').children.length === listed.length;
}

// Unlike scrollIntoView, this leaves the page where it is.
function reveal(line) {
  const box = $('table-box');
  const lowest = line.offsetTop + line.offsetHeight - box.clientHeight;
  const highest = line.offsetTop - $('columns').offsetHeight;
  box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), highest);
}

// Only one line is a tab stop, so that Tab leaves the table at once.
function markSelection() {
  const at = listed.indexOf(view.row);
  addLines(Math.max(pageSize, at + 2));
  [...$('rows').children].forEach((line, position) => {
    line.tabIndex = position === Math.max(at, 0) ? 0 : -1;
    line.setAttribute('aria-current', position === at);
  });
  if (at >= 0) reveal($('rows').children[at]);
}

function list() {
  listed = data.rows.filter((row) => matches(row.name)).sort(order);
  $('rows').replaceChildren();
  $('table-box').scrollTop = 0;
  $('row-count').textContent =
      view.query ? `${count(listed.length)} of ${count(data.rows.length)} match` : '';
  for (const {heading} of columns) heading.removeAttribute('aria-sort');
  sortedBy.heading.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
  view.set('row', listed[0] ?? null);
}

for (const each of columns) {
  each.heading = html('th', {scope: 'col'}, html('button', {title: each.help}, each.title));
  each.heading.addEventListener('click', () => {
    ascending = each === sortedBy ? !ascending : each === nameColumn;
    sortedBy = each;
    list();
  });
  $('columns').append(each.heading);
}
$('more').addEventListener('click', () => {
  const size = $('rows').children.length;
  addLines(size + pageSize);
  $('rows').children[size].focus();
});
onKeys($('rows'), {
  ArrowDown: () => document.activeElement.nextSibling?.focus(),
  ArrowUp: () => document.activeElement.previousSibling?.focus(),
  Home: () => $('rows').firstChild.focus(),
  End: () => $('rows').lastChild.focus(),
});
view.on('row', markSelection);
view.on('query', list);
list();
