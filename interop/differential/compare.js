// Finds the first step after which the two ResourceManagers differ, other than in the ways that docs/differences.md lists.
import { isDeepStrictEqual } from 'node:util';
import { causeOf } from './differences.js';
import { causeUnderFair } from './fair/differences.js';

const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function differences(ours, theirs, path = []) {
  if (isDeepStrictEqual(ours, theirs)) return [];
  if (!isRecord(ours) || !isRecord(theirs)) return [{ path: path.join(' '), ours, theirs }];
  return Object.keys({ ...ours, ...theirs }).flatMap((key) => differences(ours[key], theirs[key], [...path, key]));
}

/** What does not depend on which node was chosen. */
const withoutNodes = ({ reply, nodes, ...totals }) => ({
  ...totals,
  reply: reply.granted ? { ...reply, granted: reply.granted.map((grant) => grant.replace(/ \S+/, '')) } : reply,
  containers: Object.values(nodes)
    .flatMap(({ containers }) => containers)
    .sort(),
  reserved: Object.values(nodes)
    .flatMap(({ reserved }) => reserved || [])
    .sort(),
});

const idOf = (entry) => entry.split(' ')[0];

/**
 * `allowed` counts the deliberate differences that left the two in step. If they diverged, `difference` says where, and has
 * a `cause` if that was deliberate too; nothing after it is compared. `ignoring` is the path of a value to leave out.
 */
export function compare({ steps, seen, config, eager }, hadoop, ignoring) {
  const allowed = {};
  const allow = (name, count) => count > 0 && Object.assign(allowed, { [name]: (allowed[name] ?? 0) + Number(count) });
  const [granted, released] = [new Set(), new Set()];
  for (const [index, step] of steps.entries()) {
    const { notes, crash, ...theirs } = hadoop[index];
    if (crash) return { allowed, difference: { index, step, found: [{ path: 'crash', theirs: crash }] } };
    const { held, ...ours } = seen[index];
    for (const [name, count] of Object.entries(notes.adjusted)) allow(name, count);
    if (theirs.reply.granted) {
      for (const grant of theirs.reply.granted) granted.add(idOf(grant));
      const completed = theirs.reply.completed.filter((entry) => granted.has(idOf(entry)));
      allow('no completion for a container never seen', theirs.reply.completed.length - completed.length);
      // We answer a release with its completion, and Hadoop's comes with a later call.
      for (const id of step.releases) released.add(`${id} -100`);
      const unreleased = (entries) => entries?.filter((entry) => !released.has(entry));
      allow('a release is confirmed in the same call', step.releases.length);
      ours.reply = { ...ours.reply, completed: unreleased(ours.reply.completed) };
      theirs.reply = { ...theirs.reply, completed: unreleased(completed) };
    }
    // Hadoop starts an application even with no node, if it replays an ended attempt as it recovers.
    for (const [id, app] of Object.entries(Object.keys(ours.nodes).length === 0 ? theirs.apps : {})) {
      if (!app.active || ours.apps[id]?.active !== false) continue;
      allow('no application starts before a node is back', 1);
      app.active = false;
    }
    const [left, right] = eager ? [ours, theirs].map(withoutNodes) : [ours, theirs];
    const found = differences(left, right).filter(({ path }) => path !== ignoring);
    if (found.length === 0) continue;
    const cause = (config.fair ? causeUnderFair : causeOf)({
      step,
      found,
      config,
      eager,
      ours: seen[index],
      theirs,
      before: seen[index - 1],
      steps: steps.slice(0, index + 1),
      notes: hadoop.slice(0, index + 1).map((each) => each.notes),
    });
    return { allowed, difference: { index, step, found, notes, cause } };
  }
  return { allowed };
}
