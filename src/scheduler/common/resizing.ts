// Changes the size of containers that have been handed out. As in Hadoop, an increase is an ask for the difference on
// the container's own node, so every limit applies to it. What is granted joins the container when it is collected.

import { rm } from '../../records/addresses.ts';
import type { RunningContainer } from '../../records/container.ts';
import type { UpdatedContainer, UpdateError, UpdateRequest } from '../../records/container-update.ts';
import type { ContainerId } from '../../records/ids.ts';
import { fitsIn, isSame, minus, plus, type Resource } from '../../records/resource.ts';
import { largerOfEach, smallerOfEach } from './arithmetic.ts';
import { setDemand, tableFor } from './asks.ts';
import { discard, dropIncrease, notify, recordOf, stateOf, tellContainer } from './containers.ts';
import type { Attempt, SchedulerContainer } from './model.ts';
import { maximumAllocationOf } from './queues.ts';
import type { Step } from './state.ts';
import { countContainer } from './usage.ts';

const versionOf = (container: SchedulerContainer): number => recordOf(container).version ?? 0;
const isWithin = (a: Resource, b: Resource): boolean => fitsIn(a, b, 'dominant');

function resize(step: Step, container: SchedulerContainer, resource: Resource, after = versionOf(container)): void {
  countContainer(step.state, container, -1);
  container.resource = resource;
  tellContainer(step, container, { type: 'CHANGE_RESOURCE', resource, version: after + 1 });
  countContainer(step.state, container, 1);
}

/** An increase that the ApplicationMaster does not take to the node in time is taken back. */
function awaitNode({ state, out }: Step, container: SchedulerContainer, confirmed: Resource): void {
  container.resizing = { confirmed };
  if (container.deadline === undefined) state.unlaunched++;
  else if (stateOf(container) !== 'RUNNING') return;
  container.deadline = out.now + state.config.containerExpiryMs;
}

function stopAwaitingNode({ state }: Step, container: SchedulerContainer): void {
  if (!container.resizing?.confirmed) return;
  container.resizing = {};
  if (stateOf(container) !== 'RUNNING' || container.deadline === undefined) return;
  container.deadline = undefined;
  state.unlaunched--;
}

function tellNode({ out }: Step, container: SchedulerContainer): void {
  const update = { id: container.id, resource: container.resource, version: versionOf(container) };
  out.send(rm.node(container.node.info.id), { type: 'UPDATE_CONTAINER', update });
}

/** An increase that the node has yet to confirm is the ApplicationMaster's to bring. */
export function repeatSize(step: Step, container: SchedulerContainer): void {
  if (versionOf(container) > 0 && !container.resizing?.confirmed) tellNode(step, container);
}

function decrease(step: Step, container: SchedulerContainer, resource: Resource, after?: number): void {
  const { attempt } = container.app;
  dropIncrease(step, container);
  stopAwaitingNode(step, container);
  resize(step, container, resource, after);
  tellNode(step, container);
  if (attempt && !attempt.decreased?.includes(container.id))
    attempt.decreased = [...(attempt.decreased ?? []), container.id];
}

/** A later request replaces an earlier one. */
function askForIncrease(step: Step, attempt: Attempt, container: SchedulerContainer, resource: Resource): void {
  dropIncrease(step, container);
  const target = largerOfEach(resource, container.resource);
  if (isSame(target, container.resource)) return;
  const { id: increases, priority, allocationRequestId, nodeId } = recordOf(container);
  container.resizing ??= {};
  setDemand(step, tableFor(step.state, attempt, { priority, allocationRequestId, master: false, increases }), {
    resource: minus(target, container.resource),
    count: 1,
    relaxLocality: true,
    label: container.node.partition.label,
    placement: { tags: [], constraint: { kind: 'node', nodeId } },
  });
}

/** Says why, if it changes nothing. `accepted` are the containers that this call has named already. */
function applyUpdate(
  step: Step,
  attempt: Attempt,
  request: UpdateRequest,
  accepted: Set<ContainerId>,
): Omit<UpdateError, 'request'> | undefined {
  const { state } = step;
  const container = state.containers.get(request.id);
  if (container?.app !== attempt.app || container.reservedFor || container.consumed) {
    return { reason: 'INVALID_CONTAINER_ID' };
  }
  const version = versionOf(container);
  if (accepted.has(request.id)) return { reason: 'UPDATE_OUTSTANDING_ERROR', version };
  if (request.version !== version) return { reason: 'INCORRECT_CONTAINER_VERSION_ERROR', version };
  const maximum = maximumAllocationOf(state, attempt.app.queue);
  const resource = state.math.normalize(request.resource, maximum);
  const { memory, vcores, custom } = request.resource;
  const isIncrease = request.type === 'INCREASE_RESOURCE';
  const isAllowed =
    [memory, vcores, ...Object.values(custom ?? {})].every((amount) => Number.isSafeInteger(amount) && amount >= 0) &&
    isWithin(request.resource, maximum) &&
    (isIncrease ? state.math.fits(resource, container.node.info.capacity) : isWithin(resource, container.resource));
  if (!isAllowed) return { reason: 'RESOURCE_OUTSIDE_ALLOWED_RANGE', version };
  accepted.add(request.id);
  if (isIncrease) askForIncrease(step, attempt, container, resource);
  else {
    // Hadoop spends a container's number on a decrease too.
    attempt.sequence++;
    decrease(step, container, resource);
  }
  return undefined;
}

export function applyUpdates(step: Step, attempt: Attempt, requests: readonly UpdateRequest[]): UpdateError[] {
  const accepted = new Set<ContainerId>();
  return requests.flatMap((request) => {
    const error = applyUpdate(step, attempt, request, accepted);
    return error ? { ...error, request } : [];
  });
}

/** Hands an AM the containers whose size has changed since its last call. */
export function collectUpdates(step: Step, attempt: Attempt): UpdatedContainer[] {
  const { containers } = step.state;
  const updated = (attempt.decreased ?? []).flatMap((id): UpdatedContainer[] => {
    const container = containers.get(id);
    return container ? [{ type: 'DECREASE_RESOURCE', container: recordOf(container) }] : [];
  });
  attempt.decreased = undefined;
  for (const granted of [...attempt.uncollected]) {
    const container = granted.increases && containers.get(granted.increases);
    if (!container) continue;
    discard(step, granted);
    awaitNode(step, container, container.resizing?.confirmed ?? container.resource);
    resize(step, container, plus(container.resource, granted.resource));
    updated.push({ type: 'INCREASE_RESOURCE', container: recordOf(container) });
  }
  return updated;
}

/** Takes a container back to the size that its node last had for it. */
export function rollBack(step: Step, container: SchedulerContainer, after?: number): void {
  decrease(step, container, container.resizing?.confirmed ?? container.resource, after);
  if (container.app.attempt) notify(step, container.app.attempt);
}

/** Compares a node's word on a running container's size with the scheduler's own. */
export function noteSize(step: Step, container: SchedulerContainer, { resource, version = 0 }: RunningContainer): void {
  const own = versionOf(container);
  // The node has taken an increase that an earlier ResourceManager gave, and this one has not counted.
  if (version > own) rollBack(step, container, version);
  else if (version === own) stopAwaitingNode(step, container);
  else if (container.resizing?.confirmed) awaitNode(step, container, smallerOfEach(resource, container.resource));
  else tellNode(step, container);
}
