// What every ApplicationMaster that is an actor needs: its AMRM client, and a way to exit.

import { type Address, type Effect, parentAddress, send, spawn } from '../runtime/effects.ts';
import type { MasterEndpoint } from './application.ts';
import type { Topology } from './ask.ts';
import type { AttemptId } from './ids.ts';
import type { ActorCommand, MasterPlace } from './launch.ts';
import type { AmrmClientMessage, AmrmNews } from './master-messages.ts';
import type { LauncherMessage, StartReply } from './node-manager-messages.ts';

export interface AmrmClientInput {
  readonly address: Address<AmrmClientMessage>;
  readonly attemptId: AttemptId;
  /** The ApplicationMaster. */
  readonly master: Address<AmrmNews | StartReply>;
  readonly intervalMs: number;
  readonly topology?: Topology;
  readonly endpoint?: MasterEndpoint;
  readonly responseIdModulus?: number;
}

export type ClientSettings = Pick<AmrmClientInput, 'intervalMs' | 'topology' | 'responseIdModulus'>;

export const amrmOf = ({ address }: Pick<MasterPlace, 'address'>): Address<AmrmClientMessage> => `${address}/amrm`;

export const spawnMaster = (place: MasterPlace, { actor, input }: ActorCommand): Effect =>
  spawn(place.address, actor, { ...input, ...place });

/** The client registers at once, and sends its news to `master`. */
export const spawnAmrmClient = (place: MasterPlace, settings: ClientSettings, master: string = place.address): Effect =>
  spawn<AmrmClientInput>(amrmOf(place), 'amrm-client', {
    ...settings,
    address: amrmOf(place),
    attemptId: place.attemptId,
    master,
  });

/** Ends a managed master's container, as a process's exit would. An unmanaged master has none. */
export function masterExit({ address, containerId }: MasterPlace, exitStatus: number, diagnostics = ''): Effect[] {
  if (containerId === undefined) return [];
  const exit: LauncherMessage = { type: 'PROCESS_EXITED', containerId, exitStatus, diagnostics };
  return [send<LauncherMessage>(parentAddress(address) ?? '', exit)];
}
