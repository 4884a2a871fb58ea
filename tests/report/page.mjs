// Opens reports in a headless browser, and uses them as a person would.
// Usage: NPM_DIR=FOLDER_WITH_PLAYWRIGHT_CORE node page.mjs PATH_OF_TRACELET [firefox]
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {open, press} from './browser.mjs';
import {asyncSpan, counter, launches, sample, span, times} from './traces.mjs';

const names = (page) => page.locator('#rows .name').allTextContents();
const heading = (page, title) => page.getByRole('button', {name: new RegExp(`^${title}[^%]*$`)});
const frame = (page, name) => page.locator('.frame').getByText(name, {exact: true});
const cells = (page, name) => page.locator('#rows tr', {hasText: name}).locator('td');
const info = async (page) => (await page.locator('#frame-info > *').allTextContents()).join('|');

async function percentWide(page, name) {
  const [part, whole] = [frame(page, name), page.locator('#frames')];
  return Math.round(100 * (await part.boundingBox()).width / (await whole.boundingBox()).width);
}

test('the table has the figures, and sorts', async (t) => {
  const page = await open(t, sample);
  assert.deepEqual(await cells(page, 'token').allTextContents(),
      ['token', '10', '100 us', '100 us', '10.0%', '10.0 us', '10.0 us', '10.0 us', '']);
  assert.deepEqual(await names(page), ['parse', 'draw', 'main', 'token', 'tiny']);
  await heading(page, 'Total').click();
  assert.deepEqual(await names(page), ['main', 'parse', 'draw', 'token', 'tiny']);
  await heading(page, 'Total').click();
  assert.deepEqual(await names(page), ['tiny', 'token', 'draw', 'parse', 'main']);
  await heading(page, 'Name').press('Enter');
  assert.deepEqual(await names(page), ['draw', 'main', 'parse', 'tiny', 'token']);
  assert.equal(await page.isVisible('#warnings'), false);
});

test('a search filters the table and marks the graph', async (t) => {
  const page = await open(t, sample);
  await page.keyboard.type('/R');
  assert.deepEqual(await names(page), ['parse', 'draw']);
  assert.deepEqual(await page.locator('.frame:not(.unmatched)').allTextContents(),
      ['parse', 'draw']);
  assert.equal(await page.textContent('#matched'), 'Matches cover 900 us (90.0%)');
  await press(page, 'Enter', 'ArrowDown');
  assert.equal(await page.textContent('#detail h3'), 'draw');
  await page.keyboard.type('/(');
  assert.deepEqual(await names(page), []);
  await press(page, 'Escape');
  assert.equal((await names(page)).length, 5);
});

test('a click zooms the graph, and selects the name', async (t) => {
  const page = await open(t, sample);
  assert.equal(await percentWide(page, 'token'), 10);
  await frame(page, 'parse').click();
  assert.equal(await percentWide(page, 'parse'), 100);
  assert.equal(await percentWide(page, 'token'), 17);
  assert.equal(await frame(page, 'draw').count(), 0);
  await frame(page, 'token').click();
  assert.equal(await info(page), 'token|100 us (10.0%)|self 100 us|10 calls');
  assert.equal(await page.textContent('#detail h3'), 'token');
  const bins = await page.locator('#detail .bin').allTextContents();
  assert.equal(bins.filter((tip) => tip.endsWith(': 10 calls')).length, 1);
  await page.click('#reset');
  assert.equal(await percentWide(page, 'draw'), 30);
});

