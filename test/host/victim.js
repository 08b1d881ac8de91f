// Starts containers without pause until it is killed. Each notes its process id in the file given.
import { openNodePorts } from '../../dist/hosts/live/node-ports.js';

const { pidFile, ...options } = JSON.parse(process.argv[2]);
const { ports, scratchDir } = await openNodePorts(options);
console.log(scratchDir);
const command = { kind: 'exec', argv: ['sh', '-c', 'trap "" TERM; echo $$ >> "$0"; exec sleep 600', pidFile] };
for (let number = 1; number <= 60; number++) {
  const container = { id: `container_1_0001_01_${number}`, nodeId: 'node1', host: 'node1', resource: { memory: 99 } };
  const launch = { container, user: 'ann', spec: { command }, links: {} };
  ports.process({ launch }, { signal: new AbortController().signal, answer() {} });
}
