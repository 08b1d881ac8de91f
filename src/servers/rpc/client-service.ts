// ApplicationClientProtocol. The caller's user name comes from its token alone.
import { largestContainer } from '../../actors/reports/queues.ts';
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
import { killApplication, moveApplication, setPriority, submitApplication } from '../application-control.ts';
import { findAttempt, findContainer } from '../lookups.ts';
import { clientQueries } from './client-queries.ts';
import type { Service } from './connection.ts';
import type { RpcContext } from './context.ts';

const SIGNALS = { OUTPUT_THREAD_DUMP: 'SIGQUIT', GRACEFUL_SHUTDOWN: 'SIGTERM', FORCEFUL_SHUTDOWN: 'SIGKILL' } as const;

export function clientService(context: RpcContext): Service<typeof clientProtocol, string> {
  const { cluster } = context;

  return {
    protocol: clientProtocol,
    gate: context.authority.clientGate(),
    handlers: {
      ...clientQueries(context),

      getNewApplication: () => ({
        id: applicationIdToWire(cluster.newApplicationId()),
        maximum: resourceToWire(largestContainer(cluster.system)),
      }),

      async submitApplication({ submission }, user) {
        await submitApplication(context, submissionFromWire(present(submission, 'submission context'), user));
        return {};
      },

      forceKillApplication: ({ id, diagnostics }, user) => ({
        done: killApplication(context, applicationIdFromWire(id), user, diagnostics),
      }),

      async moveApplicationAcrossQueues({ id, queue }, user) {
        await moveApplication(context, applicationIdFromWire(id), user, queue);
        return {};
      },

      async updateApplicationPriority({ id, priority }, user) {
        const wanted = present(priority?.priority, 'priority');
        return { priority: { priority: await setPriority(context, applicationIdFromWire(id), user, wanted) } };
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
