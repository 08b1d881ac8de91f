// Kills a busy `yarnlet up --state` again and again, and holds each new start to what its clients were told.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { seeded } from '../cache/workload.js';

const BIN = fileURLToPath(import.meta.resolve('#dist/bin/yarnlet.js'));
const APPS = '/ws/v1/cluster/apps';
const CLIENTS = 4;
const MOST_ANSWERS = 60;
const PATIENCE_MS = 60_000;
/** The last leaves a process outside its group. */
const COMMANDS = ['true', 'exit 3', 'sleep 600', 'sleep 600 & sleep 600', 'set -m; sleep 600 & wait'];

/** Of containers, and whatever else the cluster started: all inherit its temporary directory or name its state. */
const processesOf = (directory) =>
  execFileSync('ps', ['axeww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    .split('\n')
    .filter((line) => line.includes(`${directory}/`));

function start(directory) {
  const child = spawn(process.execPath, [BIN, 'up', '--json', '--nodes', '2', '--state', `${directory}/state`], {
    env: { PATH: process.env.PATH, TMPDIR: `${directory}/` },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const line = Promise.race([once(createInterface(child.stdout), 'line'), exited.then(() => [])]);
  return {
    ready: line.then(([text]) => text && JSON.parse(text)),
    async kill() {
      child.kill('SIGKILL');
      assert.equal((await exited)[1], 'SIGKILL', 'it ended by itself');
      for (const deadline = Date.now() + PATIENCE_MS; processesOf(directory).length > 0; await sleep(100)) {
        if (Date.now() > deadline) assert.deepEqual(processesOf(directory), [], 'processes outlived the cluster');
      }
    },
  };
}

const resultOf = ({ state, finalStatus, diagnostics, finishedTime }) =>
  finishedTime > 0 ? { state, finalStatus, diagnostics, finishedTime } : undefined;

/** All that clients have been told. They keep the first start's address and token. */
class Clients {
  /** The result of each acknowledged application, if one has been seen. */
  told = new Map();

  constructor({ url, token }) {
    Object.assign(this, { url, token });
  }

  async call(method, path, body) {
    const headers = { authorization: `Bearer ${this.token}`, connection: 'close' };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : response.headers.get('location').split('/').at(-1);
  }

  see(application) {
    const before = this.told.get(application.id);
    if (before) assert.deepEqual(resultOf(application), before, `the result of ${application.id} changed`);
    // One that is still being saved has been promised to nobody.
    if (!application.state.startsWith('NEW')) this.told.set(application.id, resultOf(application));
  }

  async audit() {
    const { app: known = [] } = (await this.call('GET', APPS)).apps;
    const ids = new Set(known.map(({ id }) => id));
    const lost = [...this.told.keys()].filter((id) => !ids.has(id));
    assert.deepEqual(lost, [], 'acknowledged applications were lost');
    for (const application of known) this.see(application);
    const { breaches, invalidEvents } = await this.call('GET', '/yarnlet/v1/audit');
    assert.deepEqual({ breaches, invalidEvents }, { breaches: [], invalidEvents: 0 });
  }

  async act(random) {
    const unfinished = [...this.told].filter(([, result]) => !result).map(([id]) => id);
    const [choice, id] = [random(5), unfinished[random(unfinished.length || 1)]];
    if (choice < 2 || !id) {
      const spec = { commands: { command: COMMANDS[random(COMMANDS.length)] } };
      const submitted = await this.call('POST', APPS, { 'am-container-spec': spec, 'max-app-attempts': 1 + random(3) });
      if (!this.told.has(submitted)) this.told.set(submitted, undefined);
    } else {
      if (choice === 2) await this.call('PUT', `${APPS}/${id}/state`, { state: 'KILLED' });
      const { app } = await this.call('GET', `${APPS}/${id}`);
      // Another client may have had a later answer first.
      if (resultOf(app)) this.see(app);
    }
  }
}

/** The seed fixes what the clients do and after how many answers the kill comes, though not how they interleave. */
async function killWhileBusy(up, clients, random) {
  let answersLeft = 1 + random(MOST_ANSWERS);
  let killing;
  async function work() {
    while (!killing) {
      await clients.act(random).catch((failure) => {
        if (!killing || failure instanceof assert.AssertionError) throw failure;
      });
      if (--answersLeft === 0) killing = up.kill();
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, work));
  await killing;
}

/** One kill for each seed. Every fifth comes while it starts or recovers. Keep to 20, so that the history holds all. */
export async function killRepeatedly(directory, seeds) {
  let clients;
  let startMs = 0;
  async function whileUp(work) {
    const startedAt = performance.now();
    const up = start(directory);
    try {
      const ready = await up.ready;
      startMs = performance.now() - startedAt;
      assert.ok(ready, 'it did not start');
      clients ??= new Clients(ready);
      await clients.audit();
      await work(up);
    } finally {
      await up.kill();
    }
  }
  for (const seed of seeds) {
    const random = seeded(seed);
    if (seed % 5 === 4) {
      const up = start(directory);
      await sleep((startMs * (60 + random(50))) / 100);
      await up.kill();
    } else await whileUp((up) => killWhileBusy(up, clients, random));
  }
  await whileUp(() => {});
  const results = [...clients.told.values()];
  return { applications: results.length, results: results.filter(Boolean).length };
}
