// Makes reports and opens them. Exits with 77, a skip, without Chromium or playwright-core.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import {createRequire} from 'node:module';
import os from 'node:os';
import path from 'node:path';
import {after} from 'node:test';
import {pathToFileURL} from 'node:url';

const tracelet = path.resolve(process.argv[2]);
const playwright = path.resolve(process.env.NPM_DIR ?? '', 'node_modules/playwright-core');
const executablePath = process.env.PATH.split(path.delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
if (!executablePath || !fs.existsSync(playwright)) {
  console.log('Skipped: this needs chromium on the PATH, and playwright-core in NPM_DIR');
  process.exit(77);
}

const browser = await createRequire(import.meta.url)(playwright).chromium.launch({
  executablePath,
  chromiumSandbox: process.getuid?.() !== 0,  // root cannot have one
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
    '--disable-background-networking', '--disable-component-update'],
});
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tracelet-'));
after(async () => {
  await browser.close();
  fs.rmSync(folder, {recursive: true});
});

// The report of `trace`. Test `t` fails if the page has an error or asks for anything.
// `repeats` has further runs to compare, each as [trace, base].
export async function open(t, trace, {file = 'trace.json', base, repeats = [], options = []} = {}) {
  const save = (name, events) => {
    fs.writeFileSync(path.join(folder, name), JSON.stringify(events));
    return name;
  };
  const inputs = [save(file, trace), ...repeats.map(([run], at) => save(`new${at}.json`, run)),
    ...(base ? ['--base', save('base.json', base)] : []),
    ...repeats.flatMap(([, run], at) => ['--base', save(`base${at}.json`, run)])];
  execFileSync(tracelet, ['report', ...inputs, ...options, '-o', 'report.html'],
      {cwd: folder, stdio: 'pipe'});

  const url = pathToFileURL(path.join(folder, 'report.html')).href;
  const page = await browser.newPage({viewport: {width: 1400, height: 900}, offline: true});
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => faults.push(message.text()));
  page.on('request', (request) => request.url() === url || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}
