// Finds the applications that a user names on the command line.
import { InputError } from '../../records/errors.ts';
import { parseWholeNumber } from '../../records/whole-number.ts';
import type { ApplicationSummary, ClusterClient } from './cluster-client.ts';

const numberOf = ({ id }: ApplicationSummary): number => Number(id.split('_').at(-1));

/** Applications by their ids, or by the numbers at the ends of those. */
export async function applicationsNamed(
  client: ClusterClient,
  names: readonly string[],
): Promise<ApplicationSummary[]> {
  let byNumber: Map<number, ApplicationSummary> | undefined;
  const found: ApplicationSummary[] = [];
  for (const name of names) {
    if (name.startsWith('application_')) {
      found.push(await client.application(name));
      continue;
    }
    const number = parseWholeNumber(name, 0);
    if (number === undefined) {
      throw new InputError(`${name} is neither an application's id nor its number. \`yarnlet status\` lists them.`);
    }
    byNumber ??= new Map((await client.applications()).map((each) => [numberOf(each), each]));
    const application = byNumber.get(number);
    if (!application) throw new InputError(`The cluster has no application number ${name}.`);
    found.push(application);
  }
  return found;
}

/** With no name, the latest. */
export async function applicationNamed(client: ClusterClient, name?: string): Promise<ApplicationSummary> {
  const found = (await (name === undefined ? client.applications() : applicationsNamed(client, [name]))).at(-1);
  if (!found) throw new InputError('The cluster has no applications.');
  return found;
}