test('the keys reach every frame', async (t) => {
  const page = await open(t, sample);
  await page.focus('#flame');
  await press(page, 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
  assert.equal(await percentWide(page, 'draw'), 100);
  await press(page, 'ArrowLeft', 'ArrowDown', 'ArrowRight');
  assert.equal(await percentWide(page, 'tiny'), 100);
  await press(page, 'Escape');
  assert.equal(await percentWide(page, 'parse'), 60);
});

test('hostile names stay text', async (t) => {
  const hostile = [
    '</script><script>window.ran = 1</script>', '<!--<script>', '__proto__',
    '"\'><img src=x onerror="window.ran = 1">', '${window.ran = 1}\\u003c&amp;\u2028\u{1f525}',
  ];
  const page = await open(t, hostile.flatMap((name, at) => [
    span(name, 1000 * at, 900 - at, {args: {'tracelet.unfinished': true}}), counter(name, at, 1),
    {name: 'thread_name', ph: 'M', pid: 1, tid: 1, args: {name: hostile[3]}},
  ]), {file: '<img src=x>.json'});
  assert.equal(await page.title(), '<img src=x>.json – tracelet');
  assert.deepEqual(await names(page), hostile);
  await page.focus('#lanes-box');
  await press(page, 'ArrowDown', 'Home');
  assert.equal(await page.textContent('#picked h3 bdi'), hostile[0]);
  assert.deepEqual(await page.locator('#findings .link').allTextContents(), hostile.slice(0, 3));
  for (const [at, name] of hostile.entries()) {
    await page.fill('#search', name);
    assert.deepEqual(await names(page), [name]);
    await page.locator('.frame').nth(1 + at).click();
    assert.equal(await page.textContent('#detail h3'), name);
    assert.ok((await page.textContent('.stack ol')).includes(`${name} open for`));
    assert.ok((await page.textContent('.stack p')).startsWith(`Thread ${hostile[3]}`));
    await page.click('#reset');
  }
  assert.equal(await page.evaluate('window.ran'), undefined);
  assert.equal(await page.locator('img').count(), 0);
});

test('losses are at the top', async (t) => {
  const page = await open(t, {
    traceEvents: [...sample, {name: 'hung', ph: 'B', pid: 1, tid: 2, ts: 0}],
    otherData: {dropped_events: 12},
  });
  assert.match(await page.innerText('main > section:first-of-type'), /dropped while recording: 12/);
  assert.match(await page.innerText('#open'), /1 unfinished span[^]*Thread 1\/2\s+hung open for 1.00 ms/);
});

test('async spans have a graph of their own', async (t) => {
  const page = await open(t, [...sample, ...asyncSpan('request', 1, 0, 5000)]);
  assert.equal(await percentWide(page, 'main'), 100);
  await page.getByRole('button', {name: 'Async'}).click();
  assert.deepEqual(await page.locator('.frame').allTextContents(), ['all async spans', 'request']);
});

test('with a base, changes have colours', async (t) => {
  const run = (lengths) => Object.entries(lengths).flatMap(([name, dur], tid) =>
    times(50, (at) => span(name, 1000 * at, dur + at % 5 - 2, {tid})));
  const now = run({up: 150, down: 80, level: 100, fresh: 40});
  const base = run({up: 100, down: 100, level: 100, old: 30});
  const page = await open(t, now, {base, repeats: [[now, base], [now, base]]});
  assert.deepEqual(await names(page), ['up', 'old', 'down', 'fresh', 'level']);
  assert.deepEqual(await page.locator('#rows td:nth-child(3)').allTextContents(),
      ['+50.0%', 'removed', '−20.0%', 'added', '0.0%']);
  const redness = (name) => frame(page, name).evaluate((box) => {
    const [red, , blue] = getComputedStyle(box).backgroundColor.match(/[\d.]+/g).map(Number);
    return Math.sign(Math.round(10 * (red - blue) / (red + blue))) + 0;
  });
  assert.deepEqual(await Promise.all(['up', 'down', 'level'].map(redness)), [1, -1, 0]);
});

test('the page says what it left out', async (t) => {
  const page = await open(t, [
    ...times(20100, (at) => span(`wide ${at}`, 10 * at, 5)),
    ...times(250, (at) => span('deep', at, 100000 - 2 * at, {tid: 2})),
    ...times(50, (at) => counter(`level ${at}`, 0, 1)),
  ]);
  assert.match(await page.innerText('#flame-cuts'), /the 300 smallest.*50 below level 200/);
  assert.match(await page.innerText('#table-cuts'), /17,101 names/);
  assert.match(await page.innerText('#timeline-cuts'), /the 2 counters with the fewest/);
  assert.equal(await percentWide(page, '19,800 too narrow to draw'), 49);
  assert.equal((await names(page)).length, 200);
  await page.click('#more');
  assert.equal((await names(page)).length, 400);
});

test('an empty trace says so', async (t) => {
  const page = await open(t, []);
  assert.match(await page.innerText('main'), /^There are no spans to show/);
});

test('a comparison leads with what got slower, and tells doubt from noise', async (t) => {
  const run = (lengths) => Object.entries(lengths).flatMap(([name, dur], tid) =>
    times(50, (at) => span(name, 1e5 * at, dur + at % 5 - 2, {tid})));
  const [[now, base], ...repeats] = [20000, 30000, 40000].map((wild) =>
    [run({wild: 1.125 * wild, real: 1200, calm: 9000}), run({wild, real: 1000, calm: 9000})]);
  const page = await open(t, now, {base, repeats});
  const lead = await page.innerText('#findings');
  assert.match(lead, /^Changes\s+1 name got slower.\s+real is 20.0% slower.*costs 10.0 ms a run/);
  assert.match(lead, /wild seems 12.5% slower[^]*above 10% for wild/);
  assert.deepEqual(await names(page), ['real', 'wild', 'calm']);
  await cells(page, 'wild').first().click();
  assert.match(await page.innerText('#detail p'), /cannot be judged/);
});

test('after a crash each thread has its stack, and equal ones are grouped', async (t) => {
  const begin = (name, ts, tid) => ({name, ph: 'B', pid: 1, tid, ts});
  const page = await open(t, [
    ...times(64, (tid) => [
      {name: 'thread_name', ph: 'M', pid: 1, tid, args: {name: `worker ${tid}`}},
      begin('serve', 0, tid), begin(tid === 50 ? 'decode' : 'wait', 10, tid),
    ]).flat(),
    {name: 'request', cat: 'net', ph: 'b', id: 1, pid: 1, tid: 1, ts: 20},
  ]);
  const stacks = await page.locator('.stack').allInnerTexts();
  assert.equal(stacks.length, 3);
  assert.match(stacks[0], /^Thread worker 50 \(1\/50\)\s+serve open[^]*decode open/);
  assert.match(stacks[1], /^63 threads: worker 0 .*worker 63 \(1\/63\)\s+serve[^]*wait/);
  assert.match(stacks[2], /requestasync/);
});

test('a search counts the frames that were merged, and async spans', async (t) => {
  const page = await open(t, [...asyncSpan('hot request', 1, 0, 5000), ...times(25000, (at) =>
    [span(`caller ${at}`, 10 * at, 10), span('hot', 10 * at, 8)]).flat()]);
  await page.fill('#search', 'hot');
  assert.equal(await page.textContent('#matched'),
      'Matches cover 200 ms (80.0%) and 5.00 ms (100.0% of the async time)');
  await page.fill('#search', 'caller');
  assert.equal(await page.textContent('#matched'), 'Matches cover 250 ms (100.0%)');
});

test('the page names its options, and rounds as summary does', async (t) => {
  const page = await open(t, [span('a', 0, 1.005), span('b', 10, 6.075), span('c', 50, 9)],
      {options: ['--name', 'a,b', '--to', '1s']});
  assert.equal(await page.innerText('#options'), 'Selected with --name a,b --to 1s');
  assert.deepEqual((await cells(page, /^a/).allTextContents()).slice(3, 5), ['1.01 us', '6.2%']);
});

test('the profiler is no work, and a device has a graph of its own', async (t) => {
  const page = await open(t, [
    span('PyTorch Profiler (0)', 0, 9000, {cat: 'Trace', tid: 9}), span('step', 0, 1000),
    span('gemm', 600, 300, {cat: 'kernel', pid: 0, args: {stream: 7}}),
  ]);
  assert.deepEqual(await names(page), ['step', 'gemm', 'PyTorch Profiler (0)']);
  assert.equal(await percentWide(page, 'step'), 100);
  assert.match(await page.innerText('#remarks'), /left out of the shares/);
  await page.getByRole('button', {name: 'GPU'}).click();
  assert.equal(await percentWide(page, 'gemm'), 100);
});

test('Esc resets from anywhere', async (t) => {
  const page = await open(t, sample);
  await frame(page, 'parse').click();
  await page.fill('#search', 'tok');
  await cells(page, 'token').first().click();
  await press(page, 'Escape');
  assert.equal(await percentWide(page, 'parse'), 60);
  assert.equal((await names(page)).length, 5);
});

test('a right-to-left name leaves its neighbours in place, and 400 px hold all', async (t) => {
  const name = '\u05e9\u05dc\u05d5\u05dd';
  const page = await open(t, [...sample, span('long '.repeat(30), 2000, 900),
    ...[1, 2].map((tid) => ({name: 'thread_name', ph: 'M', pid: 1, tid, args: {name}})),
    ...[1, 2].map((tid) => ({name: 'hung', ph: 'B', pid: 1, tid, ts: 3000}))], {base: sample});
  const lefts = await page.locator('.stack p bdi').evaluateAll((all) =>
    all.map((each) => each.getBoundingClientRect().left));
  assert.deepEqual(lefts, lefts.toSorted((a, b) => a - b));
  await page.setViewportSize({width: 400, height: 800});
  await page.locator('.frame').nth(2).hover();
  const cut = await page.locator('html, header, #frame-info, #findings, #timeline, h1, .bar')
      .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
  assert.equal(cut, 0);
});

test('the selected name has its slowest calls explained', async (t) => {
  const page = await open(t, times(9, (at) =>
    [span('token', 1000 * at, at === 4 ? 900 : 100), span('load', 1000 * at, at === 4 ? 850 : 50)])
      .flat());
  await cells(page, 'token').first().click();
  assert.match(await page.innerText('#slowest'),
      /900 us, an excess of 800 us at @0.004s[^]*token > load[^]*unknown[^]*convert[^]*The tool that/);
});

test('the selection stays through sorting and clearing the search', async (t) => {
  const page = await open(t, sample);
  await cells(page, 'draw').first().click();
  await heading(page, 'Total').click();
  await page.fill('#search', 'r');
  await page.fill('#search', 'no such name');
  await press(page, 'Escape');
  assert.equal(await page.textContent('#rows [aria-current=true] .name'), 'draw');
  assert.equal(await page.textContent('#detail h3'), 'draw');
});

test('no open stack hides in a box that scrolls', async (t) => {
  const page = await open(t, times(30, (tid) => ({name: `job ${tid}`, ph: 'B', pid: 1, tid, ts: tid})));
  await page.getByRole('button', {name: 'Show 6 more stacks'}).click();
  assert.equal(await page.locator('.stack').count(), 30);
  assert.equal(await page.locator('#open, #open *').evaluateAll((all) =>
    all.filter((each) => each.clientHeight > 0 && each.scrollHeight > each.clientHeight + 1).length), 0);
});

test('the findings say where the time went, and roll up the tail', async (t) => {
  const page = await open(t, times(20, (at) => {
    const load = at % 10 === 4 ? 850 : 50;
    return [span('token', 1000 * at, load + 50), span('load', 1000 * at, load)];
  }).flat());
  const text = await page.innerText('#findings');
  assert.match(text, /3.60 ms in spans. The most self time: load \(72.2%\) and token \(27.8%\)/);
  assert.match(text, /token has 20 calls, of which a typical one takes 100 us. 2 took over 110 us/);
  assert.match(text, /An excess of 1.60 ms in 2 calls: token > load, cause unknown/);
  assert.doesNotMatch(text, /load has 20 calls/);
  await page.locator('#findings .link').first().click();
  assert.equal(await page.textContent('#detail h3'), 'load');
});

test('a heavy tail is not hidden by a light one around its slowest call', async (t) => {
  const page = await open(t, [
    ...times(100, (at) => span('query', 1e4 * at, at === 0 ? 950 : at % 5 ? 100 : 900)),
    ...times(5, (at) => span('check', 1e4 * at, at === 0 ? 1000 : 150)),
  ]);
  assert.match(await page.innerText('#findings'), /Tail\s+query has 100 calls/);
});

test('the worst stall is explained, whatever its name\'s total', async (t) => {
  const page = await open(t, times(30, (step) => [
    ...times(250, (at) => span(`op ${at}`, 1e6 * step + 600 * at, 500 + step)),
    span('flush', 1e6 * step + 2e5, step === 7 ? 6000 : 10),
  ]).flat());
  assert.match(await page.innerText('#findings'), /Slowest\s+flush: an excess of 5.99 ms/);
  await page.fill('#search', 'flush');
  assert.match(await page.innerText('#slowest'), /6.00 ms, an excess of 5.99 ms/);
  await page.fill('#search', 'op 249');
  assert.match(await page.innerText('#slowest'), /largest excess is 15.0 us, less than/);
});

test('calls that have none to be compared with are not called typical', async (t) => {
  const page = await open(t, [span('main', 0, 100)], {others: [[span('main', 0, 900)]]});
  assert.match(await page.innerText('#slowest'), /A run has one call of it/);
  const steps = times(5, (at) => span(`ProfilerStep#${at}`, 1000 * at, at === 3 ? 900 : 100));
  const folded = await open(t, steps, {options: ['--fold-steps']});
  assert.match(await folded.innerText('#slowest'), /ProfilerStep\*\s+900 us, an excess of 800 us/);
});

test('a change costs what diff says: with more calls, and with recursion once', async (t) => {
  const run = (calls, work) => times(10, (step) => {
    const start = step * (100 * calls + 1000 + 8 * work);
    const late = start + 100 * calls + 1000;
    return [...times(calls, (at) => span('get', start + 100 * at, 100)), span('other', late - 1000, 1000),
      ...times(8, (depth) => span('visit', late + depth * work, (8 - depth) * work))];
  }).flat();
  const [now, base] = [run(30, 130), run(10, 100)];
  const page = await open(t, now, {base, repeats: [[now, base], [now, base]]});
  const text = await page.innerText('#findings');
  assert.match(text, /get is 200.0% slower. That is due to more calls, and costs 20.0 ms a run/);
  assert.match(text, /visit is 30.0% slower. That is due to slower calls, and costs 2.40 ms a run/);
});

test('text arguments are on the page only when asked for', async (t) => {
  const trace = times(9, (at) => span('ask', 1000 * at, at === 4 ? 900 : 100,
      {args: {prompt: 'my secret', more: ['a secret'], counts: {secret: 1}, tokens: 7}}));
  const page = await open(t, trace);
  assert.doesNotMatch(await page.content(), /secret/);
  assert.match(await page.innerText('#slowest'), /"prompt":"…".*"tokens":7/);
  assert.match(await page.innerText('#privacy'), /Text arguments are left out/);
  const full = await open(t, trace, {options: ['--arguments']});
  await full.click('#findings .show');
  assert.match(await full.innerText('#picked'), /prompt my secret/);
  assert.match(await full.innerText('#privacy'), /holds text arguments/);
});

test('a GPU\'s time is as `gpu` gives it, and device time keeps the real duration', async (t) => {
  for (const options of [[], ['--device-time']]) {
    const page = await open(t, launches, {options});
    const text = await page.innerText('#findings');
    assert.match(text, /The GPU was idle 50% of the time/);
    assert.match(text, /The most device time: aten::mm \(100.0%\)/);
    assert.match(text, options.length ? /launched 600 us of GPU time/ : /threads spent 120 us/);
    assert.match(await page.innerText('#gpu'), /GPU 0\s+800 us\s+400 us\s+400 us\s+50.0%/);
    assert.match(await page.innerText('#facts'), /Duration\s+1.00 ms/);
  }
});
