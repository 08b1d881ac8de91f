import { application } from '../../../../machines/application.ts';
import { type ContainerContext, container, linksOf } from '../../../../machines/container.ts';
import { members } from '../../../../records/bag.ts';
import { ExitStatus } from '../../../../records/container.ts';
import { containerId as nthOf } from '../../../../records/ids.ts';
import type { ResourceRequest } from '../../../../records/local-resource.ts';
import type { ContainerEvent } from '../../../../records/node-manager-messages.ts';
import { PRIVATE_FILE, PUBLIC_FILE } from './localization.ts';
import {
  APPLICATION,
  ATTEMPT,
  COMMAND,
  FIRST_CONTAINER,
  GRANT,
  has,
  NODE,
  RESIZED,
  type ScriptFor,
  SECOND_CONTAINER,
  type Situation,
  USER,
} from './script.ts';

const linked = ({ source, scope }: ResourceRequest) => ({ ...source, visibility: scope.visibility });
const resources = { 'job.jar': linked(PUBLIC_FILE), 'data.csv': linked(PRIVATE_FILE) };

const links = { 'job.jar': '/cache/1', 'data.csv': '/cache/2' };
const STOPPED = { exitStatus: ExitStatus.KILLED_BY_APPMASTER, diagnostics: 'Stopped by its ApplicationMaster.' };

type ContainerSituation = Situation<ContainerContext, ContainerEvent>;

/** The tracker says one thing of each resource that was requested. */
function trackerNews({ context, heard, said }: ContainerSituation): ContainerEvent[] {
  return context.requests.flatMap(({ key }, index): ContainerEvent[] => {
    const isAnswered = has(heard, 'RESOURCE_LOCALIZED', { key }) || has(heard, 'RESOURCE_FAILED', { key });
    if (isAnswered || !has(said, 'REQUEST')) return [];
    return [
      { type: 'RESOURCE_LOCALIZED', key, path: `/cache/${index + 1}` },
      { type: 'RESOURCE_FAILED', key, diagnostics: 'The server answered 404.' },
    ];
  });
}

/** The launcher reports a launch's start at most once, and its end once. */
function launcherNews({ context, snapshot, heard, said }: ContainerSituation): (ContainerEvent | false)[] {
  if (!(context.recovered || has(said, 'LAUNCH_CONTAINER')) || has(said, 'RELEASE')) return [];
  // What was heard does not say whether a second launch had started when the kill came.
  if (context.retries && snapshot.value === 'KILLING') return [{ type: 'CONTAINER_KILLED_ON_REQUEST' }];
  const isRunning = snapshot.value !== 'RELAUNCHING' && (context.recovered || has(heard, 'CONTAINER_LAUNCHED'));
  const failure = isRunning
    ? { exitStatus: 3, diagnostics: 'The process ended with exit code 3.' }
    : { exitStatus: ExitStatus.INVALID, diagnostics: 'The command could not be started.' };
  return [
    has(said, 'CLEANUP_CONTAINER') && { type: 'CONTAINER_KILLED_ON_REQUEST' },
    { type: isRunning ? 'CONTAINER_EXITED_WITH_SUCCESS' : 'CONTAINER_LAUNCHED' },
    { type: 'CONTAINER_EXITED_WITH_FAILURE', ...failure },
  ];
}

export const containerScript: ScriptFor<'container'> = {
  logic: container,
  description:
    'A container with up to two files, new or found running after a restart. Its downloads and its process may fail, and a kill may come at any time. One may run again, and be resized.',
  inputs: [
    { container: GRANT, user: USER, spec: { command: COMMAND, resources } },
    { container: GRANT, user: USER, spec: { command: COMMAND } },
    {
      container: GRANT,
      user: USER,
      spec: {
        command: COMMAND,
        resources: { 'job.jar': resources['job.jar'] },
        retry: { maxRetries: 1, intervalMs: 0 },
      },
    },
    { container: GRANT, user: USER, spec: { command: COMMAND, resources }, recovered: { links } },
    { container: GRANT, user: USER, spec: { command: COMMAND }, recovered: { links: {}, ending: STOPPED } },
  ],
  observed: (context) => ({ links: linksOf(context), exitStatus: context.exitStatus }),
  remembers: true,
  events: (situation) => [
    { type: 'INIT_CONTAINER' },
    has(situation.said, 'RELEASE') && { type: 'CONTAINER_RESOURCES_CLEANEDUP' },
    ...trackerNews(situation),
    ...launcherNews(situation),
    { type: 'KILL_CONTAINER', ...STOPPED },
    situation.context.spec.retry !== undefined && { type: 'UPDATE_CONTAINER_TOKEN', update: RESIZED },
  ],
};

export const applicationScript: ScriptFor<'application'> = {
  logic: application,
  description: 'An application runs up to two containers on a node, and may end at any time.',
  inputs: [
    { nodeId: NODE, applicationId: APPLICATION },
    { nodeId: NODE, applicationId: APPLICATION, recovered: [nthOf(ATTEMPT, 3)] },
  ],
  observed: ({ containers }) => ({ containers: members(containers).toSorted() }),
  remembers: true,
  events: ({ context, heard }) => [
    { type: 'INIT_APPLICATION' },
    !has(heard, 'APPLICATION_INITED') && { type: 'APPLICATION_INITED' },
    ...members(context.containers).map(
      (containerId) => ({ type: 'APPLICATION_CONTAINER_FINISHED', containerId }) as const,
    ),
    { type: 'FINISH_APPLICATION' },
    { type: 'APPLICATION_RESOURCES_CLEANEDUP' },
    ...[FIRST_CONTAINER, SECOND_CONTAINER].map(
      (containerId) =>
        !has(heard, 'INIT_CONTAINER', { containerId }) && ({ type: 'INIT_CONTAINER', containerId } as const),
    ),
  ],
};
