// What the queues' totals tell of the applications that the answers hide or leave out.
import type { SchedulerAnswer } from '../../hadoop/answers/scheduler.ts';
import { type ListedQueue, labelIn, listIn, resourceIn } from '../../hadoop/answers/values.ts';
import type { Fields } from '../../hadoop/traces/fields.ts';
import { applicationId } from '../../records/ids.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import { combine, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { LiveApplication } from './applications.ts';

/** Nothing else has a timestamp of 0. */
export const isUnlisted = (id: string): boolean => id.startsWith('application_0_');

/** More than Hadoop admits by default. */
const MOST_UNLISTED = 50_000;

/** What the applications of one user of a leaf hold, or of the whole leaf where its users are not told apart. */
interface Total {
  readonly user: string | undefined;
  readonly running: number;
  readonly used: ReadonlyMap<string, Resource>;
  readonly byMasters: Resource | undefined;
}

function totalsOf({ fields }: ListedQueue, { isFair, customTypes }: SchedulerAnswer): Total[] {
  const amounts = (owner: Fields, key: string) => resourceIn(owner, key, customTypes);
  const unlabelled = (owner: Fields, key: string) => new Map([[NO_LABEL, amounts(owner, key) ?? NO_RESOURCE]]);
  if (isFair) {
    const running = fields.optionalWhole('numActiveApps') ?? 0;
    return [
      {
        user: undefined,
        running,
        used: unlabelled(fields, 'usedResources'),
        byMasters: amounts(fields, 'amUsedResources'),
      },
    ];
  }
  return listIn(fields, 'users', 'user').map((user) => {
    const byLabel = listIn(user, 'resources', 'resourceUsagesByPartition').map(
      (usage) => [labelIn(usage), amounts(usage, 'used') ?? NO_RESOURCE] as const,
    );
    return {
      user: user.text('username'),
      running: user.optionalWhole('numActiveApplications') ?? 0,
      used: byLabel.length > 0 ? new Map(byLabel) : unlabelled(user, 'resourcesUsed'),
      byMasters: amounts(user, 'AMResourceUsed'),
    };
  });
}

/** One of `parts` whole amounts that are as equal as they can be. */
export const partOf = (whole: Resource, parts: number, index: number): Resource =>
  combine(whole, NO_RESOURCE, (amount) => Math.max(0, Math.floor(amount / parts) + Number(index < amount % parts)));

const sumOf = (amounts: readonly (Resource | undefined)[]): Resource =>
  amounts.reduce<Resource>((sum, each) => plus(sum, each ?? NO_RESOURCE), NO_RESOURCE);

const standIn = (number: number, queue: string, user = '(not listed)'): LiveApplication => ({
  ...{ id: applicationId(0, number), name: '(not listed)', user, queue, state: 'RUNNING', priority: 0 },
  ...{ stage: 'active', asksForMaster: false, asks: [], blacklist: [], reserved: new Map(), isManaged: true },
  ...{ master: undefined, masterLabel: NO_LABEL, masterNode: undefined, used: undefined, containers: 0 },
  ...{ isHidden: false, isOverMasterLimit: false, lacks: [] },
});

/** Shares what is not accounted for among the applications whose own amounts are not known. */
function shareOut({ used, byMasters, user }: Total, running: readonly LiveApplication[]): void {
  const hidden = running.filter((app) => !app.used);
  if (hidden.length > 0) {
    // Only the CapacityScheduler, whose totals are by user, counts reservations as use.
    const heldBy = (app: LiveApplication, label: string): Resource =>
      plus(app.used?.get(label) ?? NO_RESOURCE, { memory: (user && app.reserved.get(label)) || 0, vcores: 0 });
    const rest = [...used].map(
      ([label, all]) => [label, minus(all, sumOf(running.map((app) => heldBy(app, label))))] as const,
    );
    for (const [index, app] of hidden.entries())
      app.used = new Map(rest.map(([label, left]) => [label, partOf(left, hidden.length, index)]));
  }
  const unsized = running.filter(({ isManaged, master }) => isManaged && !master);
  if (!byMasters || unsized.length === 0) return;
  const left = minus(byMasters, sumOf(running.map(({ master }) => master)));
  for (const [index, app] of unsized.entries()) app.master = partOf(left, unsized.length, index);
}

/** Fills in the applications' amounts, and gives a stand-in for each running application that the answer leaves out. */
export function completeFromTotals(answer: SchedulerAnswer, live: readonly LiveApplication[]): LiveApplication[] {
  const groups = new Map<string, LiveApplication[]>();
  const keyOf = (queue: string, user = ''): string => (answer.isFair ? queue : `${queue} ${user}`);
  // The Fair Scheduler counts an application as active only once it has a container.
  for (const app of live.filter(
    ({ stage, asksForMaster }) => stage === 'active' && !(answer.isFair && asksForMaster),
  )) {
    const key = keyOf(app.queue, app.user);
    if (!groups.get(key)?.push(app)) groups.set(key, [app]);
  }
  const standIns: LiveApplication[] = [];
  for (const queue of answer.queues) {
    for (const total of queue.children.length === 0 ? totalsOf(queue, answer) : []) {
      const running = groups.get(keyOf(queue.path, total.user)) ?? [];
      if (standIns.length + total.running - running.length > MOST_UNLISTED)
        queue.fields.fail('', `has more than ${MOST_UNLISTED} applications that are not listed`);
      while (running.length < total.running) {
        const app = standIn(standIns.length + 1, queue.path, total.user);
        standIns.push(app);
        running.push(app);
      }
      shareOut(total, running);
    }
  }
  return standIns;
}
