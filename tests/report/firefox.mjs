// Opens a report in headless Firefox, where a script uses it and prints what it finds.
// Usage: node firefox.mjs PATH_OF_TRACELET FOLDER
import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';

const [tracelet, parent] = process.argv.slice(2).map((each) => path.resolve(each));
const folder = fs.mkdtempSync(path.join(parent, 'run-'));
const save = (name, text) => fs.writeFileSync(path.join(folder, name), text);
const trace = (length) => JSON.stringify(Array.from({length: 50}, (_, at) => [
  {name: 'step', ph: 'X', ts: 1000 * at, dur: 2 * length},
  {name: 'parse', ph: 'X', ts: 1000 * at, dur: length + at % 3 - 1},
  {name: 'queue', ph: 'C', ts: 1000 * at, args: {value: at % 7}},
]).flat());
save('base.json', trace(100));
save('new.json', trace(150));
execFileSync(tracelet, ['report', 'new.json', '--base', 'base.json', '-o', 'report.html'],
    {cwd: folder});

// This runs in the page.
function use() {
  const one = (selector) => document.querySelector(selector);
  const frame = () => [...document.querySelectorAll('.frame')].at(-1);
  const share = () => Math.round(100 * frame().offsetWidth / one('#frames').offsetWidth);
  const found = {verdict: one('#verdict h2').innerText, wide: share()};
  found.colour = getComputedStyle(frame()).backgroundColor !== 'rgba(0, 0, 0, 0)';
  found.curve = one('.curve').getBoundingClientRect().width > 100;
  frame().click();
  found.zoomed = share();
  one('#search').value = 'par';
  one('#search').dispatchEvent(new Event('input'));
  found.matched = one('#matched').innerText;
  document.dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape'}));
  return {...found, reset: share(), rows: one('#rows').children.length};
}
fs.appendFileSync(path.join(folder, 'report.html'), `<script>
  let found;
  try { found = (${use})(); } catch (error) { found = String(error); }
  dump('found ' + JSON.stringify(found) + '\\n');
</script>`);

// Offline, so that Firefox asks nothing of its makers' servers.
save('user.js', 'user_pref("browser.dom.window.dump.enabled", true);\n' +
  'user_pref("network.dns.disabled", true);\nuser_pref("network.manage-offline-status", false);\n');
const firefox = spawn('firefox-esr',
    ['--headless', '--offline', '--no-remote', '--profile', folder, `${folder}/report.html`],
    {env: {...process.env, HOME: folder}, stdio: ['ignore', 'pipe', 'ignore'], timeout: 60000});
let found;
for await (const line of readline.createInterface({input: firefox.stdout})) {
  if (!line.startsWith('found ')) continue;
  found = JSON.parse(line.slice('found '.length));
  break;
}
firefox.kill();
firefox.stdout.destroy();
assert.deepEqual(found, {
  verdict: '2 names got slower', wide: 50, colour: true, curve: true, zoomed: 100,
  matched: 'Matches cover 7.50 ms (50.0%)', reset: 50, rows: 2,
});
