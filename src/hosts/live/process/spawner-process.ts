// The small process that `Spawner` starts.
import { sendSignal } from './process-group.ts';
import { spawnGroup } from './spawn-group.ts';
import type { SpawnOrder, SpawnReport } from './spawner.ts';

const groups = new Map<number, number>();
const report = (message: SpawnReport): void => void process.send?.(message, () => {});

process.on('message', ({ id, spec }: SpawnOrder) =>
  spawnGroup(spec, (event) => {
    if (event.type === 'started') groups.set(id, event.group);
    else groups.delete(id);
    report({ id, event: event.type === 'started' ? { guarded: true, ...event } : event });
  }),
);
process.on('disconnect', () => {
  for (const group of groups.values()) sendSignal(-group, 'SIGKILL');
  process.exit();
});
report('ready');
