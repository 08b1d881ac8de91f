// ApplicationClientProtocol. The caller's user name comes from its token alone.
import { execFile } from 'node:child_process';
import { schedulerOf } from '../../actors/reports/nodes.ts';
import {
  applicationIdFromWire,
  applicationIdToWire,
  attemptIdFromWire,
  containerIdFromWire,
} from '../../hadoop/wire/convert/ids.ts';
import { submissionFromWire } from '../../hadoop/wire/convert/launch.ts';
import { resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import { exception, present } from '../../hadoop/wire/exceptions.ts';
import { clientProtocol } from '../../hadoop/wire/schema/client-protocol.ts';
import { rm } from '../../records/addresses.ts';
import { maximumAllocationOf } from '../../scheduler/validation.ts';
import { clientQueries, findApplication, findAttempt, findContainer } from './client-queries.ts';
import type { Service } from './connection.ts';
import type { RpcContext } from './context.ts';

const SIGNALS = { OUTPUT_THREAD_DUMP: 'SIGQUIT', GRACEFUL_SHUTDOWN: 'SIGTERM', FORCEFUL_SHUTDOWN: 'SIGKILL' } as const;

/** As Hadoop finds them, for queue mappings and ACLs. A user whom this machine does not know has none. */
const lookUpGroups = (user: string): Promise<string[]> =>
  new Promise((resolve) => execFile('id', ['-Gn', '--', user], (_, names) => resolve(names.match(/\S+/g) ?? [])));

export function clientService(context: RpcContext): Service<typeof clientProtocol, string> {
  const { cluster } = context;
  const groupsByUser = new Map<string, Promise<string[]>>();

  return {
    protocol: clientProtocol,
    gate: context.authority.clientGate(),
    handlers: {
      ...clientQueries(context),

      getNewApplication() {
        const scheduler = schedulerOf(cluster.system);
        const maximum = resourceToWire(maximumAllocationOf(scheduler, scheduler.root));
        return { id: applicationIdToWire(cluster.newApplicationId()), maximum };
      },

      async submitApplication(request, user) {
        const submission = submissionFromWire(present(request.submission, 'submission context'), user);
        if (!groupsByUser.has(user)) groupsByUser.set(user, lookUpGroups(user));
        await cluster.submit({ ...submission, groups: await groupsByUser.get(user) });
        return {};
      },

      forceKillApplication({ id, diagnostics }, user) {
        const application = findApplication(context, applicationIdFromWire(id));
        const isOver = application.finishedAt !== undefined || application.state === 'FINISHED';
        if (!isOver) cluster.kill(application.id, `Killed by ${user}. ${diagnostics ?? ''}`.trim());
        // The client asks again until it is done.
        return { done: isOver };
      },

      failApplicationAttempt({ id }, user) {
        const attempt = findAttempt(context, attemptIdFromWire(id));
        cluster.system.send(rm.attempt(attempt.id), { type: 'FAIL', diagnostics: `Failed by ${user}.` });
        return {};
      },

      signalToContainer({ id, signal }) {
        const { container } = findContainer(context, containerIdFromWire(id));
        if (cluster.ports.signal(container.id, SIGNALS[signal])) return {};
        throw exception('ContainerNotFoundException', `${container.id} has no running process.`);
      },
    },
  };
}
