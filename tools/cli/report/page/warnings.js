/** What the traces lack, the spans that were still open, and the notes. */

import {compared, data, orUnnamed} from './data.js';
import {$, button, fill, hint, html, isolated} from './dom.js';
import {count, duration, several} from './format.js';
import {placeTag} from './rows.js';

const stacksAtFirst = 24;

/** @param {{file: string}} item */
const fileOf = ({file}) => (data.files.count > 1 || compared) && file && [isolated(file), ': '];

/** @param {List<Note>} notes */
function noteItems(notes, prefix = '') {
  const rest = notes.count - notes.items.length;
  return [notes.items.map((note) => html('li', {}, prefix, fileOf(note), note.text)),
    rest > 0 && html('li', {}, `and ${count(rest)} more`)];
}

/** @param {OpenStack} stack */
function describeStack(stack) {
  const hidden = stack.thread_count - stack.threads.length;
  const threads = stack.threads.map((name, at) => [at > 0 && ', ', isolated(name)]);
  const many = several(stack.thread_count, stack.async ? 'async span' : 'thread');
  const heading = stack.thread_count > 1 ? `${many}${stack.async ? ', begun on' : ':'} ` :
    `${stack.async ? 'Begun on thread' : 'Thread'} `;
  const frames = stack.frames.map(([name, least, most]) => html('li', {},
      isolated(orUnnamed(name)), placeTag(Number(stack.async)),
      hint(` open for ${duration(least)}`,
          duration(least) !== duration(most) && ` to ${duration(most)}`)));
  return html('div', {class: 'stack', tabindex: -1},
      html('p', {}, fileOf(stack), heading, threads, hidden > 0 && ` and ${count(hidden)} more`),
      html('ol', {start: 1 + stack.depth - stack.frames.length}, frames));
}

function showStacks() {
  const {items, spans, count: all} = data.open;
  const rest = items.slice(stacksAtFirst);
  const more = button(`Show ${several(rest.length, 'more stack')}`, () => {
    const added = rest.map(describeStack);
    more.replaceWith(...added);
    added[0].focus();
  }, 'more');
  $('open').hidden = all === 0;
  fill($('open'), html('h2', {}, several(spans, 'unfinished span')),
      html('p', {class: 'hint'},
          'They count up to the last event. Each stack has its outermost span first.'),
      html('div', {id: 'stacks'}, items.slice(0, stacksAtFirst).map(describeStack),
          rest.length > 0 && more),
      all > items.length && html('p', {}, `and ${several(all - items.length, 'more stack')}`));
}

$('warnings').hidden = data.warnings.count === 0;
fill($('warning-list'), noteItems(data.warnings));
fill($('remarks'), noteItems(data.remarks, 'Note: '));
showStacks();
