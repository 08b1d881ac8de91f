import type { Invariant } from '../../runtime/invariant.ts';
import { schedulerInvariants } from '../../scheduler/reader.ts';
import { specification } from '../specification/monitor.ts';
import { askInvariants } from './asks.ts';
import { heartbeatInvariants } from './heartbeats.ts';
import { localizationInvariants } from './localization.ts';
import { nodeManagerInvariants } from './node-manager.ts';
import { recoveryInvariants } from './recovery.ts';
import { resourceManagerInvariants } from './resource-manager.ts';
import { restInvariants } from './rest.ts';

/** Every invariant. Each passes over the parts that a system lacks. */
export const invariants: readonly Invariant[] = [
  ...localizationInvariants,
  ...nodeManagerInvariants,
  ...heartbeatInvariants,
  ...schedulerInvariants,
  ...askInvariants,
  ...resourceManagerInvariants,
  ...recoveryInvariants,
  ...specification,
  ...restInvariants,
];
