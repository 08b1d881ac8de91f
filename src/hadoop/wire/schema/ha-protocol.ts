// How `yarn rmadmin` reads and changes the state of one ResourceManager of a pair.
import { bool, enumeration, message, protocol } from '../proto.ts';

const State = enumeration('HAServiceState', { INITIALIZING: 0, ACTIVE: 1, STANDBY: 2, OBSERVER: 3 });

const Source = enumeration('HARequestSource', { USER: 0, USER_FORCED: 1, ZKFC: 2 });

const change = {
  change: [1, message('HAStateChangeRequestInfo', { source: [1, Source, 'required'] }), 'required'],
} as const;

export const haProtocol = protocol('org.apache.hadoop.ha.HAServiceProtocol', {
  monitorHealth: [{}, {}],
  transitionToActive: [change, {}],
  transitionToStandby: [change, {}],
  transitionToObserver: [change, {}],
  getServiceStatus: [{}, { state: [1, State, 'required'], readyToBecomeActive: [2, bool] }],
});
