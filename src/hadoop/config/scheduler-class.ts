import { InputError } from '../../records/errors.ts';
import { describeFinding } from '../../records/finding.ts';
import { HADOOP, ownerOfClass, RM_PACKAGE } from './classes.ts';
import type { Properties } from './properties.ts';

export const SCHEDULER_CLASS = 'yarn.resourcemanager.scheduler.class';

const CAPACITY = [
  `${RM_PACKAGE}scheduler.capacity.CapacityScheduler`,
  `${HADOOP}yarn.sls.scheduler.SLSCapacityScheduler`,
];
export const FAIR_SCHEDULER = `${RM_PACKAGE}scheduler.fair.FairScheduler`;
const FAIR = [FAIR_SCHEDULER, `${HADOOP}yarn.sls.scheduler.SLSFairScheduler`];
const FIFO = `${RM_PACKAGE}scheduler.fifo.FifoScheduler`;

export const namesFairScheduler = (properties: Properties): boolean =>
  FAIR.includes(properties.peek(SCHEDULER_CLASS) ?? '');

/** Nothing that yarnlet says or does holds for a cluster with another scheduler, so that is an `InputError`. */
export function demandKnownScheduler(properties: Properties): void {
  const className = properties.text(SCHEDULER_CLASS);
  if (className === undefined || [...CAPACITY, ...FAIR].includes(className)) return;
  if (!ownerOfClass(properties, SCHEDULER_CLASS, className, [...CAPACITY, ...FAIR, FIFO])) return;
  const name = className === FIFO ? 'the FifoScheduler' : className;
  const message = `this cluster runs ${name}, and yarnlet has only the CapacityScheduler and the Fair Scheduler. Remove this key to use the first`;
  throw new InputError(describeFinding(properties.locate({ key: SCHEDULER_CLASS, message })));
}
