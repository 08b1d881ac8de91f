import { type HostedMasterMessage, hostedMasterInbox } from '../../actors/master/hosted-master.ts';
import { amrmOf } from '../../actors/master/master-place.ts';
import type { LiveCluster } from '../../hosts/live/live-cluster.ts';
import type { Outcome } from '../../records/application.ts';
import { messageOf } from '../../records/errors.ts';
import { applicationOfAttempt } from '../../records/ids.ts';
import type { MasterPlace } from '../../records/launch.ts';
import {
  type ApplicationOptions,
  type ApplicationResult,
  clientSettings,
  currentUser,
  type Running,
  runApplication,
} from './application.ts';
import { type Master, MasterSession } from './master.ts';

export interface MasterOptions extends ApplicationOptions {
  /** Whether running containers pass from a failed attempt to the next, as `master.inherited`. */
  readonly keepContainers?: boolean;
}

/**
 * An ApplicationMaster. It is called once for each attempt. When it returns, the application has SUCCEEDED, unless it
 * returns another outcome. If it throws, its attempt has failed.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: a function that returns nothing is the usual case
export type MasterFunction = (master: Master) => Promise<Partial<Outcome> | void>;

export function runMaster(
  cluster: LiveCluster,
  main: MasterFunction,
  options: MasterOptions,
  keepLocalFiles: boolean,
): Running<ApplicationResult> {
  const { system } = cluster;
  const id = cluster.newApplicationId();
  const sessions = new Map<string, MasterSession>();

  async function runAttempt(place: MasterPlace): Promise<void> {
    const { address, attemptId } = place;
    const user = options.user ?? currentUser();
    const link = { system, attemptId, user, keepLocalFiles, client: amrmOf(place), inbox: hostedMasterInbox(place) };
    const session = new MasterSession(link);
    const exit = (exitStatus: number, diagnostics: string): void =>
      system.send<HostedMasterMessage>(address, { type: 'EXIT', exitStatus, diagnostics }, link.inbox);
    sessions.set(address, session);
    session.news$.subscribe(({ type }) => type === 'MASTER_UNREGISTERED' && exit(0, ''));
    try {
      const { finalStatus = 'SUCCEEDED', diagnostics = '' } = (await main(await session.registered)) ?? {};
      session.tell({ type: 'UNREGISTER', outcome: { finalStatus, diagnostics } });
    } catch (failure) {
      const diagnostics = messageOf(failure);
      if (place.containerId) exit(1, diagnostics);
      else session.tell({ type: 'UNREGISTER', outcome: { finalStatus: 'FAILED', diagnostics } });
    }
  }

  const watching = system.events$.subscribe((event) => {
    if (event.type === 'stopped') {
      sessions.get(event.address)?.close();
      sessions.delete(event.address);
    } else if (event.type === 'spawned' && event.kind === 'hosted-master') {
      const place = event.snapshot.context as MasterPlace;
      if (applicationOfAttempt(place.attemptId) === id) void runAttempt(place);
    }
  });

  const input = { client: clientSettings(cluster) };
  const application = runApplication(cluster, id, options, async () => ({
    kind: 'actor',
    actor: 'hosted-master',
    input,
  }));
  const result = application.finally(() => {
    watching.unsubscribe();
    for (const session of sessions.values()) session.close();
  });
  return Object.assign(result, { id, kill: application.kill });
}
