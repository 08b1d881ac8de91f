// What a process holds. Preloaded into `yarnlet up`, with --expose-gc, it answers each message from its parent.
import { readdirSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { getHeapCodeStatistics } from 'node:v8';

export async function holdings() {
  // Finalizers run between collections, and free more.
  for (let pass = 0; pass < 3; pass++) await setImmediate(globalThis.gc());
  const { heapUsed, external, rss } = process.memoryUsage();
  const { code_and_metadata_size: code, bytecode_and_metadata_size: bytecode } = getHeapCodeStatistics();
  const { user, system } = process.cpuUsage();
  const resources = process.getActiveResourcesInfo();
  const timers = resources.filter((kind) => kind === 'Timeout' || kind === 'Immediate').length;
  return {
    // V8 goes on compiling for as long as rare paths keep coming up, so its code is counted apart.
    heapMb: (heapUsed + external - code - bytecode) / 1e6,
    codeMb: (code + bytecode) / 1e6,
    residentMb: rss / 1e6,
    descriptors: readdirSync('/dev/fd').length,
    handles: resources.length - timers,
    timers,
    cpuSeconds: (user + system) / 1e6,
  };
}

if (process.send) {
  process.on('message', async () => process.send(await holdings()));
  process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
  process.channel.unref();
}
