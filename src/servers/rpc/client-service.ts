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
import { killApplication, moveApplication, setExpiry, setPriority, submitApplication } from '../application-control.ts';
import { findApplication, findAttempt, whenRecovered } from '../lookups.ts';
import { LOOPBACK } from '../loopback.ts';
import { clientQueries } from './client-queries.ts';
import type { Service } from './connection.ts';
import { SIGNALS } from './container-service.ts';
import type { RpcContext } from './context.ts';
import { delegationTokens } from './delegation-tokens.ts';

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
        done: await killApplication(context, applicationIdFromWire(id), user, { reason: diagnostics, from: LOOPBACK }),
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
        await setExpiry(context, applicationIdFromWire(id), user, present(expiries[0]?.time, 'expiry time'));
        return { expiries };
      },

      async failApplicationAttempt(request, user) {
        const id = attemptIdFromWire(request.id);
        findAttempt(await demandControl(context, findApplication(context, applicationOfAttempt(id)), user), id);
        cluster.system.send(rm.attempt(id), { type: 'FAIL', diagnostics: 'Attempt failed by user.' });
        return {};
      },

      async signalToContainer(request, user) {
        const id = containerIdFromWire(request.id);
        const absent = () => exception('YarnException', `Trying to signal an absent container ${id}`);
        await demandControl(context, findApplication(context, applicationOfContainer(id), absent), user);
        if (!schedulerOf(cluster.system).container(id)) throw absent();
        // As on Hadoop, the signal is lost if the container has no process yet.
        cluster.ports.signal(id, SIGNALS[request.signal]);
        return {};
      },
    },
  };
}
