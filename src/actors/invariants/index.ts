import type { Invariant } from '../../runtime/invariant.ts';
import { schedulerInvariants } from '../../scheduler/reader.ts';
import { specification } from '../specification/monitor.ts';
import { applicationAgreement } from './application-agreement.ts';
import { askInvariants } from './asks.ts';
import { heartbeatInvariants } from './heartbeats.ts';
import { leftoverInvariants } from './leftovers.ts';
import { localizationInvariants } from './localization.ts';
import { nodeAgreement } from './node-agreement.ts';
import { nodeManagerInvariants } from './node-manager.ts';
import { progressInvariants } from './progress.ts';
import { recoveryInvariants } from './recovery.ts';
import { resourceManagerInvariants } from './resource-manager.ts';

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
  ...progressInvariants,
  ...nodeAgreement,
  ...applicationAgreement,
  ...leftoverInvariants,
];
