import { setTimeout as sleep } from 'node:timers/promises';
import {
  applicationIdFromWire,
  applicationIdToWire,
  attemptIdToWire,
  containerIdToWire,
} from '../../hadoop/wire/convert/ids.ts';
import { queueFromWire } from '../../hadoop/wire/convert/queues.ts';
import { applicationFromWire, containerFromWire, hasEnded, nodeFromWire } from '../../hadoop/wire/convert/reports.ts';
import { resourceFromWire, resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import type { Token } from '../../hadoop/wire/credentials.ts';
import { HadoopException, present } from '../../hadoop/wire/exceptions.ts';
import { clientProtocol } from '../../hadoop/wire/schema/client-protocol.ts';
import type { Submission } from '../../records/application.ts';
import { ANY_HOST } from '../../records/ask.ts';
import type { ApplicationId, AttemptId, ContainerId } from '../../records/ids.ts';
import type { RemoteApplication, RemoteContainer, RemoteNode, RemoteQueue } from '../../records/reports.ts';
import type { Resource } from '../../records/resource.ts';
import { Channel } from './channel.ts';
import { launchToWire } from './launch-context.ts';
import type { RemoteSettings } from './settings.ts';

const FIRST_POLL_MS = 10;
const LONGEST_POLL_MS = 500;
/** A ResourceManager that keeps no ended applications would otherwise be sent one that it rejects for ever. */
const MOST_SUBMISSIONS = 10;
const NOT_YET_ACCEPTED: readonly RemoteApplication['state'][] = ['NEW', 'NEW_SAVING', 'SUBMITTED'];

type Report = { application: RemoteApplication; masterToken?: Token };

const isOver = ({ application }: Report): boolean => hasEnded(application);

/** Hadoop has no way to push news, so we ask: soon after something has happened, and less often while nothing does. */
export const pollDelay = (quietPolls: number): number => Math.min(FIRST_POLL_MS * 1.3 ** quietPolls, LONGEST_POLL_MS);

export const isUnknownApplication = (failure: unknown): boolean =>
  failure instanceof HadoopException && failure.className.endsWith('.ApplicationNotFoundException');

function masterToWire(master: Submission['master'], credentials: Uint8Array | undefined) {
  if (!master.managed) return { unmanaged: true, launch: { credentials } };
  const [resource, label] = [resourceToWire(master.resource), master.label];
  const request = { location: ANY_HOST, count: 1, priority: { priority: 0 }, resource, label };
  return { launch: launchToWire(master.launch, credentials), masterRequests: [request] };
}

/** A client of a ResourceManager. What it refuses is a `HadoopException`; if none answers, an `UnreachableError`. */
export class YarnClient {
  readonly #channel: Channel<typeof clientProtocol>;
  /** Hadoop's scope `OWN` compares a whole principal with each application's user, and so finds none. */
  readonly #own: { scope: 'OWN' } | { users: string[] };

  /** @internal */
  constructor({ clientEndpoints: endpoints, token, security, retry }: RemoteSettings) {
    this.#own = security.kerberos ? { users: [security.user] } : { scope: 'OWN' };
    this.#channel = new Channel(clientProtocol, {
      name: 'ResourceManager',
      endpoints,
      retry,
      protection: security.protection,
      identity: (server) => token ?? security.kerberos?.('yarn.resourcemanager.principal', server) ?? security.user,
    });
  }

  /** An id for `submit`, and the size of the largest container. */
  async newApplication(): Promise<{ id: ApplicationId; maximum: Resource }> {
    const { id, maximum } = await this.#channel.call('getNewApplication', {});
    return { id: applicationIdFromWire(id), maximum: resourceFromWire(maximum) };
  }

  /**
   * Resolves when the application has been accepted or rejected. The id makes this safe to repeat. Resources must be
   * where the nodes can read them, with their timestamps. `credentials` are tokens in Hadoop's file format, for the
   * ResourceManager to renew.
   */
  async submit(submission: Omit<Submission, 'user' | 'groups'>, credentials?: Uint8Array): Promise<void> {
    const { id, name, queue, type, tags, label, maxAttempts, keepContainers, priority, master } = submission;
    const request = {
      submission: {
        ...{ name, queue, type, tags, label, maxAttempts, keepContainers },
        id: applicationIdToWire(id),
        priority: priority === undefined ? undefined : { priority },
        ...masterToWire(master, credentials),
      },
    };
    for (let submissions = 1; ; submissions++) {
      await this.#channel.call('submitApplication', request);
      try {
        await this.until(id, ({ application }) => !NOT_YET_ACCEPTED.includes(application.state));
        return;
      } catch (failure) {
        // Hadoop acknowledges a submission before it has stored it, so a failover may lose it.
        if (!isUnknownApplication(failure) || submissions === MOST_SUBMISSIONS) throw failure;
      }
    }
  }

  async application(id: ApplicationId): Promise<RemoteApplication> {
    return (await this.report(id)).application;
  }

  /** Those in one of these states, or all that the ResourceManager remembers. The scope `OWN` keeps to the caller's. */
  async applications(
    states: readonly RemoteApplication['state'][] = [],
    scope: 'ALL' | 'OWN' = 'ALL',
  ): Promise<RemoteApplication[]> {
    const { reports } = await this.#channel.call('getApplications', {
      states,
      ...(scope === 'OWN' ? this.#own : { scope }),
    });
    return reports.map(applicationFromWire).sort((a, b) => a.startedAt - b.startedAt);
  }

  /** Resolves when the application is FINISHED, FAILED or KILLED. */
  async ended(id: ApplicationId): Promise<RemoteApplication> {
    return (await this.until(id, isOver)).application;
  }

  /** Resolves when the application has ended. */
  async kill(id: ApplicationId, diagnostics?: string): Promise<void> {
    // Hadoop calls the kill of an unmanaged application done before it has stored it, so a failover may lose it.
    const request = { id: applicationIdToWire(id), diagnostics };
    await this.until(id, isOver, () => this.#channel.call('forceKillApplication', request));
  }

  /** Those that are running. */
  async containers(attempt: AttemptId): Promise<RemoteContainer[]> {
    return (await this.#channel.call('getContainers', { id: attemptIdToWire(attempt) })).reports.map(containerFromWire);
  }

  async nodes(): Promise<RemoteNode[]> {
    return (await this.#channel.call('getClusterNodes', {})).reports.map(nodeFromWire);
  }

  /** A queue and all beneath it, or undefined if there is none of that name. */
  async queue(name = 'root'): Promise<RemoteQueue | undefined> {
    const { queue } = await this.#channel.call('getQueueInfo', { name, withChildren: true, recursive: true });
    const nodes = queue?.path === 'root' && queue.partitions.length === 0 ? await this.nodes() : undefined;
    const usable = nodes?.filter(({ state, label }) => state === 'RUNNING' && !label);
    const memory = usable?.reduce((sum, { capacity }) => sum + capacity.memory, 0);
    return queue && queueFromWire(queue, memory);
  }

  /** @internal An unmanaged ApplicationMaster's token comes with the report, once its attempt may register. */
  async report(id: ApplicationId): Promise<Report> {
    const { report } = await this.#channel.call('getApplicationReport', { id: applicationIdToWire(id) });
    return { application: applicationFromWire(present(report, 'report')), masterToken: report?.masterToken };
  }

  /** @internal Has a container sent SIGTERM, at its node's next heartbeat. */
  async terminate(id: ContainerId): Promise<void> {
    await this.#channel.call('signalToContainer', { id: containerIdToWire(id), signal: 'GRACEFUL_SHUTDOWN' });
  }

  close(): void {
    this.#channel.close();
  }

  /** @internal Polls until a report is as wanted, and gives that one. */
  async until(id: ApplicationId, isReached: (report: Report) => boolean, beforeEachPoll?: () => Promise<unknown>) {
    for (let polls = 0; ; polls++) {
      await beforeEachPoll?.();
      const report = await this.report(id);
      if (isReached(report)) return report;
      await sleep(pollDelay(polls));
    }
  }
}
