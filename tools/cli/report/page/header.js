/** The header, and the notes on what the page holds and what it leaves out. */

import {compared, data} from './data.js';
import {$, fill, html} from './dom.js';
import {count, duration, several} from './format.js';

function showTitle() {
  /** @param {List<string>} files */
  const fileName = (files) => files.items[0]?.split('/').pop();
  // Folders are shown only where they tell the two sides apart.
  const alike = fileName(data.files) === fileName(data.base_files);
  /** @param {List<string>} files */
  const describe = (files) => `${alike ? files.items[0] : fileName(files)}` +
      (files.count > 1 ? ` and ${count(files.count - 1)} more` : '');
  const title = describe(data.files) + (compared ? ` against ${describe(data.base_files)}` : '');
  document.title = `${title} \u2013 tracelet`;
  fill($('title'), title);
  $('title').title = [...data.files.items, ...data.base_files.items].join('\n');
}

function showFacts() {
  const facts = {
    'Duration': duration(data.duration),
    'Spans': count(data.spans),
    'Names': count(data.name_count),
  };
  fill($('facts'), Object.entries(facts).map(([term, value]) =>
    html('div', {}, html('dt', {}, term), html('dd', {}, value))));
}

function showScope() {
  $('options').hidden = !data.options;
  fill($('options'), 'Selected with ', html('code', {}, data.options));
  fill($('privacy'), data.has_text_arguments ?
    'This page holds text arguments, which may be private.' :
    ['Text arguments are left out of this page. ',
      html('code', {}, '--arguments'), ' puts them in.']);
  $('empty').hidden = data.rows.length > 0;
  $('names').hidden = data.rows.length === 0;
}

function showCuts() {
  /** @type {(id: string, ...sentences: unknown[]) => void} */
  const say = (id, ...sentences) => fill($(id), sentences.filter(Boolean).join(' '));
  const cut = data.left_out;
  say('flame-cuts',
      cut.narrow_frames && `Merged into striped frames: the ${count(cut.narrow_frames)} smallest.`,
      cut.deep_frames &&
          `Merged into striped frames: ${count(cut.deep_frames)} below level ${cut.below_level}.`,
      compared && cut.rows && 'Names that are not in the table have no colour.');
  say('table-cuts', cut.rows &&
      `Left out: the ${several(cut.rows, 'name')} with the least time` +
      `${compared ? ' and change' : ''}. Shares are still those of all names, and ` +
      '"tracelet summary" lists them all.');
}

showTitle();
showFacts();
showScope();
showCuts();
