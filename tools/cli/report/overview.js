/** The header with the search box, the warnings, and the notes on what was left out. */

// `list` holds the first `items` of `count`.
function listItems(list, describe) {
  const rest = list.count - list.items.length;
  const texts = [...list.items.map(describe), ...(rest ? [`and ${count(rest)} more`] : [])];
  return texts.map((text) => html('li', {}, text));
}

const manyFiles = data.files.count > 1 || compared;
const inFile = (item, text) => manyFiles ? `${item.file}: ${text}` : text;

function showHeader() {
  // Folders are shown only where they tell the two sides apart.
  const fileName = (files) => files.items[0]?.split('/').pop();
  const alike = fileName(data.files) === fileName(data.base_files);
  const describe = (files) => (alike ? files.items[0] : fileName(files)) +
      (files.count > 1 ? ` and ${count(files.count - 1)} more` : '');
  const title = describe(data.files) + (compared ? ` against ${describe(data.base_files)}` : '');
  document.title = `${title} \u2013 tracelet`;
  fill($('title'), {title: [...data.files.items, ...data.base_files.items].join('\n')}, [title]);
  const facts = {
    'Duration': duration(data.duration),
    'Thread time': duration(data.thread_time),
    'Spans': count(data.spans),
    'Names': count(data.name_count),
  };
  for (const [term, value] of Object.entries(facts)) {
    $('facts').append(html('div', {}, html('dt', {}, term), html('dd', {}, value)));
  }
}

function showWarnings() {
  const {warnings, open} = data;
  if (warnings.count + open.count === 0) return;
  const describeOpen = (span) => inFile(span,
      `${span.name}, on thread ${span.thread}, open for ${duration(span.open_for)}`);
  $('warnings').hidden = false;
  fill($('warnings'), {}, [
    html('h2', {}, '\u26a0 These figures may be incomplete'),
    html('ul', {}, listItems(warnings, (note) => inFile(note, note.text))),
    open.count > 0 && html('details', open.count <= 3 ? {open: ''} : {},
        html('summary', {}, `${several(open.count, 'unfinished span')}, counted up to the last event`),
        html('ul', {}, listItems(open, describeOpen))),
  ]);
}

function showRemarks() {
  $('remarks').append(...listItems(data.remarks, (note) => `Note: ${inFile(note, note.text)}`));
  if (new Set(data.rows.map((row) => row.name)).size < data.rows.length) {
    $('remarks').append(html('li', {},
        'Note: some names have both thread and async spans, in rows not to be added up'));
  }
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

function startSearch() {
  const box = $('search');
  const search = () => view.set('query', box.value.trim().toLowerCase());
  box.addEventListener('input', search);
  onKeys(box, {
    Escape() {
      box.value = '';
      search();
    },
    Enter: () => $('rows').firstChild?.focus(),
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === box) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}

showHeader();
showWarnings();
showRemarks();
showCuts();
startSearch();
