// HAServiceProtocol, for one ResourceManager of a pair.
import { exception } from '../../hadoop/wire/exceptions.ts';
import { haProtocol } from '../../hadoop/wire/schema/ha-protocol.ts';
import type { HighAvailability, ResourceManagerId } from '../../hosts/live/high-availability.ts';
import type { ServedProtocol } from './connection.ts';

function demandManual(source: string): void {
  if (source === 'ZKFC') throw exception('AccessControlException', 'Automatic failover is not enabled.');
}

export const haService = (ha: HighAvailability, id: ResourceManagerId): ServedProtocol<typeof haProtocol, string> => ({
  protocol: haProtocol,
  handlers: {
    monitorHealth: () => ({}),
    getServiceStatus: () => ({ state: ha.active === id ? 'ACTIVE' : 'STANDBY', readyToBecomeActive: true }),
    transitionToActive({ change }) {
      demandManual(change.source);
      ha.transitionToActive(id);
      return {};
    },
    transitionToStandby({ change }) {
      demandManual(change.source);
      ha.transitionToStandby(id);
      return {};
    },
    transitionToObserver() {
      throw exception('ServiceFailedException', 'A ResourceManager cannot be an observer.');
    },
  },
});
