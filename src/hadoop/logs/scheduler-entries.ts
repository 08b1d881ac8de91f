// What a ResourceManager's log says about its workload and its nodes.
import { plus, type Resource } from '../../records/resource.ts';
import { parseSummary, SUMMARY_START } from './application-summary.ts';
import { type Moment, RESTART, RESTART_HINTS } from './lifecycle-entries.ts';
import type { ParserFactory, Place } from './scan.ts';
import { APPLICATION_ID, CONTAINER_ID, parseTransition, TRANSITION_HINT, type Transition } from './transitions.ts';

type Fact =
  | { readonly type: 'accepted'; readonly id: string; readonly user: string; readonly queue: string }
  | { readonly type: 'named'; readonly id: string; readonly name: string }
  /** Its ApplicationMaster has lowered an ask to 0. */
  | { readonly type: 'satisfied'; readonly id: string }
  | {
      readonly type: 'sized';
      readonly id: string;
      readonly resource: Resource;
      readonly nodeId?: string;
      readonly priority?: number;
    }
  | { readonly type: 'node'; readonly nodeId: string; readonly capacity: Resource; readonly label?: string }
  | { readonly type: 'rack'; readonly host: string; readonly rack: string };

export type SchedulerEntry = Transition | Moment | (Fact & Place);

const SIZE = '(<memory:[^>]*>)';

/** `<memory:2048, vCores:1, yarn.io/gpu: 2>` */
function resourceFrom(text: string): Resource {
  const amounts = [...text.matchAll(/([^<\s,:]+): ?(-?\d+)/g)].map(
    ([, name = '', amount]) => [name, Number(amount)] as const,
  );
  const { memory = 0, vCores: vcores = 1, ...custom } = Object.fromEntries(amounts);
  return Object.keys(custom).length > 0 ? { memory, vcores, custom } : { memory, vcores };
}

type Groups = [string, string, string, string, string];

const FACTS: readonly (readonly [RegExp, (groups: Groups) => Fact | Fact[]])[] = [
  [
    new RegExp(`Assigned container (${CONTAINER_ID}) of capacity ${SIZE} on host (\\S+), .*? ${SIZE} used and ${SIZE}`),
    ([id, size, nodeId, used, available]) => [
      { type: 'sized', id, resource: resourceFrom(size), nodeId },
      { type: 'node', nodeId, capacity: plus(resourceFrom(used), resourceFrom(available)) },
    ],
  ],
  [
    new RegExp(`\\[ContainerId: (${CONTAINER_ID}), .*?NodeId: (\\S+), .*?Resource: ${SIZE}, Priority: (\\d+)`),
    ([id, nodeId, size, priority]) => ({
      type: 'sized',
      id,
      resource: resourceFrom(size),
      nodeId,
      priority: Number(priority),
    }),
  ],
  [
    new RegExp(`CONTAINERID=(${CONTAINER_ID})(?:\\s+|#011)RESOURCE=${SIZE}`),
    ([id, size]) => ({ type: 'sized', id, resource: resourceFrom(size) }),
  ],
  [
    new RegExp(`Accepted application (${APPLICATION_ID}) from user: ([^,]+), (?:in queue: ([^,\\s"]+))?`),
    ([id, user, queue = 'default']) => ({ type: 'accepted', id, user, queue }),
  ],
  [
    new RegExp(`registered with capability: ${SIZE}, assigned nodeId ([^,\\s"]+)(?:, node labels \\{ ([\\w-]+))?`),
    ([size, nodeId, label]) => ({ type: 'node', nodeId, capacity: resourceFrom(size), label }),
  ],
  [new RegExp(`checking for deactivate of application :(${APPLICATION_ID})`), ([id]) => ({ type: 'satisfied', id })],
  [/Resolved (\S+) to (\/[^\s"]+)/, ([host, rack]) => ({ type: 'rack', host, rack })],
];

const HINTS = [
  TRANSITION_HINT,
  'Assigned container ',
  '[Conta',
  'E=<mem',
  'Accepted application ',
  'with capability: ',
  'Resolved ',
  'deactivate of ',
  SUMMARY_START,
  ...RESTART_HINTS,
];

export const schedulerParser: ParserFactory<SchedulerEntry> = (emit) => ({
  hints: HINTS,
  parse(text, place) {
    const summary = text.includes(SUMMARY_START) ? parseSummary(text) : undefined;
    if (summary) return emit({ type: 'named', id: summary.appId ?? '', name: summary.name ?? '', ...place });
    const transition = parseTransition(text, place);
    if (transition) return emit(transition);
    for (const [pattern, read] of FACTS) {
      const groups = pattern.exec(text)?.slice(1);
      if (!groups) continue;
      for (const fact of [read(groups as Groups)].flat()) emit({ ...fact, ...place });
      return;
    }
    if (RESTART.test(text)) emit({ type: 'restart', ...place });
  },
  tick: (place) => emit({ type: 'tick', ...place }),
});
