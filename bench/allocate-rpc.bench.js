// 100 of Hadoop's own AMRMClients, a thread and a connection each in one JVM, call allocate as fast as they are answered:
// on `yarnlet up`, and on the ResourceManager of a MiniYARNCluster with logging off. Each asks for a container every tenth
// call and gives it back, until it has heard the end of 30. Every grant and completion is checked, so both sides place
// and release the same 3,000 in a round. Calls that a side takes beyond those 300 count in its favour. Median of 5 rounds,
// after 12 to warm up. The clients bound the wall time, so the figure is the server's own CPU time.
import { report } from './measure.js';
import { loadOn, perCall, serveHadoop, serveYarnlet, takeTurns, WARM_JVM } from './served.js';

const [WARMING, MEASURED] = [12, 5];
const nodeMemory = 1_024_000;
// A call costs it about a tenth less CPU time than with its default of 50 handler threads.
const yarn = { 'yarn.resourcemanager.scheduler.client.thread-count': 4 };

const loads = {
  ours: loadOn(await serveYarnlet({ nodeMemory })),
  theirs: loadOn(await serveHadoop({ nodeMemory, yarn, flags: WARM_JVM })),
};
const rounds = (await takeTurns(loads, WARMING + MEASURED, (load) => load.order('churn 100 30'))).slice(WARMING);

const name = "allocate-rpc: the server's CPU time for a call";
report({ name, peer: 'ResourceManager', target: 2.5, ...perCall(rounds, 'clusterCpuMs') });
