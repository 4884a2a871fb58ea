// Uses the timeline in a headless browser, and looks at what it draws.
// Usage: as page.mjs
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {open, press, tracelet} from './browser.mjs';
import {asyncSpan, counter, launches, sample, span, threadName, times} from './traces.mjs';

const title = 22, row = 18;  // heights
const units = {ns: 1e-3, us: 1, ms: 1e3, s: 1e6};

const picked = (page) => page.innerText('#picked');
const drawn = (page) => page.evaluate(() =>
  new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

// In microseconds, to the digits that the page shows.
async function view(page) {
  const [, from, fromUnit, to, toUnit] = /(\S+) (\w+) to (\S+) (\w+)/.exec(await page.innerText('#in-view'));
  return [from * units[fromUnit], to * units[toUnit]].map(Math.round);
}

// The point on the screen of a time, so far below the timeline's top.
async function point(page, time, down) {
  await page.locator('#lanes-box').scrollIntoViewIfNeeded();
  await drawn(page);
  const [{x, y, width}, [from, to]] = [await page.locator('#spans').boundingBox(), await view(page)];
  return [Math.round(x + width * (time - from) / (to - from)), Math.round(y + down)];
}

// It reads a copy, since Chromium warns of a canvas that is read often.
const readCanvas = (page, read, argument) => page.evaluate(`{
  const canvas = document.getElementById('spans');
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  copy.drawImage(canvas, 0, 0);
  (${read})(copy.getImageData(0, 0, canvas.width, canvas.height), ${JSON.stringify(argument)});
}`);

const colourAt = async (page, time, down) => readCanvas(page, ({data, width}, [x, y]) => {
  const {left, top} = document.getElementById('spans').getBoundingClientRect();
  const at = 4 * (Math.round(y - top) * width + Math.round(x - left));
  return [...data.slice(at, at + 4)];
}, await point(page, time, down));

// The times between which some pixel has the colour of a CSS variable.
async function timesInColour(page, variable) {
  await drawn(page);
  const [from, to] = await view(page);
  const shares = await readCanvas(page, ({data, width}, name) => {
    const hex = getComputedStyle(document.documentElement).getPropertyValue(name).trim();
    const wanted = [...hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)), 255];
    const columns = new Set();
    for (let at = 0; at < data.length; at += 4) {
      if (wanted.every((part, which) => part === data[at + which])) columns.add(at / 4 % width);
    }
    return columns.size ? [Math.min(...columns) / width, Math.max(...columns) / width] : [];
  }, variable);
  return shares.map((share) => from + share * (to - from));
}

function assertNear(got, expected, margin) {
  assert.ok(got.length === expected.length &&
    got.every((value, at) => Math.abs(value - expected[at]) <= margin), `${got} is not ${expected}`);
}

// The sixth token waits from 5100 to 5900 for a lock, which the thread 3 holds.
const locked = [
  threadName(2, 'idler'), threadName(3, 'evictor'), span('idle', 0, 10000, {tid: 2}),
  ...times(10, (at) => span('token', 1000 * at, at === 5 ? 950 : 150)),
  span('cache', 5100, 800, {cat: 'lock', args: {holder: 3, last_holder: 3}}),
  span('evict', 5000, 910, {tid: 3}),
];

test('hovering names a span, and a click shows its times, arguments and row', async (t) => {
  const page = await open(t, sample);
  await page.mouse.move(...await point(page, 700, title + row + 8));
  assert.equal(await page.innerText('#tip'), 'draw 300 us');
  await page.mouse.move(...await point(page, 950, title + row + 8));
  assert.equal(await page.isVisible('#tip'), false);
  await page.mouse.click(...await point(page, 185, title + 2 * row + 8));
  assert.match(await picked(page), /^token.*10.0 us\s+Time\s+from 180.0 us for 10.0 us on 1\/1/);
  assert.equal(await page.textContent('#rows [aria-current=true] .name'), 'token');
  await page.mouse.click(...await point(page, 400, title + row + 8));
  assert.match(await picked(page), /^parse[^]*Self\s+500 us\s+Arguments\s+lines 12/);
});

test('the wheel zooms around the pointer, and a drag pans', async (t) => {
  const page = await open(t, sample);
  const [x, y] = await point(page, 500, title + 8);
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -300);
  await page.waitForFunction(() => !document.getElementById('in-view').innerText.startsWith('0'));
  const [from, to] = await view(page);
  assert.ok(to - from < 700);
  assertNear([from + to], [1000], 4);
  const {width} = await page.locator('#spans').boundingBox();
  await page.mouse.down();
  await page.mouse.move(x - Math.round(width / 4), y, {steps: 3});
  await page.mouse.up();
  assertNear(await view(page), [from, to].map((edge) => edge + (to - from) / 4), 3);
  assert.match(await picked(page), /^Select a span/);
  await page.click('#zoom-all');
  assert.deepEqual(await view(page), [0, 1000]);
});

