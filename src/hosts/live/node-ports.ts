import { nanoid } from 'nanoid';
import { CopyStore } from '../../cache/disk/copy-store.ts';
import { removeTree } from '../../cache/disk/files.ts';
import type { StateDirectory } from '../../cache/disk/state-directory.ts';
import { DownloadError } from '../../cache/download/failure.ts';
import { type DownloadPolicy, downloadPolicy } from '../../cache/download/policy.ts';
import { shownUrl } from '../../cache/download/source.ts';
import { DEFAULT_CLUSTER_CONFIG, type NodeConfig } from '../../records/cluster-config.ts';
import { type ApplicationId, applicationOfContainer, type ContainerId, type NodeId } from '../../records/ids.ts';
import type { DirectoryAnswer, DownloadAnswer, DownloadRequest } from '../../records/ports.ts';
import { messageOf } from '../../runtime/errors.ts';
import type { ApplicationIo } from './io/application-io.ts';
import { KeptLogs } from './io/kept-logs.ts';
import type { Ports } from './live-system.ts';
import { type FileSystemFor, NodeCopies } from './node-copies.ts';
import { Containers } from './process/containers.ts';
import { inheritedEnvironment } from './process/inherited-environment.ts';
import type { ProcessLaunch } from './process/invocation.ts';
import { MemoryMonitor } from './process/memory-monitor.ts';
import { Pipes } from './process/pipes.ts';
import { Reaper } from './process/reaper.ts';
import { Spawner } from './process/spawner.ts';
import { WorkDirectories } from './process/work-directories.ts';
import { makeRunDirectories, sweepDeadRuns } from './run-directories.ts';

/** Of the nodes' configuration, it takes what concerns processes. The defaults are Hadoop's. */
export interface NodePortsOptions extends Partial<NodeConfig> {
  /** Keeps the public and private caches between runs, and the logs unless `logDir` is given. */
  readonly stateDir?: string;
  /** Default: a new private directory among the temporary files. */
  readonly logDir?: string;
  /** How many ended applications' logs are kept, unless `logDir` is given. */
  readonly logsKept?: number;
  /** More variables for a container. Its own replace them, apart from those that start with `NM_`. */
  readonly environment?: (launch: ProcessLaunch) => Readonly<Record<string, string>>;
  /** A credentials file in base64, in place of the launch's own. What it gives shows in no event. */
  readonly credentials?: (launch: ProcessLaunch) => string | undefined;
  /** Without it, only local files and HTTP are fetched. */
  readonly fileSystemFor?: FileSystemFor;
  readonly downloads?: Partial<DownloadPolicy>;
  /** Called before each download. What it throws fails that download. */
  readonly beforeDownload?: (request: DownloadRequest) => void | Promise<void>;
}

export type NodePorts = Awaited<ReturnType<typeof openNodePorts>>;

