import { appId, attemptId, containerId, inTimeOrder, line, walk } from '../replay/log-lines.js';

function containerLines(id, [from, to, { end = 'COMPLETED', node = id, runs = true } = {}]) {
  const size = '<memory:1024, vCores:1>';
  const life = [from, 'ALLOCATED', from, 'ACQUIRED', ...(runs ? [from, 'RUNNING'] : []), to, end];
  const [allocated, ...rest] = walk('rmContainer', id, 'NEW', ...life);
  const where = `on host ${node}:1, which has 1 containers, ${size} used and ${size} available after allocation`;
  if (!node) return [allocated, ...rest];
  return [allocated, line(from, 'SchedulerNode', `Assigned container ${id} of capacity ${size} ${where}`), ...rest];
}

/**
 * A ResourceManager's log. Each application starts `at` a second and registers a second later. A task is its grant, its
 * end and its options, and has a node of its own unless it names one or `false`. `satisfied` is when asks were lowered to 0.
 */
export function logOf(apps) {
  const lines = apps.flatMap(({ at = 0, queue = 'default', user = 'ann', tasks, satisfied = [] }, index) => {
    const n = index + 1;
    const end = Math.max(...tasks.map(([, to]) => to)) + 0.5;
    return [
      ...walk('app', appId(n), 'NEW', at, 'SUBMITTED', at, 'ACCEPTED', end, 'FINISHED'),
      line(at, 'CapacityScheduler', `Accepted application ${appId(n)} from user: ${user}, in queue: ${queue}`),
      ...walk('attempt', attemptId(n), 'NEW', at, 'SCHEDULED', at + 1, 'RUNNING', end, 'FINISHING'),
      ...[[at, end], ...tasks].flatMap((task, k) => containerLines(containerId(n, k + 1), task)),
      ...satisfied.map((time) =>
        line(time, 'AppSchedulingInfo', `checking for deactivate of application :${appId(n)}`),
      ),
    ];
  });
  return inTimeOrder(lines).join('\n');
}
