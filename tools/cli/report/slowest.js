/** The slowest calls of the selected name, as `tracelet slowest` explains them. */

function describe(call) {
  const facts = {
    'Arguments': call.args !== '{}' && isolated(call.args),
    'Where': isolated(call.path),
    'Cause': [html('b', {}, call.cause), ' \u2013 ', isolated(call.evidence)],
    'Advice': call.advice.replaceAll('`', '"'),
    'Elsewhere': call.elsewhere && isolated(call.elsewhere),
    'View': html('code', {}, call.command),
  };
  return html('div', {class: 'call'},
      html('h3', {}, `${duration(call.took)}, an excess of ${duration(call.excess)}`,
          html('span', {class: 'hint'}, ` at ${call.at} on `, isolated(call.thread))),
      html('dl', {}, Object.entries(facts).filter(([, value]) => value)
          .flatMap(([term, value]) => [html('dt', {}, term), html('dd', {}, value)])));
}

function show() {
  const {row} = view;
  $('slowest').hidden = !row?.now;
  if ($('slowest').hidden) return;
  const absent = row.slowest ? 'No call is slower than a typical one.' :
    'This page has none for this name. "tracelet slowest FILE NAME" explains them.';
  $('slowest').replaceChildren();
  fill($('slowest'), {}, [
    html('h2', {}, 'Slowest calls of ', isolated(shown(row.name))),
    row.slowest?.length ? row.slowest.map(describe) : html('p', {class: 'hint'}, absent),
  ]);
}

view.on('row', show);
show();
