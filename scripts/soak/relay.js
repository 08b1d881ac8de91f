import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

/** Stands before a port of 127.0.0.1. After `cutNext`, it passes on one more request, and hangs up before the answer. */
export async function startRelay(port) {
  let cutting = false;
  const server = createServer({ noDelay: true }, (caller) => {
    const callee = connect({ host: '127.0.0.1', port, noDelay: true });
    pipeline(caller, callee, caller, () => {});
    caller.on('data', () => {
      if (cutting) caller.destroy();
      cutting = false;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${server.address().port}`,
    cutNext() {
      cutting = true;
    },
    close: () => server.close(),
  };
}
