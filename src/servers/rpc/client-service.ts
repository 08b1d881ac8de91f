// ApplicationClientProtocol. The caller's user name comes from its token, or from its claim if it is the cluster's own user.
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
import { applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import { demandControl } from '../application-access.ts';
import { killApplication, moveApplication, setPriority, submitApplication } from '../application-control.ts';
import { findApplication, findAttempt, findContainer, whenRecovered } from '../lookups.ts';
import { clientQueries } from './client-queries.ts';
import type { Service } from './connection.ts';
import { SIGNALS } from './container-service.ts';
import type { RpcContext } from './context.ts';
import { delegationTokens } from './delegation-tokens.ts';
import { timeToWire } from './reports.ts';

export function clientService(context: RpcContext): Service<typeof clientProtocol, string> {
  const { cluster } = context;

  return {
    protocol: clientProtocol,
    secretManager: context.authority.clientSecretManager(),
    admit: (claim) => context.users.admit(claim),
    beforeCall: () => whenRecovered(context),
    handlers: {
      ...clientQueries(context),
      ...delegationTokens(context),

      getNewApplication: () => ({
        id: applicationIdToWire(cluster.newApplicationId()),
        maximum: resourceToWire(schedulerOf(cluster.system).largestContainer()),
      }),

      async submitApplication({ submission }, user) {
        const given = present(submission, 'submission context');
        await submitApplication(context, submissionFromWire(given, user, context.terms));
        return {};
      },

      forceKillApplication: async ({ id, diagnostics }, user) => ({
        done: await killApplication(context, applicationIdFromWire(id), user, diagnostics),
      }),

      async moveApplicationAcrossQueues({ id, queue }, user) {
        await moveApplication(context, applicationIdFromWire(id), user, queue);
        return {};
      },

      async updateApplicationPriority({ id, priority }, user) {
        const wanted = present(priority?.priority, 'priority');
        return { priority: { priority: await setPriority(context, applicationIdFromWire(id), user, wanted) } };
      },

      async updateApplicationTimeouts({ id, expiries }, user) {
        const applicationId = applicationIdFromWire(id);
        await demandControl(context, findApplication(context, applicationId), user);
        const time = present(expiries[0]?.time, 'expiry time');
        const expiresAt = Date.parse(time);
        if (!(expiresAt > cluster.live.now())) throw exception('YarnException', `${time} is not a time to come.`);
        if (findApplication(context, applicationId).finishedAt !== undefined) {
          throw exception('YarnException', `${applicationId} has ended.`);
        }
        cluster.system.send(rm.apps, { type: 'SET_EXPIRY', applicationId, expiresAt });
        await cluster.stored();
        return { expiries: [{ type: 'LIFETIME', time: timeToWire(expiresAt) }] };
      },

      async failApplicationAttempt({ id }, user) {
        const attempt = findAttempt(context, attemptIdFromWire(id));
        await demandControl(context, findApplication(context, applicationOfAttempt(attempt.id)), user);
        cluster.system.send(rm.attempt(attempt.id), { type: 'FAIL', diagnostics: `Failed by ${user}.` });
        return {};
      },

      async signalToContainer({ id, signal }, user) {
        const { container } = findContainer(context, containerIdFromWire(id));
        await demandControl(context, findApplication(context, applicationOfContainer(container.id)), user);
        if (cluster.ports.signal(container.id, SIGNALS[signal])) return {};
        throw exception('ContainerNotFoundException', `${container.id} has no running process.`);
      },
    },
  };
}
