/** The flame graph: callers above, the widest callee first. */

const levelHeight = 22;
const rowOf = new Map(data.rows.map((row) => [`${row.name} ${row.place}`, row]));

function buildTrees() {
  const roots = places.map(({label}) =>
    ({label, depth: 0, start: 0, width: 0, used: 0, children: []}));
  const frames = [];
  for (const [name, above, place, calls, width, merged, sampled] of data.frames) {
    const parent = frames[above] ?? roots[place];
    const frame = {
      name, parent, calls, width, merged, sampled,
      label: merged ? `${count(merged)} more, merged` : shown(name),
      row: sampled ? undefined : rowOf.get(`${name} ${place}`),
      depth: parent.depth + 1, start: parent.start + parent.used, used: 0, children: [],
    };
    frames.push(frame);
    parent.children.push(frame);
    parent.used += width;
    if (!parent.parent) parent.width += width;
  }
  return roots.slice(0, 3);
}

const roots = buildTrees();
let root = roots.find((each) => each.children.length) ?? roots[0];
let zoomed = root;  // fills the width
let cursor = root;  // has the keyboard
let boxes = new Map();
const frameOf = new WeakMap();
const isNamed = (frame) => frame.parent && !frame.merged;
const isMatch = (frame) => isNamed(frame) && matches(frame.name);

function paint(box, frame) {
  const change = frame.row?.change;
  if (frame.merged) {
    box.classList.add('merged');
  } else if (!frame.parent || (compared && (!change || change.verdict === 'same'))) {
    box.classList.add('plain');
  } else if (compared) {
    box.classList.add('compared');
    const colour = change.change_percent === null ? 'added' : change.change_percent > 0 ? 'slower' : 'faster';
    const size = Math.min(Math.abs(change.change_percent ?? 25) / 50, 1);
    box.style.setProperty('--verdict', `var(--${colour})`);
    box.style.setProperty('--strength', `${change.stands_out ? 32 + 28 * size : 6 + 10 * size}%`);
  } else {
    box.classList.add('named');
    // The same name has the same colour in every report.
    let hash = 0;
    for (const character of frame.label) hash = (hash * 31 + character.codePointAt(0)) % 9973;
    box.style.setProperty('--hue', (frame.sampled ? 150 : 14) + hash * 37 % 36);
  }
}

// One frame for siblings that are each too narrow to draw. A gap would look like self time.
function standIn(frames) {
  const sum = (key) => frames.reduce((total, frame) => total + frame[key], 0);
  const [widest] = frames;
  return {
    widest, label: `${count(frames.length)} too narrow to draw`, merged: frames.length,
    parent: widest.parent, depth: widest.depth, start: widest.start, children: [],
    width: sum('width'), calls: sum('calls'),
  };
}

function draw() {
  const pixels = $('frames').clientWidth;
  let levels = 0;
  boxes = new Map();
  const place = (frame, left, width) => {
    const box = html('div', {class: 'frame'}, width * pixels > 24 && frame.label);
    Object.assign(box.style,
        {left: `${100 * left}%`, width: `${100 * width}%`, top: `${frame.depth * levelHeight}px`});
    paint(box, frame);
    box.classList.toggle('outer', frame.depth < zoomed.depth);
    box.classList.toggle('unmatched', view.query !== '' && !isMatch(frame));
    boxes.set(frame, box);
    frameOf.set(box, frame);
    levels = Math.max(levels, frame.depth + 1);
  };
  const isWide = (frame) => frame.width / zoomed.width * pixels >= 1;
  const placeChildren = (frame) => {
    const narrow = frame.children.filter((child) => !isWide(child));
    const rest = narrow.length > 1 ? [standIn(narrow)] : [];
    for (const child of [...frame.children, ...rest].filter(isWide)) {
      const width = child.width / zoomed.width;
      place(child, (child.start - zoomed.start) / zoomed.width, width);
      placeChildren(child);
    }
  };
  for (let frame = zoomed; frame; frame = frame.parent) place(frame, 0, 1);
  placeChildren(zoomed);
  $('frames').replaceChildren();
  for (const box of boxes.values()) $('frames').append(box);

  // It never shrinks, or the page would jump under the pointer with each zoom.
  $('frames').style.height = `${levels * levelHeight}px`;
  $('flame').style.minHeight = `min(56vh, ${$('flame').offsetHeight}px)`;
  $('reset').disabled = zoomed === root;
  roots.forEach((each, at) => $('lanes').children[at].setAttribute('aria-pressed', each === root));
  mark();
}

function mark() {
  for (const [frame, box] of boxes) {
    box.classList.toggle('cursor', frame === cursor);
    box.classList.toggle('selected', frame.row === view.row);
  }
  describe(cursor);
}

function describe(frame) {
  const facts = [
    `${duration(frame.width)} (${percent(frame.width, root.width)})`,
    isNamed(frame) && `self ${duration(frame.width - frame.used)}`,
    frame.parent && several(frame.calls, frame.sampled ? 'sample' : 'call'),
    frame.row?.change && `this name: ${changeText(frame.row.change)}`,
  ];
  $('frame-info').replaceChildren(html('b', {}, isolated(frame.label)),
      ...facts.filter(Boolean).map((fact) => html('span', {}, fact)));
}

function moveTo(frame) {
  if (!frame) return;
  cursor = frame;
  // The keys reach frames that are too narrow to draw, and so to click.
  if (!boxes.has(frame) || frame.depth < zoomed.depth) {
    zoomed = frame;
    draw();
  }
  if (frame.row) view.set('row', frame.row);
  mark();
  boxes.get(frame).scrollIntoView({block: 'nearest'});
}

function zoom(frame) {
  zoomed = frame;
  draw();
  moveTo(frame);
}

function sibling(step) {
  const siblings = cursor.parent?.children ?? [];
  return siblings[siblings.indexOf(cursor) + step];
}

const onFrame = (type, action) => $('flame').addEventListener(type, ({target}) => {
  if (frameOf.has(target)) action(frameOf.get(target));
});
onFrame('click', (frame) => zoom(frame.widest ?? frame));
onFrame('mousemove', describe);
$('flame').addEventListener('mouseleave', () => describe(cursor));
$('reset').addEventListener('click', () => {
  zoom(root);
  $('flame').focus();
});
onKeys($('flame'), {
  ArrowUp: () => moveTo(cursor.parent),
  ArrowDown: () => moveTo(cursor.children[0]),
  ArrowLeft: () => moveTo(sibling(-1)),
  ArrowRight: () => moveTo(sibling(1)),
  Enter: () => zoom(cursor),
});
roots.forEach((each, at) => $('lanes').children[at].addEventListener('click', () => {
  root = each;
  zoom(root);
}));
view.on('query', draw);
view.on('row', mark);
view.on('reset', () => {
  zoomed = cursor = root;
  draw();
});
window.addEventListener('resize', draw);

$('flame-section').hidden = root.children.length === 0;
$('lanes').hidden = roots.filter((each) => each.children.length).length < 2;
roots.forEach((each, at) => {
  $('lanes').children[at].hidden = each.children.length === 0;
});
$('legend').hidden = !compared;
draw();
