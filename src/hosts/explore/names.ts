// What a story calls actors and ids.
import { applicationOfAttempt, attemptNumber, attemptOfContainer, epochOf } from '../../records/ids.ts';

const numberOf = (id: string): number => Number(id.slice(id.lastIndexOf('_') + 1));

/** Most stories have one application and one attempt, so only later ones are named. */
const ofApplication = (attempt: string): string => {
  const application = numberOf(applicationOfAttempt(attempt));
  return application > 1 ? ` of application ${application}` : '';
};

function containerName(id: string): string {
  const attempt = attemptOfContainer(id);
  const ofAttempt = attemptNumber(attempt) > 1 ? ` of attempt ${attemptNumber(attempt)}` : '';
  const ofEpoch = epochOf(id) > 0 ? ` of epoch ${epochOf(id)}` : '';
  return `container ${numberOf(id)}${ofEpoch}${ofAttempt}${ofApplication(attempt)}`;
}

/** The text with addresses as names, and YARN's long ids as "container 2", "attempt 1" and "application 1". */
export const withShortIds = (text: string): string =>
  text
    .replace(/\b(?:[rn]m|rm-launcher)\/[\w/-]+(\.\d+)?/g, nameOf)
    .replace(/container(_e\d+)?(_\d+){4}/g, containerName)
    .replace(/appattempt(_\d+){3}/g, (id) => `attempt ${attemptNumber(id)}${ofApplication(id)}`)
    .replace(/application(_\d+){2}/g, (id) => `application ${numberOf(id)}`);

const NAMES: readonly (readonly [RegExp, string])[] = [
  [/^rm\/scheduler$/, 'the scheduler'],
  [/^rm\/scheduler\/(container_\w+)$/, '$1 at the RM'],
  [/^rm\/am-service$/, 'the AM service'],
  [/^rm\/am-service\/(\w+)$/, "$1's session"],
  [/^rm\/nodes$/, 'the node registry'],
  [/^rm\/nodes\/([^/]+)$/, "$1's RMNode"],
  [/^rm-store$/, 'the state store'],
  [/^rm-launcher$/, 'the unmanaged launcher'],
  [/^rm-launcher\/appattempt_\d+_0*1_\d+\/amrm$/, "the AM's client"],
  [/^rm-launcher\/appattempt_\d+_0*1_\d+$/, 'the AM'],
  [/^rm-launcher\/(\w+)(\/amrm)?$/, 'the AM of $1'],
  [/^rm\/apps$/, 'the ResourceManager'],
  [/^rm\/apps\/application_\d+_0*1\/[^/]+\/master\/amrm$/, "the AM's client"],
  [/^rm\/apps\/application_\d+_0*1\/[^/]+\/master$/, 'the AM'],
  [/^rm\/apps\/(\w+)\/[^/]+\/master(\/amrm)?$/, "$1's AM"],
  [/^rm\/apps\/(?:\w+\/)?(\w+)$/, '$1'],
  [/^nm\/[^/]+\/launcher\/container_\d+_0*1_0*1_\d+\/amrm$/, "the AM's client"],
  [/^nm\/[^/]+\/launcher\/container_\d+_0*1_0*1_\d+$/, 'the AM'],
  [/^nm\/[^/]+\/launcher\/(container_\w+)(\/amrm)?$/, 'the AM in $1'],
  [/^nm\/([^/]+)\/tracker\/\w+\.(\d+)$/, 'cache entry $2'],
  [/^nm\/([^/]+)\/tracker$/, "$1's cache"],
  [/^nm\/([^/]+)\/(localizer|launcher)$/, "$1's $2"],
  [/^nm\/[^/]+\/(container_\w+)$/, '$1'],
  [/^nm\/([^/]+)\/(application_\w+)$/, '$2 on $1'],
  [/^nm\/([^/]+)(\/status-updater)?$/, '$1'],
  [/^host\/timer\/.*/, 'its timer'],
  [/^host\/(\w+)\/.*/, 'the $1 port'],
];

/** An address that isn't one of YARN's is its own name. */
export function nameOf(address: string): string {
  const [pattern, name] = NAMES.find(([each]) => each.test(address)) ?? [];
  return pattern && name ? address.replace(pattern, name) : address;
}
