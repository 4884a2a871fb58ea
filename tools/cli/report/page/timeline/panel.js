/** Tells of the selected span: its times, its arguments, and the spans that it is tied to. */

import {callTerms, momentOf} from '../calls.js';
import {data, rowNamed} from '../data.js';
import {$, button, fill, hint, html, isolated, termList} from '../dom.js';
import {amount, count, duration, instant, several} from '../format.js';
import {nameLink, placeTag, tag} from '../rows.js';
import {counterTotals} from './draw_rows.js';
import {itemAt, placeOf, pointingTo} from './model.js';
import {goTo} from './moves.js';
import {scene} from './scene.js';

const mostLinks = 12;

/** @param {Item} item */
const startOf = ({start, end}) => instant(start, Math.min(end - start || 1, start) / 100);

/** @param {Item} item */
export function itemSummary(item) {
  const {row, length, spans, value} = item;
  if (row.track.counter) return `${amount(value)} at ${startOf(item)}`;
  return spans > 1 ? `and ${count(spans - 1)} more, merged` : duration(length);
}

/** @type {(place: Place, label?: string) => Child} */
function link(place, label) {
  const {timeline} = scene.value;
  return button(isolated(label ?? timeline.kinds[place[3]].name), () => {
    goTo(itemAt(timeline, place));
    $('lanes-box').focus({preventScroll: true});
  });
}

/** @param {(Place | null | undefined)[]} places */
function links(places) {
  const known = places.flatMap((place) => place ? [place] : []);
  return [known.slice(0, mostLinks).map((place, at) => [at > 0 && ', ', link(place)]),
    known.length > mostLinks && ' and more'];
}

/** @param {Item} item */
function describePath({start, details}) {
  const {rows, data: {texts}} = scene.value.timeline;
  if (details?.path === null) return 'Not on this page. "tracelet slowest --where" gives it.';
  return details?.path?.map(([place, text]) => place && html('p', {},
      hint(`+${duration(place[1] - start)} `), link(place, texts[text]),
      ` ${duration(place[2] - place[1])}`,
      rows[place[0]].track.place !== 1 && hint(' on ', isolated(rows[place[0]].track.name))));
}

/** @param {Item} item */
function describeArguments({details}) {
  const {texts, details_left_out: leftOut} = scene.value.timeline.data;
  if (!details && leftOut > 0) return hint('The page had no room for those of every span.');
  const args = details?.args ?? [];
  return args.map((key, at) => at % 2 === 0 && html('span', {class: 'argument'},
      hint(isolated(texts[Number(key)]), ' '), isolated(String(args[at + 1])), ' '));
}

/** @param {Item} item */
function slowTerms(item) {
  const {timeline} = scene.value;
  const call = data.calls.find((each) => {
    const place = each.run === timeline.run && momentOf(each)?.call;
    return place && itemAt(timeline, place) === item;
  });
  const moment = call && momentOf(call);
  if (!moment) return {};
  const holders = new Set(moment.holders.map(([track]) => timeline.tracks[track].name));
  return {
    'Excess': [duration(call.excess), moment.guilty && [', most of all in ', link(moment.guilty)]],
    ...callTerms(call),
    'Lock held by': [...holders].map((name, at) => [at > 0 && ', ', isolated(name)]),
  };
}

/**
 * @param {Item} item
 * @returns {Record<string, Child>}
 */
function termsOf(item) {
  const {timeline} = scene.value;
  const {row: {track}, length, kind, spans, value, details} = item;
  if (track.counter) {
    const {samples, process} = track.counter;
    return {'Counter': `${counterTotals(track.counter)}; ${several(samples, 'sample')}`,
      'Process': isolated(process)};
  }
  const time = [`from ${startOf(item)} for ${duration(length)}`,
    hint(' on ', isolated(track.name))];
  if (spans > 1) {
    return {'Time': time, 'Merged': `${several(spans, 'span')} of ${duration(value)} in all. ` +
      'The name is that of the longest.'};
  }
  /** @param {'launch' | 'parts'} how */
  const sources = (how) => links(pointingTo(timeline, item, how).slice(0, mostLinks + 1)
      .map((each) => placeOf(timeline, each)));
  return {
    'Time': time,
    'Self': duration(value),
    'Arguments': describeArguments(item),
    ...slowTerms(item),
    'Launched by': links([details?.launch]),
    'Launches': sources('launch'),
    'Part of': sources('parts'),
    'Parts': links(details?.parts ?? []),
    'Critical path': describePath(item),
    'In the table': rowNamed(kind.rowName) && nameLink(kind.rowName, kind.place),
  };
}

export function showPanel() {
  const item = scene.value.selected;
  fill($('picked'), !item ? hint('Select a span for its times and arguments.') : [
    html('h3', {}, isolated(item.kind.name), placeTag(item.kind.place),
        item.kind.isUnfinished && tag('unfinished', 'It was still open at the last event'), ' ',
        hint(itemSummary(item))),
    termList(termsOf(item)),
  ]);
}
