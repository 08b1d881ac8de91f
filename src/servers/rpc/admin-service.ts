// The admin port of one ResourceManager, which `yarn rmadmin` calls.
import { exception } from '../../hadoop/wire/exceptions.ts';
import { adminProtocol } from '../../hadoop/wire/schema/admin-protocol.ts';
import type { ResourceManagerId } from '../../hosts/live/high-availability.ts';
import { whenRecovered } from '../lookups.ts';
import { adminHandlers } from './admin-handlers.ts';
import type { Service } from './connection.ts';
import type { RpcContext } from './context.ts';
import { haService } from './ha-service.ts';

export function adminService(context: RpcContext, id: ResourceManagerId): Service<typeof adminProtocol, string> {
  const { ha } = context.cluster;
  return {
    protocol: adminProtocol,
    secretManager: context.authority.clientSecretManager(),
    // Hadoop's client offers no token to this port.
    admit: (claim) => context.users.admit(claim),
    beforeCall() {
      if (ha.active !== id) throw exception('StandbyException', `ResourceManager ${id} is not Active!`);
      return whenRecovered(context);
    },
    handlers: adminHandlers(context),
    others: ha.enabled ? [haService(ha, id)] : [],
  };
}
