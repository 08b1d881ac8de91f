import type { AppAttemptContext } from '../../machines/app-attempt.ts';
import type { RMNodeContext } from '../../machines/rm-node.ts';
import { nm, rm } from '../../records/addresses.ts';
import { applicationOfAttempt } from '../../records/ids.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { lifecycleAt, lifecycles, serviceAt, services } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import type { ContainerManagerState } from '../node-manager/container-manager.ts';
import type { AmServiceState } from '../resource-manager/am-service.ts';

export const resourceManagerInvariants: readonly Invariant[] = [
  {
    name: 'attempts-end-with-their-master',
    says: "An attempt whose ApplicationMaster's container dies ends.",
    holds: 'settled',
    reads: ['app-attempt', 'scheduler', 'rm-node'],
    *check(view) {
      for (const { value, context } of lifecycles<AppAttemptContext>(view, 'app-attempt')) {
        // A recovered attempt cannot know that the container is gone until its node returns, and expires otherwise.
        const isUnheard = value === 'LAUNCHED' || !view.snapshot(rm.node(context.masterContainer?.nodeId ?? ''));
        if (isUnheard && context.startedIn !== undefined) continue;
        const scheduler = schedulerIn(view);
        const app = context.master.managed && scheduler?.application(applicationOfAttempt(context.id));
        if (!app || scheduler?.containersOf(app.id).some(({ master }) => master)) continue;
        if (app.attempt && scheduler?.asksOf(app.attempt.id)?.some(({ master, count }) => master && count > 0))
          continue;
        yield `${context.id} stays ${value}, with no container for its ApplicationMaster and none asked for.`;
      }
    },
  },
  {
    name: 'running-containers-are-reported',
    says: 'Every container that the scheduler counts as running is still reported by its node.',
    holds: 'settled',
    reads: ['scheduler', 'rm-node'],
    *check(view) {
      for (const { id: nodeId, containers, stopping } of schedulerIn(view)?.nodes() ?? []) {
        const rmNode = lifecycleAt<RMNodeContext>(view, rm.node(nodeId));
        if (!rmNode) continue;
        const reported = new Set(rmNode.context.running.map(({ id }) => id));
        const running = containers.filter(({ state }) => state === 'RUNNING').map(({ id }) => id);
        for (const id of [...running, ...stopping]) {
          if (!reported.has(id)) yield `${id} takes up space on ${nodeId}, which no longer reports it.`;
        }
      }
    },
  },
  {
    name: 'unwanted-containers-stop',
    says: 'A node in the cluster runs no container that the scheduler has written off.',
    holds: 'settled',
    reads: ['scheduler', 'rm-node', 'node-manager', 'container'],
    *check(view) {
      const scheduler = schedulerIn(view);
      for (const { node, containers } of services<ContainerManagerState>(view, 'node-manager')) {
        if (!scheduler || !view.snapshot(rm.node(node.id))) continue;
        // One that is being killed may still be waiting for its process.
        const isDying = (id: string) => view.snapshot(nm.container(node.id, id))?.value === 'KILLING';
        for (const id of containers) {
          if (!scheduler.container(id) && !isDying(id)) yield `${node.id} still runs ${id}, which nobody holds.`;
        }
      }
    },
  },
  {
    name: 'ended-applications-are-forgotten',
    says: 'Neither the scheduler nor the AM service keeps anything for an application that has ended.',
    holds: 'settled',
    reads: ['app-manager', 'app', 'scheduler', 'am-service'],
    *check(view) {
      if (!view.snapshot(rm.apps)) return;
      const served = serviceAt<AmServiceState>(view, rm.amService)?.applications.keys() ?? [];
      for (const id of new Set([...served, ...(schedulerIn(view)?.applicationsIn() ?? [])])) {
        if (!view.snapshot(rm.app(id))) yield `${id} has ended, and the ResourceManager still keeps it.`;
      }
    },
  },
];
