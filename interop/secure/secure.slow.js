// A client against real Hadoop under Kerberos. Each cluster offers one level of protection, and no other.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { WebHdfs } from '../../dist/client/rpc/web-hdfs.js';
import { canonicalName } from '../../dist/client/security/principals.js';
import { readCredentials } from '../../dist/hadoop/wire/credentials.js';
import { connected, EXAMPLE_OUTPUT, example, yarnlet } from '../../test/client/contract.js';
import { filesAndInputContract } from '../../test/client/like-a-shell.js';
import { sh, stdoutOf } from '../../test/cluster/support.js';
import { eventually, tempDir } from '../../test/host/support.js';
import { finished } from '../peers/index.js';
import { makeAuthority, STORE_PASSWORD } from './certificates.js';
import { freePorts, REALM } from './kdc.js';
import {
  expectNothingLeft,
  expectRefusal,
  gatedJob,
  hadoopFs,
  privateFile,
  setVariables,
  useSecureCluster,
} from './support.js';

const TICKET_SECONDS = 12;
const TRUSTSTORE = 'ssl.client.truststore.';

/** What the tasks printed, or else why the job did not succeed. */
const outputOf = ({ finalStatus, diagnostics, containers }) =>
  finalStatus === 'SUCCEEDED' ? containers.map(stdoutOf).join('') : `${finalStatus}: ${diagnostics}`;

function atEveryLevel(hadoop) {
  test('the example runs unchanged, and leaves no container and no token', async () => {
    expect(await example(hadoop.conf)).toEqual(EXAMPLE_OUTPUT);
    await expectNothingLeft(hadoop, await connected(hadoop.conf));
  });

  test.each(['failOverResourceManagers', 'failOverNameNodes'])('the example runs across %s', async (failOver) => {
    // With the two masters it fills the node, so the example's tasks start, and fetch their file, only afterwards.
    const cluster = await connected(hadoop.conf);
    const blocker = await gatedJob(cluster, { memory: 8192, command: ['echo', 'carried on'] });
    const running = example(hadoop.conf);
    await eventually(async () => expect(await cluster.yarn.applications(['RUNNING'])).toHaveLength(2));
    await hadoop[failOver]();
    expect(outputOf(await blocker.open())).toBe('carried on\n');
    expect(await running).toEqual(EXAMPLE_OUTPUT);
    await expectNothingLeft(hadoop, cluster);
  });

  test('a launch that is larger than one wrapped message arrives whole', async () => {
    const env = Object.fromEntries(['A', 'B', 'C'].map((name) => [name, name.repeat(60_000)]));
    const job = (await connected(hadoop.conf)).submit({ env, command: sh('printf %s "$A$B$C" | wc -c') });
    expect(outputOf(await job)).toBe('180000\n');
  });
}

describe('authentication, with HTTP and log aggregation', () => {
  // The ResourceManager keeps an ended job's tokens for as long as it would wait for a silent node.
  const site = { 'yarn.log-aggregation-enable': 'true', 'yarn.nm.liveness-monitor.expiry-interval-ms': '20000' };
  const delay = { 'yarn.resourcemanager.delayed.delegation-token.removal-interval-ms': '500' };
  const hadoop = useSecureCluster({ protection: 'authentication', site: { ...site, ...delay } });
  atEveryLevel(hadoop);

  test("the job's token lasts until its node has aggregated the logs", async () => {
    const { id } = await (await connected(hadoop.conf)).submit({ command: ['echo', 'kept'] });
    const hdfs = new WebHdfs(await readSettings(hadoop.conf));
    const directory = `/logs/alice/bucket-logs-tfile/${id.slice(-4)}/${id}`;
    await eventually(async () => expect((await hdfs.list(directory))[0]?.pathSuffix).toMatch(/^localhost_\d+$/));
  });

  test.each(['integrity', 'privacy'])('a client that asks for %s does not settle for this', (level) =>
    expectRefusal(
      yarnlet('status', '--connect', hadoop.confDir({ 'hadoop.rpc.protection': level })),
      `asks for ${level}, and the server offers only authentication`,
    ),
  );

  test('data that is to be encrypted is not staged over HTTP', async () => {
    const cluster = await connected(hadoop.confDir({ 'dfs.encrypt.data.transfer': 'true' }));
    await expect(cluster.submit({ command: ['true'], files: [hadoop.kdc.profile] })).rejects.toThrow('has no HTTPS');
  });
});

