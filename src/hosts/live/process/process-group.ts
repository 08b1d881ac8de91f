import { setTimeout } from 'node:timers/promises';

const POLL_MS = 10;

/** Says whether any process took the signal. A negative target is a group. */
export function sendSignal(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

/** SIGTERM, and SIGKILL for whatever is left after the delay. An empty group costs one call. */
export async function endGroup(group: number, killDelayMs: number): Promise<void> {
  if (!sendSignal(-group, 'SIGTERM')) return;
  const deadline = performance.now() + killDelayMs;
  while (performance.now() < deadline) {
    await setTimeout(POLL_MS);
    if (!sendSignal(-group, 0)) return;
  }
  sendSignal(-group, 'SIGKILL');
}
