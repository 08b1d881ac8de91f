import type { Subscription } from 'rxjs';
import { type HostedMasterMessage, hostedMasterInbox } from '../../actors/master/hosted-master.ts';
import { amrmOf } from '../../actors/master/master-place.ts';
import type { Outcome } from '../../records/application.ts';
import { messageOf } from '../../records/errors.ts';
import { applicationOfAttempt } from '../../records/ids.ts';
import type { MasterPlace } from '../../records/launch.ts';
import {
  type ApplicationOptions,
  type ApplicationResult,
  type Backend,
  type Place,
  type Prepare,
  type Running,
  running,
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

async function runAttempt(
  session: MasterSession,
  main: MasterFunction,
  exit?: (exitStatus: number, diagnostics: string) => void,
): Promise<void> {
  session.news$.subscribe(({ type }) => type === 'MASTER_UNREGISTERED' && exit?.(0, ''));
  try {
    const { finalStatus = 'SUCCEEDED', diagnostics = '' } = (await main(await session.registered)) ?? {};
    session.tell({ type: 'UNREGISTER', outcome: { finalStatus, diagnostics } });
  } catch (failure) {
    const diagnostics = messageOf(failure);
    if (exit) exit(1, diagnostics);
    else session.tell({ type: 'UNREGISTER', outcome: { finalStatus: 'FAILED', diagnostics } });
  }
}

export function runMaster(backend: Backend, main: MasterFunction, options: MasterOptions): Running<ApplicationResult> {
  const { system } = backend;
  const sessions = new Map<string, MasterSession>();

  function startAttempt(place: MasterPlace, { user, launchSpec }: Place): void {
    const { address, attemptId, containerId } = place;
    const inbox = hostedMasterInbox(place);
    const session = new MasterSession({ system, attemptId, user, launchSpec, inbox, client: amrmOf(place) });
    const exit = (exitStatus: number, diagnostics: string): void =>
      system.send<HostedMasterMessage>(address, { type: 'EXIT', exitStatus, diagnostics }, inbox);
    sessions.set(address, session);
    void runAttempt(session, main, containerId === undefined ? undefined : exit);
  }

  return running(async (submitted) => {
    let watching: Subscription | undefined;
    const prepare: Prepare = async (cluster) => {
      watching = system.events$.subscribe((event) => {
        if (event.type === 'stopped') {
          sessions.get(event.address)?.close();
          sessions.delete(event.address);
        } else if (event.type === 'spawned' && event.kind === 'hosted-master') {
          const place = event.snapshot.context as MasterPlace;
          if (applicationOfAttempt(place.attemptId) === submitted.id) startAttempt(place, cluster);
        }
      });
      return { kind: 'actor', actor: 'hosted-master', input: { client: cluster.client } };
    };
    return backend.run(options, prepare, submitted).finally(() => {
      watching?.unsubscribe();
      for (const session of sessions.values()) session.close();
    });
  });
}
