/** How any part of the page speaks of a slow call. */

import {data, timelines} from './data.js';
import {button, hint, html, isolated, termList} from './dom.js';
import {duration} from './format.js';
import {wantedCall} from './state.js';

/** @param {SlowCall} call */
export const momentOf = (call) =>
  timelines.find(({run}) => run === call.run)?.data?.moments[call.number];

/** @param {SlowCall} call */
export const showButton = (call) =>
  momentOf(call)?.call && button('Show in the timeline', () => wantedCall.set(call), 'show');

/** @param {SlowCall} call */
export const callHeading = (call) => [
  `${duration(call.took)}, an excess of ${duration(call.excess)}`,
  hint(` at ${call.at} on `, isolated(call.thread),
      data.files.count > 1 && ` in run ${call.run + 1}`),
];

/** @param {SlowCall} call */
export const callTerms = (call) => ({
  'Where': isolated(call.path),
  'Source': (call.where_site || call.site) && isolated(call.where_site || call.site),
  'Cause': [html('b', {}, call.cause), ' \u2013 ', isolated(call.evidence)],
  'Elsewhere': call.elsewhere && isolated(call.elsewhere),
});

/** @param {SlowCall} call */
export const describeCall = (call) => html('div', {class: 'call'},
    html('h3', {}, callHeading(call), ' ', showButton(call)),
    termList({
      'Arguments': call.args !== '{}' && isolated(call.args),
      ...callTerms(call),
      'Perfetto': html('code', {}, call.command),
    }));
