// A real `yarnlet up`, and the three ways in which the soak reaches it.
import assert from 'node:assert/strict';
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connect } from 'yarnlet/client';
import { readProperties } from '#dist/hadoop/config/load.js';
import { startRelay } from './relay.js';

const BIN = fileURLToPath(import.meta.resolve('#dist/bin/yarnlet.js'));
export const NODES = ['node1', 'node2', 'node3', 'node4'];

const LONGEST_DOWN_MS = 30_000;

export function unlessReset(failure) {
  if (failure.cause?.code !== 'ECONNRESET') throw failure;
}

export async function serve(clientLogs, flags) {
  const up = fork(BIN, ['up', '--json', '--ha', '--specification', '--nodes', `${NODES.length}`, ...flags], {
    execArgv: ['--expose-gc', '--import', import.meta.resolve('./probe.js')],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const exited = once(up, 'exit');
  const { url, token, confDir, logDir } = JSON.parse(await once(createInterface(up.stdout), 'line'));

  const conf = Object.fromEntries(await readProperties(confDir));
  const relays = [];
  for (const key of ['yarn.resourcemanager.scheduler.address', 'yarn.resourcemanager.address']) {
    for (const id of ['rm1', 'rm2']) {
      const relay = await startRelay(Number(conf[`${key}.${id}`].split(':')[1]));
      relays.push(relay);
      conf[`${key}.relayed-${id}`] = relay.address;
    }
  }
  // The client's token names the true ports, by which the client picks it.
  conf['yarn.resourcemanager.ha.rm-ids'] = 'relayed-rm1,relayed-rm2,rm1,rm2';
  const client = await connect(conf, { logDir: clientLogs, onWarning() {} });

  const request = (method, path, body, signal) =>
    fetch(url + path, { method, signal, body: JSON.stringify(body), headers: { authorization: `Bearer ${token}` } });

  /** A ResourceManager that is down hangs up, and our own routes say 503. */
  async function onceActive(method, path, body) {
    for (const deadline = Date.now() + LONGEST_DOWN_MS; Date.now() < deadline; await sleep(50)) {
      const response = await request(method, path, body).catch(unlessReset);
      if (response && response.status !== 503) return response;
      await response?.body.cancel();
    }
    assert.fail(`${method} ${path}: no ResourceManager came back`);
  }

  return {
    ...{ url, token, confDir, logDir, relays, client, request },
    /** A caller's mistake, such as preempting what has just ended, is an answer. A 500 is a fault. */
    async rest(method, path, body) {
      const response = await onceActive(method, path, body);
      const text = await response.text();
      assert.ok(response.status < 500, `${method} ${path}: ${text}`);
      return text ? JSON.parse(text) : response.headers.get('location');
    },
    cli: (...args) =>
      spawn(process.execPath, [BIN, ...args], { env: { ...process.env, YARNLET_URL: url, YARNLET_TOKEN: token } }),
    async holdings() {
      up.send('holdings');
      const [own] = await once(up, 'message');
      const parents = execFileSync('ps', ['-A', '-o', 'ppid='], { encoding: 'utf8' }).split('\n').map(Number);
      return { ...own, children: parents.filter((parent) => parent === up.pid).length };
    },
    async stop() {
      await client.stop();
      for (const relay of relays) relay.close();
      up.kill();
      return (await exited)[0];
    },
  };
}
