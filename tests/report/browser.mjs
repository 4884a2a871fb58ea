// Makes reports and opens them: in Chromium, or in Firefox if that is the second argument. Exits
// with 77, a skip, without the browser or playwright-core.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import {createRequire} from 'node:module';
import os from 'node:os';
import path from 'node:path';
import {after} from 'node:test';
import {pathToFileURL} from 'node:url';

const command = path.resolve(process.argv[2]);
const kind = process.argv[3] ?? 'chromium';
const playwright = path.resolve(process.env.NPM_DIR ?? '', 'node_modules/playwright-core');
const programs = {chromium: ['chromium', 'chromium-browser'], firefox: ['firefox-esr', 'firefox']};
const executablePath = process.env.PATH.split(path.delimiter)
    .flatMap((folder) => programs[kind].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
if (!executablePath || !fs.existsSync(playwright)) {
  console.log(`Skipped: this needs ${kind} on the PATH, and playwright-core in NPM_DIR`);
  process.exit(77);
}

// Neither may ask anything of its makers' servers. Firefox takes its theme only from a setting.
const settings = {
  chromium: () => ({
    chromiumSandbox: process.getuid?.() !== 0,  // root cannot have one
    args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
      '--disable-background-networking', '--disable-component-update'],
  }),
  firefox: (theme) => ({channel: 'moz-firefox', firefoxUserPrefs: {
    'network.dns.disabled': true,
    'layout.css.prefers-color-scheme.content-override': theme === 'dark' ? 0 : 1,
  }}),
};
const browsers = {};
const browserFor = (theme = 'light') => browsers[theme] ??=
  createRequire(import.meta.url)(playwright)[kind].launch({executablePath, ...settings[kind](theme)});

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tracelet-'));
after(async () => {
  for (const browser of Object.values(browsers)) await (await browser).close();
  fs.rmSync(folder, {recursive: true});
});

// Runs the command in the folder of the traces, and gives its output.
export const tracelet = (...words) =>
  execFileSync(command, words, {cwd: folder, stdio: 'pipe', encoding: 'utf8'});

// The report of `trace`. Test `t` fails if the page has an error or asks for anything.
// `others` are further runs, and `repeats` further pairs of [trace, base]. `screen` is for the page.
export async function open(t, trace,
    {file = 'trace.json', base, others = [], repeats = [], options = [], screen = {}} = {}) {
  const save = (name, events) => {
    fs.writeFileSync(path.join(folder, name), JSON.stringify(events));
    return name;
  };
  const inputs = [save(file, trace),
    ...[...others, ...repeats.map(([run]) => run)].map((run, at) => save(`new${at}.json`, run)),
    ...(base ? ['--base', save('base.json', base)] : []),
    ...repeats.flatMap(([, run], at) => ['--base', save(`base${at}.json`, run)])];
  tracelet('report', ...inputs, ...options, '-o', 'report.html');

  const url = pathToFileURL(path.join(folder, 'report.html')).href;
  const browser = await browserFor(screen.colorScheme);
  const page = await browser.newPage({viewport: {width: 1400, height: 900}, offline: true, ...screen});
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

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
