import { SHUFFLE_SERVICES } from '../../hadoop/wire/convert/launch.ts';
import { readToken } from '../../hadoop/wire/credentials.ts';
import { WritableReader } from '../../hadoop/wire/writable.ts';
import type { LiveCluster } from '../../hosts/live/live-cluster.ts';
import { nm } from '../../records/addresses.ts';
import type { ApplicationId, NodeId } from '../../records/ids.ts';
import type { Listen } from '../loopback.ts';
import { type ShuffleJob, serveShuffle } from '../shuffle.ts';

/** How a job uses the shuffle, from what its launch contexts carry for the service. */
export function shuffleJobIn([data]: readonly { key?: string; value?: Uint8Array }[]): ShuffleJob | undefined {
  if (!data?.value) return undefined;
  // A copy, so that keeping it does not keep the whole request.
  const secret = Uint8Array.from(readToken(new WritableReader(data.value)).password);
  return { secret, usesTezHandler: data.key === 'tez_shuffle' };
}

export type NodeShuffle = Awaited<ReturnType<typeof nodeShuffle>>;

/** One node's auxiliary services, which share a port. */
export async function nodeShuffle({ system, ports }: LiveCluster, node: NodeId, listen: Listen) {
  const jobs = new Map<ApplicationId, ShuffleJob>();
  const isOnNode = (id: ApplicationId): boolean => system.snapshot(nm.application(node, id)) !== undefined;
  const server = await serveShuffle(
    {
      jobOf: (id) => (isOnNode(id) ? jobs.get(id) : undefined),
      directoryOf: (id) => ports.applicationDir(node, id),
    },
    listen,
  );
  const port = Buffer.alloc(4);
  port.writeInt32BE(server.port);
  return {
    /** What each service tells an ApplicationMaster: its port, in 4 bytes. */
    services: SHUFFLE_SERVICES.map((key) => ({ key, value: port })),
    /** The same, as each container is told it. */
    environment: Object.fromEntries(SHUFFLE_SERVICES.map((key) => [`NM_AUX_SERVICE_${key}`, port.toString('base64')])),
    /** Call it once the application is on the node. */
    admit(application: ApplicationId, job: ShuffleJob): void {
      for (const known of jobs.keys()) if (!isOnNode(known)) jobs.delete(known);
      jobs.set(application, job);
    },
    close: server.close,
  };
}
