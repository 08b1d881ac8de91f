// Submits applications over Hadoop RPC, and keeps their tasks' logs here.
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { PRIVATE_DIRECTORY } from '../../cache/disk/files.ts';
import { DownloadError } from '../../cache/download/failure.ts';
import { KeptLogs, makeTemporaryLogRoot } from '../../hosts/live/io/kept-logs.ts';
import { isCopiedAtAnySize } from '../../hosts/live/io/task-limits.ts';
import { DEFAULT_CLUSTER_CONFIG } from '../../records/cluster-config.ts';
import { ExitStatus } from '../../records/container.ts';
import { applicationOfContainer } from '../../records/ids.ts';
import { describeResource, fitsIn, type Resource } from '../../records/resource.ts';
import { InputError, messageOf } from '../../runtime/errors.ts';
import type { SubmittingClient } from '../cluster-client.ts';
import { warnByDefault } from '../defaults.ts';
import type { ClusterSettings } from '../options.ts';
import { clientSettings, KILLED_BY_USER } from '../submission.ts';
import { launchSpecOf } from '../task.ts';
import { removeAbandoned } from './abandoned-staging.ts';
import { rpcClient } from './client.ts';
import { InputRelay } from './input-relay.ts';
import { JobTokens } from './job-tokens.ts';
import { IS_STARTING, MasterContainer, needsMasterContainer } from './master-container.ts';
import type { RemoteSettings } from './settings.ts';
import { Staging } from './staging.ts';
import { UnmanagedMasters } from './unmanaged-masters.ts';
import type { YarnClient } from './yarn-client.ts';

function demandRoom({ resource }: { resource: Resource }, maximum: Resource): void {
  if (fitsIn(resource, maximum, 'default')) return;
  throw new InputError(
    `No node could ever hold ${describeResource(resource)}: the most is ${describeResource(maximum)}.`,
  );
}

export function submittingRpcClient(
  settings: RemoteSettings,
  yarn: YarnClient,
  { logDir, onWarning: warn = warnByDefault }: Pick<ClusterSettings, 'logDir' | 'onWarning'>,
): SubmittingClient {
  let logRoot = logDir && resolve(logDir);
  /** For a directory of our own making. */
  let keptLogs: KeptLogs | undefined;
  if (logRoot) mkdirSync(logRoot, { recursive: true, mode: PRIVATE_DIRECTORY });
  let stopRemoving: (() => Promise<void>) | undefined;
  const masters = new UnmanagedMasters(warn);
  const client = rpcClient(settings, yarn);
  return {
    ...client,
    why: async (id) => (await client.why(id)).filter(({ message }) => !IS_STARTING.test(message)),
    system: masters.live.system,
    keepsAllLogs: !!logRoot,
    logDir(id) {
      if (logRoot === undefined) {
        logRoot = makeTemporaryLogRoot();
        keptLogs = new KeptLogs(logRoot, DEFAULT_CLUSTER_CONFIG.maxCompletedApplications);
      }
      return `${logRoot}/${applicationOfContainer(id)}/${id}`;
    },
    // Nobody can be asked how a container ended once its application has.
    endOf: () => ({
      exitStatus: ExitStatus.KILLED_AFTER_APP_COMPLETION,
      diagnostics: 'Killed because its application ended.',
    }),
    async run(options, prepare, submitted, io) {
      const { name = 'yarnlet', queue = 'default', priority, tags, user = settings.user, managed } = options;
      if (managed) throw new InputError('A master that runs in this process cannot be managed by another cluster.');
      if (user !== settings.user) {
        throw new InputError(
          `A job runs as its connection's user. To run one as ${user}, give that name to \`connect\`.`,
        );
      }
      const [{ id, maximum }, nodes] = await Promise.all([yarn.newApplication(), yarn.nodes()]);
      stopRemoving ??= removeAbandoned(settings, yarn);
      const staging = new Staging(settings, id, warn);
      const tokens = new JobTokens(settings);
      const killing = new AbortController();
      submitted.id = id;
      submitted.killed.addEventListener('abort', () => {
        staging.abort();
        tokens.abort();
        killing.abort(KILLED_BY_USER);
      });
      let input: InputRelay | undefined;
      let container: MasterContainer | undefined;
      try {
        const command = await prepare({
          user,
          client: clientSettings(nodes),
          launchSpec: (task) =>
            launchSpecOf(task, async ({ source }, type) => {
              const staged = await staging.place(source, type, isCopiedAtAnySize(type, io.isSingleTask));
              return { type, ...staged, visibility: 'APPLICATION' };
            }),
          demandRoom: (request) => demandRoom(request, maximum),
        });
        submitted.killed.throwIfAborted();
        const credentials = await tokens.forSubmission(staging.filesystems);
        submitted.killed.throwIfAborted();
        // Its tasks would wait for ever for the rest of their input.
        input = io.input && new InputRelay(io, io.input, staging, () => killing.abort(io.failure));
        container =
          credentials && needsMasterContainer(settings) ? new MasterContainer(settings, yarn, credentials) : undefined;
        const mastering = container
          ? { master: container.master, maxAttempts: 1 }
          : { master: { managed: false as const } };
        await yarn.submit({ id, name, queue, priority, tags, type: 'yarnlet', ...mastering }, credentials);
        const launch = {
          id,
          command,
          maximum,
          killed: killing.signal,
          settings,
          yarn,
          staging,
          tokens,
          container,
          io,
          input,
        };
        const { finalStatus, diagnostics } = await masters.run(launch);
        return { id, finalStatus, diagnostics, attempts: 1 };
      } catch (failure) {
        // As on the embedded cluster, these end the job, and are no exception.
        if (submitted.killed.aborted) return { id, finalStatus: 'KILLED', diagnostics: KILLED_BY_USER, attempts: 0 };
        if (failure instanceof DownloadError)
          return { id, finalStatus: 'FAILED', diagnostics: failure.message, attempts: 0 };
        throw failure;
      } finally {
        keptLogs?.noteEnded(id);
        await input?.close();
        await staging.remove().catch((failure) => warn(`the staged files of ${id} remain: ${messageOf(failure)}`));
        await tokens
          .cancel(container?.wasGranted)
          .catch((failure) => warn(`the tokens of ${id} remain valid: ${messageOf(failure)}`));
      }
    },
    async close() {
      await stopRemoving?.();
      yarn.close();
      await Promise.all([masters.live.stop(), keptLogs?.close()]);
    },
  };
}