test('a drag on the strip chooses the time', async (t) => {
  const page = await open(t, sample);
  const {x, y, width} = await page.locator('#strip').boundingBox();
  await page.mouse.move(Math.round(x + 0.2 * width), Math.round(y + 20));
  await page.mouse.down();
  await page.mouse.move(Math.round(x + 0.6 * width), Math.round(y + 20), {steps: 3});
  await page.mouse.up();
  assertNear(await view(page), [200, 600], 2);
});

test('the keys zoom, pan, and reach every span and every sample', async (t) => {
  const page = await open(t, sample);
  await page.focus('#lanes-box');
  await press(page, 'w', 'w', 'd');
  assertNear(await view(page), [344, 789], 1);
  await press(page, '0', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'f');
  assert.match(await picked(page), /^draw/);
  assert.deepEqual(await view(page), [540, 960]);
  await press(page, 'ArrowDown');
  assert.match(await picked(page), /^tiny/);
  await press(page, 'Home', 'PageDown', 'Home', 'ArrowRight');
  assert.match(await picked(page), /^queue 7 at 400 us\s+Counter\s+min 2, mean 4, max 7; 3 samples/);
  await press(page, 'Escape');
  assert.deepEqual(await view(page), [0, 1000]);
  assert.match(await picked(page), /^queue/);
});

test('durations stay exact where a stray event makes a trace last for years', async (t) => {
  const page = await open(t, [span('stray', 0, 1), span('short', 1.7e15, 1), span('next', 1.7e15 + 3, 1)]);
  await page.focus('#lanes-box');
  await press(page, 'ArrowDown', 'End');
  assert.match(await picked(page), /^next 1.00 us/);
});

test('a search marks its matches, and a key goes from one to the next', async (t) => {
  const page = await open(t, sample);
  const opacities = async () => [(await colourAt(page, 400, title + row + 2))[3],
    (await colourAt(page, 850, title + row + 2))[3]];
  assert.deepEqual(await opacities(), [255, 255]);
  await page.fill('#search', 'dra');
  const [parse, draw] = await opacities();
  assert.ok(draw === 255 && parse !== 255, `${parse} and ${draw}`);
  await page.fill('#search', 'token');
  assert.equal(await page.innerText('#match-count'), '10 spans marked');
  await page.focus('#lanes-box');
  await press(page, 'n', 'n', 'n', 'Shift+N');
  assert.match(await picked(page), /^token[^]*from 20.0 us/);
});

test('one click shows a slow call with its guilty span and the holder, and Back returns', async (t) => {
  const page = await open(t, locked);
  await page.click('#zoom-in');
  const before = await view(page);
  await page.click('#findings .show');
  assertNear(await view(page), [4810, 6140], 10);
  assert.match(await picked(page), /^token[^]*most of all in cache[^]*lock[^]*held by\s+evictor/);
  assertNear(await timesInColour(page, '--slower'), [5100, 5900], 15);
  assertNear(await timesInColour(page, '--warning-line'), [5100, 5900], 15);
  // The holder has moved up, past the thread that had no part in it.
  await page.mouse.move(...await point(page, 5500, 2 * title + 2 * row + 8));
  assert.match(await page.innerText('#tip'), /^evict/);

  await page.click('#back');
  await page.waitForSelector('#back', {state: 'hidden'});
  assert.deepEqual(await view(page), before);
  assert.deepEqual(await timesInColour(page, '--slower'), []);
  assert.equal(await page.evaluate(() => document.activeElement.className), 'show');
  await page.evaluate(() => history.forward());
  await page.waitForSelector('#back');
  assert.match(await picked(page), /^token/);
});

test('Tab and Enter alone lead to a slow call', async (t) => {
  const page = await open(t, locked);
  const isThere = () => page.evaluate(() => document.activeElement.className === 'show');
  for (let left = 20; left > 0 && !await isThere(); --left) await press(page, 'Tab');
  await press(page, 'Enter', 'ArrowDown');
  assert.match(await picked(page), /^cache/);
});

