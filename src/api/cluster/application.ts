// What a job and a custom ApplicationMaster have in common: the submission, the wait and the kill.
import { userInfo } from 'node:os';
import { ReplaySubject } from 'rxjs';
import type { ClientSettings } from '../../actors/master/master-place.ts';
import type { LiveCluster } from '../../hosts/live/live-cluster.ts';
import type { Outcome, Submission } from '../../records/application.ts';
import type { ApplicationId } from '../../records/ids.ts';
import type { ActorCommand } from '../../records/launch.ts';
import { demandRoom, demandWholeNumber, type Placement, requestOf } from './placement.ts';

const ALLOCATE_INTERVAL_MS = 1000;

export interface ApplicationOptions
  extends Partial<Pick<Submission, 'name' | 'user' | 'groups' | 'queue' | 'priority' | 'tags'>> {
  /**
   * Gives the ApplicationMaster a container of its own, of this size, as Spark's has. It then counts towards the AM
   * limit, dies with its node, and is started again. Without this it takes no room, and is never retried.
   */
  readonly managed?: boolean | Pick<Placement, 'memory' | 'vcores' | 'label'>;
  /** For a managed ApplicationMaster. Default 2. */
  readonly maxAttempts?: number;
}

export interface ApplicationResult extends Outcome {
  readonly id: ApplicationId;
  /** How many attempts it took. */
  readonly attempts: number;
}

/** An application under way. Await it for its result, which comes when its processes and scratch files are gone. */
export interface Running<Result> extends Promise<Result> {
  readonly id: ApplicationId;
  /** Ends it with the status KILLED. */
  kill(): void;
}

export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container image may run as an id that has no name.
    return process.env.USER ?? `uid${process.getuid?.()}`;
  }
}

export const clientSettings = ({ nodes }: LiveCluster): ClientSettings => ({
  intervalMs: ALLOCATE_INTERVAL_MS,
  topology: Object.fromEntries(nodes.map(({ host, rack }) => [host, rack])),
});

function submissionOf(
  cluster: LiveCluster,
  id: ApplicationId,
  options: ApplicationOptions,
  command: ActorCommand,
): Submission {
  const {
    name = 'yarnlet',
    user = currentUser(),
    queue = 'default',
    groups,
    priority,
    tags,
    managed,
    maxAttempts,
  } = options;
  if (maxAttempts !== undefined) demandWholeNumber('maxAttempts', maxAttempts, 1);
  const common = { id, name, user, groups, queue, priority, tags, maxAttempts, type: 'yarnlet' };
  if (!managed) return { ...common, master: { managed: false, command } };
  const request = requestOf(managed === true ? {} : managed);
  demandRoom(request, cluster.nodes, cluster.config.scheduler.calculator);
  return {
    ...common,
    master: { managed: true, resource: request.resource, label: request.label, launch: { command } },
  };
}

/** Submits an application whose master is an actor, once `prepare` has said which. A kill may come at any time. */
export function runApplication(
  cluster: LiveCluster,
  id: ApplicationId,
  options: ApplicationOptions & Pick<Submission, 'keepContainers'>,
  prepare: () => Promise<ActorCommand>,
): Running<ApplicationResult> {
  const kills = new ReplaySubject<void>(1);
  const run = async (): Promise<ApplicationResult> => {
    const submission = {
      ...submissionOf(cluster, id, options, await prepare()),
      keepContainers: options.keepContainers,
    };
    const submitted = cluster
      .submit(submission)
      .then(() => kills.subscribe(() => cluster.kill(id, 'Killed by its user.')));
    const [{ finalStatus, diagnostics, attempts }] = await Promise.all([cluster.ended(id), submitted]);
    await cluster.cleanedUp(id);
    return { id, finalStatus, diagnostics, attempts: attempts.length };
  };
  return Object.assign(run(), { id, kill: () => kills.next() });
}
