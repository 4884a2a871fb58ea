/** The selected name: the distribution of its durations, and its statistics. */

const [width, height, top, bottom] = [326, 130, 16, 18];

// The scale is log(1 + ns), as in `duration_bins`.
function histogram({scale: [from, to], now, base}) {
  const timeAt = (part) => Math.expm1(from + part * (to - from));
  const xOf = (ns) => width * (Math.log1p(ns) - from) / (to - from);
  const label = (x, y, text) => svg('text',
      {x, y, 'text-anchor': x < 24 ? 'start' : x > width - 24 ? 'end' : 'middle'}, text);

  const {bins, min, p50, max} = now ?? base;
  const tips = bins.map((_, at) => {
    const range = [at, at + 1].map((edge) => duration(timeAt(edge / bins.length))).join(' to ');
    const calls = several(now?.bins[at] ?? 0, 'call') + (base ? `; ${base.bins[at]} in base` : '');
    const step = width / bins.length;
    return svg('rect', {class: 'bin', x: at * step, width: step, height},
        svg('title', {}, `${range}: ${calls}`));
  });
  const ticks = [0, 1 / 3, 2 / 3, 1];
  return svg('svg', {
    'viewBox': `0 ${-top} ${width} ${top + height + bottom}`,
    'role': 'img',
    'aria-label': `Durations from ${duration(min)} to ${duration(max)}`,
  },
  histogramBars({now, base}, width, height),
  svg('path', {class: 'grid', d: `M0,${height}H${width}`}),
  svg('path', {class: 'marker', d: `M${xOf(p50)},-2V${height}`}), label(xOf(p50), -5, 'median'),
  ticks.map((part) => label(part * width, height + 14, duration(timeAt(part)))), tips);
}

function statistics({now, base}) {
  const sides = compared ? [base, now] : [now];
  const titles = {
    calls: 'Calls', total: 'Total', self: 'Self', min: 'Min', mean: 'Mean', p50: 'Median',
    p90: 'p90', p99: 'p99', max: 'Max',
  };
  const lines = Object.entries(titles).map(([key, title]) => html('tr', {},
      html('th', {scope: 'row', class: 'hint'}, title),
      sides.map((side) =>
        html('td', {}, side ? (key === 'calls' ? count : duration)(side[key]) : '\u2013'))));
  const heading = (side, files) =>
    html('th', {}, files.count > 1 ? `${side}, ${files.count} runs` : side);
  return html('table', {},
      compared && html('thead', {}, html('tr', {},
          html('td', {}), heading('Base', data.base_files), heading('New', data.files))),
      html('tbody', {}, lines));
}

function verdict(change) {
  return html('p', {class: change.verdict}, changeText(change),
      html('span', {class: 'hint'}, intervalText(change)));
}

function show() {
  const {row} = view;
  $('detail').replaceChildren();
  fill($('detail'), {}, !row ? [html('p', {class: 'hint'}, 'No name matches the search.')] : [
    html('h3', {}, isolated(shown(row.name)), tags(row)),
    row.change && verdict(row.change),
    html('p', {class: 'hint'}, `Durations, on a log scale${row.base ? '; the base is grey' : ''}`),
    histogram(row),
    statistics(row),
  ]);
}

view.on('row', show);
show();