test('a request shows its parts, and of those side by side the one that held it up', async (t) => {
  const part = {args: {'tracelet.part_of': [7]}};
  const page = await open(t, [
    threadName(2, 'engine'), threadName(3, 'cache'),
    ...asyncSpan('request', 7, 0, 1000, {'tracelet.context': 7}),
    span('other', 0, 0, {tid: 2}),
    span('compute', 300, 700, {tid: 2, ...part}), span('lookup', 350, 100, {tid: 3, ...part}),
  ]);
  await page.mouse.click(...await point(page, 100, 3 * title + 2 * row + 8));
  const text = await picked(page);
  assert.match(text, /Parts\s+compute, lookup/);
  assert.match(text, /path\s+\+0 ns \(waiting\) 300 us\s+\+300 us compute 700 us on engine \(1\/2\)\s+In the/);
  assertNear(await timesInColour(page, '--accent'), [300, 1000], 4);
  await page.locator('#picked .link', {hasText: 'lookup'}).click();
  assert.match(await picked(page), /^lookup[^]*Part of\s+request/);
});

test('a kernel shows its launch, and that its kernel', async (t) => {
  const page = await open(t, launches);
  await page.mouse.click(...await point(page, 900, 2 * title + 2 * row + 8));
  assert.match(await picked(page), /^gemm[^]*Launched by\s+cudaLaunchKernel/);
  assertNear(await timesInColour(page, '--accent'), [710, 730], 3);
  await page.locator('#picked .link', {hasText: 'cudaLaunchKernel'}).click();
  assert.match(await picked(page), /from 710.0 us[^]*Launches\s+gemm/);
});

test('a narrow peak is easy to point at', async (t) => {
  const page = await open(t, times(3000, (at) => counter('queue', at, at === 1500 ? 90 : 1)));
  await page.mouse.move(...await point(page, 1510, title + 20));
  assert.equal(await page.innerText('#tip'), 'queue 90 at 1.50000 ms');
});

test('a large trace is coarse but around its slow call, and the page says so', async (t) => {
  const page = await open(t, times(100, (step) => {
    const [start, stall] = [1e4 * step, step === 60 ? 4000 : 0];
    return [span('step', start, 5000 + stall), span('load', start, 100 + stall),
      ...times(2400, (at) => span('op', start + 100 + stall + 2 * at, 1))];
  }).flat());
  await page.mouse.click(...await point(page, 203000, title + row + 8));
  assert.match(await picked(page), /Merged\s+\d+ spans of/);
  await press(page, 'f');
  assert.match(await page.innerText('#coarse'), /^Coarse .* spans under [\d.]+ us may be merged/);
  const [, ...words] = (await page.innerText('#coarse code')).split(' ');
  tracelet(...words);
  assert.match(tracelet('summary', 'call.pftrace', '--format', 'csv'), /^op,\d+,/m);

  await page.click('#findings .show');
  await press(page, 'w', 'w');
  assert.match(await page.innerText('#coarse'), /^Full detail/);
  await page.focus('#lanes-box');
  await page.mouse.click(...await point(page, 603000, title + row + 8));
  await press(page, 'ArrowRight', 'ArrowRight');
  assert.match(await picked(page), /^op 1.00 us\s+Time\s+from 604.10200 ms/);
});

test('each run has its own timeline, and a slow call leads to its own', async (t) => {
  const page = await open(t, sample, {others: [locked]});
  assert.deepEqual(await view(page), [0, 1000]);
  await page.click('#findings .show');
  assert.equal(await page.inputValue('#run'), '1');
  await page.selectOption('#run', '0');
  assert.deepEqual(await view(page), [0, 1000]);
});

test('a deep track is folded so that the others are in sight', async (t) => {
  const page = await open(t, [...times(60, (at) => span(`level ${at}`, at, 1000 - 2 * at)),
    span('other', 0, 1000, {tid: 2})]);
  await page.mouse.move(...await point(page, 500, 2 * title + 4 * row + 56 * 3 + 8));
  assert.match(await page.innerText('#tip'), /^other/);
  await page.mouse.click(...await point(page, 500, 12));
  await page.mouse.move(...await point(page, 500, title + 10 * row + 8));
  assert.match(await page.innerText('#tip'), /^level 10 /);
});

test('in the dark and on a phone, all is there and can be read', async (t) => {
  const page = await open(t, locked,
      {screen: {colorScheme: 'dark', viewport: {width: 390, height: 800}}});
  await page.click('#findings .show');
  const [red, green, blue] = await colourAt(page, 5050, title + 4);
  assert.ok(Math.max(red, green, blue) < 140, `light text on ${[red, green, blue]}`);
  assertNear(await timesInColour(page, '--slower'), [5100, 5900], 25);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  const stripes = await page.evaluate(() => ['--stripe', '--page'].map((name) =>
    parseInt(getComputedStyle(document.documentElement).getPropertyValue(name).trim().slice(3, 5), 16)));
  assert.ok(stripes[0] - stripes[1] > 60);
});