/** The disk, the network and the processes of every node in one cluster. */
export async function openNodePorts(options: NodePortsOptions = {}) {
  const policy = downloadPolicy(options.downloads);
  const state = options.stateDir === undefined ? undefined : await openState(options.stateDir);
  const runId = nanoid();
  const namedLogRoot = options.logDir ?? (options.stateDir === undefined ? undefined : `${options.stateDir}/logs`);
  let directories: ReturnType<typeof makeRunDirectories>;
  try {
    directories = makeRunDirectories(runId, state?.copies.directory, namedLogRoot);
  } catch (failure) {
    await state?.close();
    throw failure;
  }
  const { scratch, logRoot, plainLogRoot } = directories;

  const { logsKept = DEFAULT_CLUSTER_CONFIG.maxCompletedApplications } = options;
  const keptLogs = options.logDir === undefined ? new KeptLogs(logRoot, logsKept, state?.copies.directory) : undefined;
  const reaper = new Reaper(runId, scratch);
  const spawner = new Spawner(() => reaper.marker());
  const copies = new NodeCopies(new CopyStore(scratch), state?.copies, policy, options.fileSystemFor);
  const config = { ...DEFAULT_CLUSTER_CONFIG.node, ...options };
  const memory = config.enforceMemory ? new MemoryMonitor(config.memoryCheckIntervalMs) : undefined;
  const logDir = (id: ContainerId, root = logRoot): string => `${root}/${applicationOfContainer(id)}/${id}`;
  const applicationDir = (nodeId: NodeId, id: ApplicationId): string =>
    // A colon or a comma, as in host:port, would split a class path or LOCAL_DIRS.
    `${scratch}/${nodeId.replace(/[^\w.-]/g, '_')}/${id}`;
  const inherited = inheritedEnvironment();
  const ownApplications = new Map<ApplicationId, ApplicationIo>();
  const workDirectories = new WorkDirectories();
  const containers = new Containers({
    killDelayMs: config.killDelayMs,
    workDirectories,
    spawner,
    reaper,
    memory,
    keepsAllLogs: keptLogs === undefined,
    pipes: new Pipes(`${scratch}/@pipes`),
    ioOf: ({ container }) => ownApplications.get(applicationOfContainer(container.id)),
    copies,
    directories({ container: { id, nodeId }, spec }) {
      const application = applicationDir(nodeId, applicationOfContainer(id));
      const log = logDir(id, spec.command.kind === 'shell' ? plainLogRoot : logRoot);
      return { application, work: `${application}/${id}`, log };
    },
    surroundings: (launch) => ({
      inherited,
      whitelist: config.envWhitelist,
      extra: options.environment?.(launch) ?? {},
      credentials: options.credentials?.(launch),
      marker: reaper.marker(),
    }),
  });

  const clearing = new Map<NodeId, Promise<void>>();
  function removeApplication(nodeId: NodeId, id: ApplicationId): Promise<void> {
    copies.noteLeft(nodeId, id);
    return workDirectories.removeApplication(applicationDir(nodeId, id));
  }

  const ports: Ports = {
    async download(request, { signal, answer }) {
      const { downloadId } = request;
      try {
        await options.beforeDownload?.(request);
        const { path, size } = await copies.download(request, signal);
        // Nobody may be left to hear of it.
        if (signal.aborted) await copies.delete(path);
        signal.throwIfAborted();
        answer<DownloadAnswer>({ type: 'DOWNLOADED', downloadId, copy: { path, size } });
      } catch (failure) {
        const prefix =
          failure instanceof DownloadError ? '' : `Cannot fetch ${shownUrl(request.resource.source.url)}: `;
        answer<DownloadAnswer>({ type: 'DOWNLOAD_FAILED', downloadId, diagnostics: prefix + messageOf(failure) });
      }
    },
    delete: ({ path }) => copies.delete(path),
    async directory({ action, nodeId, applicationId }, { answer }) {
      if (action === 'remove') return removeApplication(nodeId, applicationId);
      if (clearing.has(nodeId)) await clearing.get(nodeId);
      copies.noteArrived(nodeId, applicationId);
      // The first container to start makes the directory along with its own, and can say why if that fails.
      answer<DirectoryAnswer>({ type: 'APPLICATION_INITED' });
    },
    process({ launch }, call) {
      keptLogs?.noteStarted(applicationOfContainer(launch.container.id));
      return containers.run(launch, call);
    },
    resize: async ({ containerId, resource }) => containers.resize(containerId, resource.memory),
  };

  const close = async (): Promise<void> => {
    await Promise.allSettled(clearing.values());
    await Promise.all([copies.close(), memory?.close(), spawner.close(), keptLogs?.close()]);
    await Promise.all([removeTree(scratch), reaper.close()]);
    directories.tidyUp();
    await state?.close();
  };
  let closing: Promise<void> | undefined;
  return {
    ports,
    logRoot,
    /** Absent if the user named the directory, which is then theirs to clear. */
    keptLogs,
    /** The applications that were submitted in this process, while they last. */
    ownApplications,
    /** Holds a container's `stdout` and `stderr`. */
    logDir: (id: ContainerId) => logDir(id),
    /** What an application's containers on a node see as `LOCAL_DIRS`. */
    applicationDir,
    /** The copies that `stateDir` holds for a node, least recently used first. Call it before the first download. */
    recovered: (nodeId: NodeId) =>
      copies.recovered(nodeId).map(({ resource, path, size }) => ({ resource, copy: { path, size } })),
    /**
     * Removes what a stopped node's applications left, once its processes and downloads have `ended`. Until then no
     * application starts on that node, so a NodeManager may take its place at once.
     */
    clearNode(nodeId: NodeId, ended: Promise<void>): Promise<void> {
      const cleared = Promise.all([clearing.get(nodeId), ended]).then(async () => {
        await Promise.all(copies.applicationsOn(nodeId).map((id) => removeApplication(nodeId, id)));
        await copies.takeBack(nodeId);
      });
      clearing.set(nodeId, cleared);
      return cleared;
    },
    /** For a node that has restarted: the copies that its tracker does not know are `recovered` again, or removed. */
    takeBackCopies: (nodeId: NodeId, known: ReadonlySet<string>) => copies.takeBack(nodeId, known),
    /** A private directory that goes when the cluster does, however it ends. */
    scratchDir: scratch,
    /** The private part of the state directory, which this process has locked. */
    storeDir: state?.copies.directory,
    /** Says whether the container was running. */
    signal: (id: ContainerId, signal: NodeJS.Signals) => containers.signal(id, signal),
    /** Variables that make another process, and all that it starts, end with this cluster. */
    adopt: () => reaper.marker(),
    processCount: () => containers.count,
    /** Call it once the system has stopped. It removes the scratch files, and ends any process that left its group. */
    close: () => (closing ??= close()),
  };
}

/** Opens the directory, and ends whatever a run that died in it left behind. */
async function openState(stateDir: string): Promise<StateDirectory> {
  const { openStateDirectory } = await import('../../cache/disk/state-directory.ts');
  const state = await openStateDirectory(stateDir, 'cluster');
  await sweepDeadRuns(state.copies.directory);
  return state;
}
