// Hadoop gives an unmanaged master's token only to a caller whose name is the application's user, and it compares
// `alice@REALM` with `alice` (YARN-2892). So under Kerberos the application has a managed master's container, in which
// a shell hands its token to the master in this process, and then waits.
import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded } from '../../hadoop/wire/convert/reports.ts';
import { readCredentials, readTokens, type Token, TokenKind, writeCredentials } from '../../hadoop/wire/credentials.ts';
import type { ManagedMaster } from '../../records/application.ts';
import type { ApplicationId, ContainerId } from '../../records/ids.ts';
import type { RemoteApplication, RemoteContainer } from '../../records/reports.ts';
import { ClusterError, messageOf } from '../../runtime/errors.ts';
import { readLog } from './node-logs.ts';
import type { RemoteSettings } from './settings.ts';
import { pollDelay, type YarnClient } from './yarn-client.ts';

/** The scheduler rounds this up to its minimum. */
const RESOURCE = { memory: 128, vcores: 1 };
/** Room for the tokens that the ResourceManager adds. */
const ADDED_BYTES = 1024;
const MARK_BYTES = 16;

/**
 * Its log is the only way back, and others may read that. So it writes the start of its token file under a one-time
 * pad, which comes further on in the same file, after the mark `$1`. `$2` is the pad's length in digits.
 */
const SCRIPT = `LC_ALL=C
file=$(od -An -v -tx1 "$HADOOP_TOKEN_FILE_LOCATION" | tr -d ' \\n')
plain=\${file%%"$1"*} pad=\${file#*"$1"}
for ((at = 0; at < \${#plain} && at < $2; at += 2)); do printf -v sealed %s%02x "$sealed" $((0x\${plain:at:2} ^ 0x\${pad:at:2})); done
echo "$sealed"
trap 'exit 0' TERM
while :; do sleep 3600 & wait; done`;

/** Hadoop's diagnostics once the container has been granted, which are no reason for a wait. */
export const IS_STARTING = /waiting for AM container to (be launched|Register)/;

export const needsMasterContainer = ({ security }: RemoteSettings): boolean =>
  !!security.kerberos && !security.realUser;

export class MasterContainer {
  /** For the submission. */
  readonly master: ManagedMaster;
  readonly #pad: Buffer;
  readonly #settings: RemoteSettings;
  readonly #yarn: YarnClient;
  #id: ContainerId | undefined;

  constructor(settings: RemoteSettings, yarn: YarnClient, credentials: Buffer) {
    this.#settings = settings;
    this.#yarn = yarn;
    this.#pad = randomBytes(credentials.length + ADDED_BYTES);
    const mark = randomBytes(MARK_BYTES);
    const secrets = new Map([['yarnlet.pad', Buffer.concat([mark, this.#pad])]]);
    const argv = ['/bin/bash', '-c', SCRIPT, 'yarnlet-master', mark.toString('hex'), `${2 * this.#pad.length}`];
    const withPad = writeCredentials({ tokens: readCredentials(credentials).tokens, secrets }).toString('base64');
    this.master = {
      managed: true,
      resource: RESOURCE,
      launch: { command: { kind: 'exec', argv }, credentials: withPad },
    };
  }

  get wasGranted(): boolean {
    return this.#id !== undefined;
  }

  /** Resolves with the token; or without, when the application has ended or is to be killed. */
  async started(
    id: ApplicationId,
    killed: AbortSignal,
  ): Promise<{ application: RemoteApplication; masterToken?: Token }> {
    for (let polls = 0, grantedAt = 0; ; await sleep(pollDelay(polls++))) {
      const application = await this.#yarn.application(id);
      if (killed.aborted || hasEnded(application)) return { application };
      const [container] = application.currentAttempt ? await this.#yarn.containers(application.currentAttempt) : [];
      if (!container) continue;
      if (container.id !== this.#id) [this.#id, polls, grantedAt] = [container.id, 0, performance.now()];
      let why = 'it has written nothing';
      const masterToken = await this.#tokenOf(container, killed).catch((failure) => {
        // A node has no log until the container runs.
        if (!(failure instanceof ClusterError) && !killed.aborted) throw failure;
        why = messageOf(failure);
      });
      if (masterToken) return { application, masterToken };
      if (performance.now() - grantedAt > this.#settings.retry.timeoutMs) {
        throw new ClusterError(`The master's container, ${container.id}, did not hand over its token: ${why}`);
      }
    }
  }

  /** Once its master has unregistered. Otherwise the ResourceManager would wait ten minutes for it to exit. */
  async stop(): Promise<void> {
    // It has gone already if the application was killed.
    if (this.#id) await this.#yarn.terminate(this.#id).catch(() => {});
  }

  async #tokenOf({ id, httpAddress }: RemoteContainer, signal: AbortSignal): Promise<Token | undefined> {
    const log = await text(readLog(this.#settings, { containerId: id, httpAddress, name: 'stdout', signal }));
    const sealed = /^([\da-f]+)\n/m.exec(log)?.[1];
    if (!sealed) return undefined;
    const plain = Buffer.from(sealed, 'hex').map((byte, at) => byte ^ (this.#pad[at] ?? 0));
    return readTokens(plain).find(({ kind }) => kind === TokenKind.MASTER);
  }
}
