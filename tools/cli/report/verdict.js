/** What a comparison found, above all else: what got slower, by how much, and what that costs. */

const mostListed = 8;

function describe(row) {
  const {change} = row;
  const name = html('button', {class: 'link'}, isolated(shown(row.name)));
  name.addEventListener('click', () => {
    view.set('row', row);
    $('detail').scrollIntoView({block: 'nearest'});
  });
  const whole = data.wholes[row.place] / data.files.count;
  return html('li', {}, name, tags(row), ' is ',
      html('b', {class: change.verdict}, `${tenths(Math.abs(change.change_percent))}% ${change.verdict}`),
      html('span', {class: 'hint'}, intervalText(change)),
      `, due to ${change.reason}: a call takes ${duration(change.new_typical)}, `,
      `and took ${duration(change.base_typical)}. `,
      `That ${change.cost > 0 ? 'costs' : 'saves'} ${duration(Math.abs(change.cost))} a run, `,
      `${percent(Math.abs(change.cost), whole)} of ${places[row.place].whole}.`);
}

function showVerdict() {
  // By their own time, so that the cause stands above the spans around it.
  const withVerdict = (verdict) => data.rows.filter((row) => row.change?.verdict === verdict)
      .sort((a, b) => Math.abs(b.change.self_change) - Math.abs(a.change.self_change));
  const [slower, faster] = ['slower', 'faster'].map(withVerdict);
  const {verdicts} = data;
  const list = (rows, all) => all > 0 && html('ul', {}, rows.slice(0, mostListed).map(describe),
      all > mostListed && html('li', {class: 'hint'}, `and ${count(all - mostListed)} more`));
  const others = Object.entries({
    'within noise': verdicts.same, 'that cannot be judged': verdicts.unknown,
    'added': verdicts.added, 'removed': verdicts.removed,
  }).filter(([, number]) => number).map(([what, number]) => `${count(number)} ${what}`);
  const section = html('section', {'id': 'verdict', 'aria-label': 'Verdict'});
  $('options').before(section);
  fill(section, {}, [
    html('h2', {}, verdicts.slower ? `${several(verdicts.slower, 'name')} got slower` :
      'No name is shown to be slower'),
    list(slower, verdicts.slower),
    list(faster, verdicts.faster),
    others.length > 0 && html('p', {class: 'hint'}, `Other names: ${others.join(', ')}.`),
    data.doubts.map((line) => html('p', {class: 'hint'}, line)),
  ]);
}

if (compared) showVerdict();
