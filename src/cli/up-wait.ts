// What `yarnlet up` does about the applications that its command leaves behind.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApplicationId } from '../records/ids.ts';
import type { ApplicationReport } from '../records/reports.ts';
import type { WaitingLimit } from '../records/waiting.ts';
import type { ServedCluster } from '../servers/serve.ts';
import { say } from './terminal.ts';

const POLL_MS = 50;
/** Time for a node to come back, or for an ApplicationMaster to connect again. */
const PATIENCE_MS = 5000;
const MOST_NAMED = 5;
/** These lift by themselves. */
const PASSING_LIMITS: readonly WaitingLimit[] = ['heartbeat', 'locality-delay', 'stopping-containers'];

/** A command that ends in a bare `cat` holds the cluster for another program, whose applications are its own affair. */
export function holdsUntilInputCloses([program = '', ...args]: readonly string[]): boolean {
  if (args.length === 0) return basename(program) === 'cat';
  return /sh$/.test(program) && args[0] === '-c' && /(^|[;\n]|&&)\s*(exec\s+)?cat\s*$/.test(args[1] ?? '');
}

export function listIds(applications: readonly { id: ApplicationId }[]): string {
  const named = applications.slice(0, MOST_NAMED).map(({ id }) => id);
  const more = applications.length - named.length;
  return named.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

const obstacleOf = ({ waiting }: ApplicationReport): string | undefined =>
  waiting.find(({ limit }) => !PASSING_LIMITS.includes(limit))?.message;

/** Why each application that cannot finish, as things stand, cannot. */
function hopelessAmong({ results }: ServedCluster): Map<ApplicationId, string> {
  const all = results.underWay();
  const abandoned = all.filter((each) => !each.managed && !results.isMasterConnected(each));
  // Nothing runs that could make room.
  const isStalled = all.every((each) => each.managed && each.containers === 0 && obstacleOf(each));
  return new Map(
    isStalled
      ? all.map((each) => [each.id, `It could never start: ${obstacleOf(each)}.`])
      : abandoned.map(({ id }) => [id, 'Its unmanaged ApplicationMaster went away without finishing.']),
  );
}

/** Resolves when no application is unfinished, or when `stopped` aborts. It kills those that can never finish. */
export async function waitForApplications(served: ServedCluster, stopped: AbortSignal): Promise<void> {
  const { results, cluster } = served;
  results.awaitUnfinished();
  let unfinished = results.unfinished();
  if (unfinished.length > 0) say(`waiting for ${listIds(unfinished)}. Ctrl-C, or --no-wait, kills what is unfinished`);
  let hopelessSince = new Map<ApplicationId, number>();
  const explained = new Set<ApplicationId>();
  for (; (unfinished.length > 0 || !cluster.host.isActive) && !stopped.aborted; unfinished = results.unfinished()) {
    const now = cluster.host.live.now();
    const hopeless = hopelessAmong(served);
    hopelessSince = new Map([...hopeless.keys()].map((id) => [id, hopelessSince.get(id) ?? now]));
    for (const [id, reason] of hopeless) {
      if (now - (hopelessSince.get(id) ?? now) >= PATIENCE_MS) cluster.host.kill(id, reason);
    }
    for (const application of unfinished) {
      const obstacle = !explained.has(application.id) && explained.size < MOST_NAMED && obstacleOf(application);
      if (!obstacle) continue;
      explained.add(application.id);
      say(`${application.id} is held back: ${obstacle}`);
    }
    await sleep(POLL_MS);
  }
}