describe('integrity, with HTTPS', () => {
  const hadoop = useSecureCluster({ protection: 'integrity' });
  atEveryLevel(hadoop);
  describe('like a shell', () => filesAndInputContract(() => hadoop.conf));

  test('a client that asks for privacy does not settle for this', () =>
    expectRefusal(
      yarnlet('status', '--connect', hadoop.confDir({ 'hadoop.rpc.protection': 'privacy' })),
      'asks for privacy, and the server offers only integrity',
    ));
});

describe('privacy, with HTTPS', () => {
  const hadoop = useSecureCluster({ protection: 'privacy' });
  const status = (changes, ...flags) => yarnlet('status', '--connect', hadoop.confDir(changes), ...flags);
  const run = (changes, ...words) => {
    const running = yarnlet('run', '--connect', hadoop.confDir(changes), ...words);
    running.child.stdin.end();
    return running;
  };
  atEveryLevel(hadoop);

  test.each(['before', 'after'])('every command works after kinit, %s a failover', async (when) => {
    if (when === 'after') await hadoop.failOverResourceManagers();
    const cluster = await connected(hadoop.conf);
    const job = cluster.submit({ command: sh('echo started; sleep 600') });
    await eventually(() => expect(job.id).not.toBe(''));
    const command = (name, ...words) => yarnlet(name, '--connect', hadoop.conf, ...words);
    await eventually(async () => expect((await command('logs', job.id)).stdout).toContain('started'));
    expect((await command('status')).stdout).toMatch(new RegExp(`${job.id} +\\S+ +alice +root.default +RUNNING`));
    expect((await command('why', job.id)).stdout).toContain('is RUNNING, and is waiting for no container');
    const snapshot = `${tempDir()}/cluster.json`;
    expect((await command('snapshot', snapshot)).stdout).toMatch(/^Saved 2 queues, 1 node/);
    expect(JSON.parse(readFileSync(snapshot)).user).toBe('alice');
    expect((await command('snapshot', snapshot, '--keytab', hadoop.keytabs.bob)).code).toBe(0);
    expect(JSON.parse(readFileSync(snapshot)).user).toBe('bob');
    for (const words of [['check', `${hadoop.conf}/capacity-scheduler.xml`], ['simulate']]) {
      const { code, stderr } = await command(...words);
      expect(code, stderr).toBe(0);
    }
    // A number stands only for an application of one's own, and numbers start again at a failover.
    const name = when === 'after' ? job.id : job.id.split('_').at(-1);
    expect(await command('kill', name)).toMatchObject({ code: 0, stderr: '' });
    expect((await job).finalStatus).toBe('KILLED');
    await expectNothingLeft(hadoop, cluster);
  });

  test("a job that loses its master's container ends", async () => {
    const cluster = await connected(hadoop.conf);
    const job = await gatedJob(cluster);
    const all = await cluster.yarn.containers((await cluster.yarn.application(job.id)).currentAttempt);
    await cluster.yarn.terminate(all.find(({ id }) => id.endsWith('_000001')).id);
    await cluster.yarn.ended(job.id);
    expect((await job.open()).finalStatus).toBe('FAILED');
    await expectNothingLeft(hadoop, cluster);
  });

  test('the tokens of a job that its queue rejects are cancelled', async () => {
    const cluster = await connected(hadoop.conf);
    await cluster.submit({ command: ['true'], queue: 'absent' }).catch(String);
    await expectNothingLeft(hadoop, cluster);
  });

  describe('tickets and tokens', () => {
    const shortenTickets = (life) => hadoop.kdc.admin('modprinc', '-maxlife', life, 'A.Lice');

    test("a task reads a private file with the job's token, after the job's first ticket has ended", async () => {
      const path = await privateFile(hadoop, 'secret', 'for alice alone');
      await shortenTickets(`${TICKET_SECONDS}s`);
      try {
        setVariables(hadoop.kdc.variables);
        const cluster = await connected(hadoop.conf, { keytab: hadoop.keytabs['A.Lice'] });
        const job = await gatedJob(cluster, { command: hadoopFs(hadoop, '-cat', path), memory: 2048 });
        await sleep(TICKET_SECONDS * 1000);
        // The other ResourceManager must be shown a ticket.
        await hadoop.failOverResourceManagers();
        expect(outputOf(await job.open())).toBe('for alice alone');
        await expectNothingLeft(hadoop, cluster);
      } finally {
        await shortenTickets('1d');
      }
    });

    test("without the token, or with another user's, the task cannot read it", async () => {
      const cat = hadoopFs(hadoop, '-cat', await privateFile(hadoop, 'secret', 'for alice alone'));
      async function refusal(options, ...prefix) {
        const job = (await connected(hadoop.conf, options)).submit({ command: [...prefix, ...cat], memory: 2048 });
        return readFileSync(`${(await job).containers[0].logDir}/stderr`, 'utf8');
      }
      expect(await refusal({}, 'env', '-u', 'HADOOP_TOKEN_FILE_LOCATION')).toContain('Client cannot authenticate');
      expect(await refusal({ keytab: hadoop.keytabs.bob })).toContain('Permission denied: user=bob');
    });

    test('once a ticket has expired, a client says so, and takes the ticket of a later kinit', async () => {
      setVariables(await hadoop.kinit('A.Lice', ['-l', '5s']));
      const cluster = await connected(hadoop.conf);
      await sleep(6000);
      await expectRefusal(status(), /ticket in \S+ has expired\. Run kinit again/);
      await expect(cluster.yarn.nodes()).rejects.toThrow('has expired');
      setVariables(hadoop.shell);
      expect(await cluster.yarn.nodes()).toHaveLength(1);
    });

    test("Hadoop's variables name a keytab, a principal with _HOST, and a proxy user", async () => {
      const name = `gateway/${(await canonicalName(hostname())).toLowerCase()}`;
      const KRB5KEYTAB = await hadoop.kdc.keytab(['first', name]);
      setVariables({
        ...hadoop.kdc.variables,
        KRB5KEYTAB,
        KRB5PRINCIPAL: `gateway/_HOST@${REALM}`,
        HADOOP_PROXY_USER: 'bob',
      });
      expect(await example(hadoop.conf)).toEqual(EXAMPLE_OUTPUT);
      expect(await run({}, '--', 'printenv', 'USER')).toMatchObject({ code: 0, stdout: 'bob\n' });
      await expectNothingLeft(hadoop, await connected(hadoop.conf));
    });

    test('a user who may not act for another is told so', async () => {
      const { code, stderr } = await status({}, '--proxy-user', 'bob');
      expect([code > 0, stderr]).toEqual([true, `yarnlet: User: A.Lice@${REALM} is not allowed to impersonate bob\n`]);
    });

    test('no token, ticket or key reaches the output, a page, an event, a log or a process list', async () => {
      const [out, keytab] = [tempDir(), hadoop.keytabs['A.Lice']];
      const script = `cat "$HADOOP_TOKEN_FILE_LOCATION" >"$1/task"; cat "\${HADOOP_TOKEN_FILE_LOCATION%/*}"/../*_000001/*tokens >"$1/master"
        ps axeww >"$1/processes"`;
      const job = { command: sh(script, out), files: [hadoop.kdc.profile] };
      const flags = ['--keytab', keytab, '--logs', `${out}/logs`, '--html', `${out}/page.html`, '--file', job.files[0]];
      const secrets = [
        readFileSync(keytab).subarray(-36, -4),
        readFileSync(hadoop.shell.KRB5CCNAME.slice(5)).subarray(-60, -28),
      ];
      const shown = [];
      function gather(...more) {
        const tokens = ['task', 'master'].flatMap((name) => [
          ...readCredentials(readFileSync(`${out}/${name}`)).tokens.values(),
        ]);
        expect(tokens.map(({ kind }) => kind)).toEqual(
          expect.arrayContaining(['HDFS_DELEGATION_TOKEN', 'YARN_AM_RM_TOKEN']),
        );
        secrets.push(...tokens.map(({ password }) => Buffer.from(password)));
        shown.push(readFileSync(`${out}/processes`), ...more);
      }

      const { code, stdout, stderr } = await run({}, ...flags, '--', ...job.command);
      expect(code).toBe(0);
      gather(stdout, stderr, readFileSync(`${out}/page.html`));
      const cluster = await connected(hadoop.conf);
      cluster.events$.subscribe((event) => shown.push(JSON.stringify(event)));
      gather(inspect([await cluster.submit(job), cluster], { depth: 12, maxArrayLength: null }));
      const logs = [`${out}/logs`, `${hadoop.directory}/logs`]
        .flatMap((directory) => readdirSync(directory, { recursive: true, withFileTypes: true }))
        .flatMap((entry) => (entry.isFile() ? `${entry.parentPath}/${entry.name}` : []));
      shown.push(...[...logs, ...hadoop.logFiles].map((file) => readFileSync(file)));

      const all = Buffer.concat(shown.map((each) => Buffer.from(each)));
      // Within longer base64, a secret may begin at any of three offsets.
      const spellings = (bytes) => [
        ...[bytes, bytes.toString('hex'), bytes.toString('hex').replace(/..(?!$)/g, '$& '), bytes.join()],
        ...[0, 1, 2].flatMap((at) => ['base64', 'base64url'].map((form) => bytes.subarray(at, at + 15).toString(form))),
      ];
      expect(secrets.flatMap(spellings).filter((spelling) => all.includes(spelling))).toEqual([]);
    });
  });

  describe('each mistake gets one message', () => {
    test('no ticket', () => {
      setVariables(hadoop.kdc.variables);
      return expectRefusal(status(), /holds no ticket\. Run kinit, or give a keytab/);
    });

    test('a principal that the keytab lacks', () =>
      expectRefusal(status({}, '--keytab', hadoop.keytabs.bob, '--principal', 'gateway'), /has no key .* for gateway/));

    test('a keytab that has been replaced', async () => {
      const keytab = await hadoop.kdc.keytab(['replaced']);
      await hadoop.kdc.admin('cpw', '-randkey', 'replaced');
      await expectRefusal(status({}, '--keytab', keytab), /has no key .* ask for a new keytab/);
    });

    test("a server's principal that is not the configured one", () =>
      expectRefusal(
        status({ 'yarn.resourcemanager.principal': `yarn/_HOST@${REALM}` }),
        /wrong principal: it says that it is "rm\/localhost", and yarn.resourcemanager.principal is yarn\/_HOST/,
      ));

    test("a server's principal in the wrong realm", () =>
      expectRefusal(
        status({ 'yarn.resourcemanager.principal': 'rm/_HOST@OTHER.TEST' }),
        /knows no principal rm\/localhost@OTHER.TEST\. Check yarn.resourcemanager.principal/,
      ));

    test('a configuration that does not ask for Kerberos', () =>
      expectRefusal(status({ 'hadoop.security.authentication': 'simple' }), /demands Kerberos, and hadoop.security/));

    function whenAhead(offset) {
      const words = ['--exclude-monotonic', '-f', offset, process.execPath, 'dist/bin/yarnlet.js', 'status'];
      return finished(spawn('faketime', [...words, '--connect', hadoop.conf]));
    }

    test('a skewed clock, which the KDC notices', async () => {
      setVariables({ ...(await hadoop.kinit()), KRB5_CONFIG: hadoop.kdc.profileWith('kdc_timesync = 0') });
      await expectRefusal(whenAhead('+10m'), /clock is too far .* NTP/);
    });

    test('a skewed clock, which only the server notices', async () => {
      // With a ticket for its RPC and one for its web side at hand, the KDC is not asked again.
      await status();
      expect(await yarnlet('snapshot', '--connect', hadoop.conf, `${tempDir()}/cluster.json`)).toMatchObject({
        code: 0,
      });
      await expectRefusal(whenAhead('+10m'), /clock is too far .* NTP/);
    });

    test('a KDC that does not answer', async () => {
      setVariables({ KRB5_CONFIG: hadoop.kdc.profileWith('', ...(await freePorts(1))) });
      expect((await status({}, '--keytab', hadoop.keytabs.bob)).stderr).toMatch(
        /^yarnlet: No Kerberos KDC answers.*\n$/,
      );
    });

    test('a missing library', () => {
      setVariables({ YARNLET_GSSAPI_LIBRARY: `${tempDir()}/absent.so` });
      return expectRefusal(status(), /absent.so does not load\. Install libgssapi-krb5-2/);
    });

    test('an untrusted certificate, whatever Node has been told', async () => {
      setVariables({ NODE_TLS_REJECT_UNAUTHORIZED: '0', NODE_NO_WARNINGS: '1' });
      const another = (await makeAuthority(tempDir())).path('ca.pem');
      for (const location of [undefined, another]) {
        const running = run({ [`${TRUSTSTORE}location`]: location }, '--file', another, '--', 'true');
        await expectRefusal(running, /certificate of \S+ is not trusted .* set ssl.client.truststore.location/);
      }
    });
  });

  test('a truststore may be PEM or PKCS12, which needs its password', async () => {
    const home = async (location, password) => {
      const conf = hadoop.confDir({ [`${TRUSTSTORE}location`]: location, [`${TRUSTSTORE}password`]: password });
      return (await new WebHdfs(await readSettings(conf)).status('/user/alice')).type;
    };
    const pkcs12 = await hadoop.authority.truststore('pkcs12');
    expect([await home(hadoop.authority.path('ca.pem')), await home(pkcs12, STORE_PASSWORD)]).toEqual([
      'DIRECTORY',
      'DIRECTORY',
    ]);
    await expect(home(pkcs12)).rejects.toThrow('password is not set');
    await expect(home(hadoop.settings[`${TRUSTSTORE}location`], 'guess')).rejects.toThrow('password is wrong');
    await expect(home(hadoop.kdc.profile)).rejects.toThrow('it is not JKS, PKCS12 or PEM');
  });
});
