/** The header, the warnings, and the notes on what was left out. */

// `list` holds the first `items` of `count`.
function listItems(list, describe) {
  const rest = list.count - list.items.length;
  const texts = [...list.items.map(describe), ...(rest ? [`and ${count(rest)} more`] : [])];
  return texts.map((text) => html('li', {}, text));
}

const manyFiles = data.files.count > 1 || compared;
const inFile = (item, ...parts) =>
  [...(manyFiles && item.file ? [isolated(item.file), ': '] : []), ...parts];

function showHeader() {
  // Folders are shown only where they tell the two sides apart.
  const fileName = (files) => files.items[0]?.split('/').pop();
  const alike = fileName(data.files) === fileName(data.base_files);
  const describe = (files) => (alike ? files.items[0] : fileName(files)) +
      (files.count > 1 ? ` and ${count(files.count - 1)} more` : '');
  const title = describe(data.files) + (compared ? ` against ${describe(data.base_files)}` : '');
  document.title = `${title} \u2013 tracelet`;
  fill($('title'), {title: [...data.files.items, ...data.base_files.items].join('\n')}, [title]);
  $('options').hidden = !data.options;
  $('options').append('Selected with ', html('code', {}, data.options));

  const facts = {
    'Duration': duration(data.duration),
    'Thread time': duration(data.wholes[0]),
    ...(data.wholes[2] && {'GPU time': duration(data.wholes[2])}),
    'Spans': count(data.spans),
    'Names': count(data.name_count),
  };
  for (const [term, value] of Object.entries(facts)) {
    $('facts').append(html('div', {}, html('dt', {}, term), html('dd', {}, value)));
  }
}

function describeStack(stack) {
  const hidden = stack.thread_count - stack.threads.length;
  const threads = stack.threads.flatMap((name, at) => [at > 0 && ', ', isolated(name)]);
  const many = several(stack.thread_count, stack.async ? 'async span' : 'thread');
  const heading = stack.thread_count > 1 ? `${many}${stack.async ? ', begun on' : ':'} ` :
    `${stack.async ? 'Begun on thread' : 'Thread'} `;
  const frame = ([name, least, most]) => html('li', {}, isolated(name || '(unnamed)'),
      tags({place: +stack.async}), html('span', {class: 'hint'}, ` open for ${duration(least)}`,
          duration(least) !== duration(most) && ` to ${duration(most)}`));
  return html('div', {class: 'stack'},
      html('p', {}, inFile(stack, heading, ...threads), hidden > 0 && ` and ${count(hidden)} more`),
      html('ol', {start: 1 + stack.depth - stack.frames.length}, stack.frames.map(frame)));
}

function showWarnings() {
  const {warnings, open} = data;
  if (warnings.count + open.count === 0) return;
  const rest = open.count - open.items.length;
  $('warnings').hidden = false;
  fill($('warnings'), {}, [
    html('h2', {}, '\u26a0 These figures may be incomplete'),
    html('ul', {}, listItems(warnings, (note) => inFile(note, note.text))),
    open.count > 0 && html('details', {open: ''},
        html('summary', {}, `${several(open.spans, 'unfinished span')}, counted up to the last ` +
          'event. Each stack has its outermost span first.'),
        html('div', {id: 'stacks'}, open.items.map(describeStack),
            rest > 0 && html('p', {}, `and ${several(rest, 'more stack')}`))),
  ]);
}

function showRemarks() {
  $('remarks').append(...listItems(data.remarks, (note) => ['Note: ', ...inFile(note, note.text)]));
  const empty = data.rows.length === 0;
  $('empty').hidden = !empty;
  $('names').hidden = empty;
}

function showCuts() {
  const say = (id, ...sentences) => fill($(id), {}, [sentences.filter(Boolean).join(' ')]);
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
  say('counter-cuts',
      cut.counters && `Left out: the ${several(cut.counters, 'counter')} with the fewest samples.`,
      data.counters.some((counter) => counter.points.length < counter.samples) &&
          'Long series are thinned to the lowest, highest and last sample of each short stretch.');
}

showHeader();
showWarnings();
showRemarks();
showCuts();
