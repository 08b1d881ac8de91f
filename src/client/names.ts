// Finds the applications that a user names on the command line.

import { type ApplicationId, applicationId } from '../records/ids.ts';
import type { ApplicationSummary } from '../records/summaries.ts';
import { InputError } from '../runtime/errors.ts';
import { parseWholeNumber } from '../runtime/whole-number.ts';
import type { ClusterClient } from './cluster-client.ts';

type Named = Pick<ApplicationSummary, 'id' | 'name' | 'user'>;

const isId = (name: string): boolean => name.startsWith('application_');
const timestampOf = (id: ApplicationId): number => Number(id.split('_')[1]);
const numberOf = (id: ApplicationId): number => Number(id.split('_')[2]);

/** Each ResourceManager counts from 1 again, and remembers applications of the ones before it. */
function numbered<Listed extends Named>(applications: readonly Listed[], name: string): Listed {
  const number = parseWholeNumber(name, 0);
  if (number === undefined) {
    throw new InputError(`${name} is neither an application's id nor its number. \`yarnlet status\` lists them.`);
  }
  const fitting = applications.filter(({ id }) => numberOf(id) === number);
  const [found] = fitting;
  if (!found) throw new InputError(`The cluster has no application number ${name}.`);
  const meanings = fitting.map(({ id, name, user }) => `${id} (${name}, of ${user})`);
  const past = applications.find(({ id }) => timestampOf(id) > timestampOf(found.id) && numberOf(id) > number);
  if (fitting.length === 1 && past) meanings.push(`${applicationId(timestampOf(past.id), number)} (no longer listed)`);
  if (meanings.length === 1) return found;
  throw new InputError(`${name} fits more than one application, so give the whole id: ${meanings.join(' or ')}.`);
}

export function chooseApplication<Listed extends Named>(applications: readonly Listed[], name: string): Listed {
  const found = isId(name) ? applications.find(({ id }) => id === name) : numbered(applications, name);
  if (!found) throw new InputError(`The cluster knows no ${name}.`);
  return found;
}

/** Applications by their ids, or by the numbers at the ends of those. */
async function applicationsNamed(client: ClusterClient, names: readonly string[]): Promise<ApplicationSummary[]> {
  const listed = names.every(isId) ? [] : await client.applications();
  const found: ApplicationSummary[] = [];
  for (const name of names) found.push(isId(name) ? await client.application(name) : numbered(listed, name));
  return found;
}

/** A number is too easily mistaken to be enough to kill another user's application. */
export async function applicationsToKill(
  client: ClusterClient,
  names: readonly string[],
): Promise<ApplicationSummary[]> {
  const found = await applicationsNamed(client, names);
  const byNumber = found.filter(({ id }) => !names.includes(id));
  const own = byNumber.length > 0 ? await client.applications('OWN') : undefined;
  const foreign = own && byNumber.find(({ id }) => !own.some((each) => each.id === id));
  if (foreign) throw new InputError(`${foreign.id} belongs to ${foreign.user}. To kill it, give its whole id.`);
  return found;
}

/** With no name, the caller's latest, or else anyone's. */
export async function applicationNamed(client: ClusterClient, name?: string): Promise<ApplicationSummary> {
  const [found] =
    name === undefined
      ? [(await client.applications('OWN')).at(-1) ?? (await client.applications()).at(-1)]
      : await applicationsNamed(client, [name]);
  if (!found) throw new InputError('The cluster has no applications.');
  return found;
}
