// 50 of Hadoop's own YarnClients, a thread and a connection each in one JVM, submit unmanaged applications as fast as
// they are stored: to `yarnlet up --state`, and to the ResourceManager of a MiniYARNCluster on its LevelDB store, with
// logging off. Ours waits for the disk before it answers. Hadoop only hands each record to the kernel. A round is 1,000
// submissions, which are then killed, untimed. Median of 3 rounds, after 6 to warm up. The clients share the machine with
// the server, so the second row has the server's own CPU time.
import assert from 'node:assert/strict';
import { report } from './measure.js';
import {
  directoryWith,
  levelDbRecovery,
  loadOn,
  perCall,
  serveHadoop,
  serveYarnlet,
  takeTurns,
  WARM_JVM,
} from './served.js';

const [WARMING = 6, MEASURED = 3] = process.argv.slice(2).map(Number);
const [CLIENTS, EACH] = [50, 20];
const nodeMemory = 1_024_000;
const yarn = { ...levelDbRecovery(), 'yarn.resourcemanager.client.thread-count': 4 };

async function round(load) {
  const cost = await load.order(`submit ${CLIENTS} ${EACH}`);
  assert.equal((await load.order(`kill ${CLIENTS}`)).calls, CLIENTS * EACH);
  return cost;
}

const loads = {
  ours: loadOn(await serveYarnlet({ nodeMemory, flags: ['--state', directoryWith()] })),
  theirs: loadOn(await serveHadoop({ nodeMemory, heartbeatMs: 1000, yarn, flags: WARM_JVM })),
};
const rounds = (await takeTurns(loads, WARMING + MEASURED, round)).slice(WARMING);

const row = { peer: 'ResourceManager on LevelDB', target: 2 };
report({ name: `submit: a stored submission, with ${CLIENTS} stock clients`, ...row, ...perCall(rounds, 'ms') });
report({ name: "submit: the server's CPU time for that submission", ...row, ...perCall(rounds, 'clusterCpuMs') });
