/** A chart for each counter. A value holds until the next sample. */

const [height, left, top, bottom] = [84, 52, 8, 18];
const reach = 8;  // of the pointer, in pixels

const extreme = (value) => Math.abs(value) >= 1e15 || (value !== 0 && Math.abs(value) < 1e-3);
const exact = (value) => extreme(value) ? value.toExponential(3) :
    value.toLocaleString('en-US',
        Math.abs(value) < 1e5 ? {maximumSignificantDigits: 6} : {maximumFractionDigits: 0});

function brief(value) {
  if (extreme(value)) return value.toExponential(0);
  const power = Math.max(0, Math.floor(Math.log10(Math.abs(value)) / 3));
  return Number((value / 1000 ** power).toPrecision(3)) + ['', 'k', 'M', 'G', 'T'][power];
}

function chart(counter, width) {
  const {points, from, to} = counter;
  const [low, high] = [Math.min(counter.min, 0), Math.max(counter.max, 0)];
  const xOf = (ns) => left + (width - left) * (ns - from) / (to - from || 1);
  // Halved, since the difference of two doubles may not be one.
  const yOf = (value) => height * (1 - (value / 2 - low / 2) / (high / 2 - low / 2 || 1));
  const steps = points.map(([ns, value]) => `H${xOf(ns)}V${yOf(value)}`).join('') + `H${width}`;
  const start = xOf(points[0][0]);

  const marker = svg('path', {class: 'marker'});
  const picture = svg('svg',
      {viewBox: `0 ${-top} ${width} ${top + height + bottom}`, role: 'img', tabindex: 0},
      [...new Set([low, high])].flatMap((value) => [
        svg('path', {class: 'grid', d: `M${left},${yOf(value)}H${width}`}),
        svg('text', {'x': left - 6, 'y': yOf(value) + 4, 'text-anchor': 'end'}, brief(value)),
      ]),
      ['start', 'middle', 'end'].map((anchor, at) => {
        const ns = from + (to - from) * at / 2;
        return svg('text', {'x': xOf(ns), 'y': height + 14, 'text-anchor': anchor}, duration(ns));
      }),
      svg('path', {class: 'area', d: `M${start},${yOf(0)}${steps}V${yOf(0)}`}),
      svg('path', {class: 'curve', d: `M${start},${yOf(points[0][1])}${steps}`}),
      marker);
  picture.setAttribute('aria-label', counter.name);

  const [peakNs] = points.find(([, value]) => value === counter.max);
  const totals = ['min', 'mean', 'max'].map((key) => `${key} ${exact(counter[key])}`).join(', ') +
    ` at ${duration(peakNs)}`;
  const readout = html('p', {'class': 'hint', 'aria-live': 'polite'});
  let current = -1;
  const point = (at) => {
    current = at;
    const [ns, value] = points[at] ?? [];
    marker.setAttribute('d', at < 0 ? '' : `M${xOf(ns)},0V${height}`);
    readout.textContent = at < 0 ? totals : `${exact(value)} at ${duration(ns)}`;
  };
  picture.addEventListener('pointermove', (event) => {
    const box = picture.getBoundingClientRect();
    const x = width * (event.clientX - box.left) / box.width;
    const held = points.findLastIndex(([ns]) => xOf(ns) <= x);
    // A peak may be narrower than a pixel, so the sample that stands out most nearby is taken.
    const size = (at) => at < 0 ? -1 : Math.abs(points[at][1] / 2 - counter.mean / 2);
    const pick = (best, [ns], at) =>
      Math.abs(xOf(ns) - x) <= reach && size(at) > size(best) ? at : best;
    point(points.reduce(pick, held));
  });
  for (const type of ['pointerleave', 'blur']) picture.addEventListener(type, () => point(-1));
  onKeys(picture, {
    ArrowLeft: () => point(Math.max(current - 1, 0)),
    ArrowRight: () => point(Math.min(current + 1, points.length - 1)),
    Home: () => point(0),
    End: () => point(points.length - 1),
  });
  point(-1);

  const origin = `${several(counter.samples, 'sample')}, ` +
      (data.files.count > 1 ? `${counter.file}, ` : '') + `process ${counter.process}`;
  return html('figure', {},
      html('figcaption', {title: `${counter.name}\n${origin}`},
          html('b', {}, isolated(counter.name)), html('span', {class: 'hint'}, origin)),
      readout, picture);
}

$('counter-section').hidden = data.counters.length === 0;
const slots = data.counters.map(() => $('counters').appendChild(html('div', {})));

function draw() {
  const width = slots[0]?.clientWidth;
  slots.forEach((place, at) => place.replaceChildren(chart(data.counters[at], width)));
}

window.addEventListener('resize', draw);
draw();
