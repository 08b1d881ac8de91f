// What ContainerManagementProtocol promises, after its Javadoc and that of ContainerLaunchContext and
// LocalResourceVisibility. A process, a download and a directory are seen at their ports.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Completion } from '../../records/container.ts';
import {
  applicationOfContainer,
  attemptNumber,
  attemptNumberOfContainer,
  attemptOfContainer,
  type ContainerId,
  type NodeId,
} from '../../records/ids.ts';
import type { Launch, LaunchSpec } from '../../records/launch.ts';
import { type ResourceRequest, resourceRequest, scopeOf } from '../../records/local-resource.ts';
import type { ContainerManagerMessage, StartReply, TrackerMessage } from '../../records/node-manager-messages.ts';
import type { DirectoryAnswer, DownloadAnswer, ProcessAnswer } from '../../records/ports.ts';
import type { NodeRegistryMessage, RMNodeEvent } from '../../records/resource-manager-messages.ts';
import { canonicalText } from '../../runtime/canonical.ts';
import type { Effect } from '../../runtime/effects.ts';
import { mayBeKilled, mayFailToLocalize } from './causes.ts';
import { AT, always, eventually, idAt, isInCluster, nodeAt, type Section, watch } from './clause.ts';
import {
  applicationIn,
  attemptIn,
  type Copy,
  containerIn,
  type History,
  judgedApplications,
  type NodeHistory,
  nodeIn,
} from './history.ts';

const asAsked = always(
  'processes-run-as-asked',
  'A container runs once, or as its retry policy says, with the command, user and files that it was started with.',
);
const undisturbed = always(
  'processes-are-left-alone',
  'A container is refused or killed only for a cause, and its files and directory stay for as long as it runs.',
);

const trueEnds = always(
  'nodes-tell-how-it-ended',
  'A process that ends by itself keeps its exit status, and any other end has a reason in words.',
);

/** A launch context may hold secrets, so only its digest is kept. */
const digestOf = ({ user, spec }: Omit<Launch, 'links'>): string =>
  bytesToHex(sha256(utf8ToBytes(canonicalText([user, spec])))).slice(0, 12);

/** Undefined if that depends on the exit code or on the time. */
function hasRetry({ retry }: LaunchSpec, runs: number): boolean | undefined {
  if (retry?.exitCodes || retry?.failuresValidityMs !== undefined) return undefined;
  return retry !== undefined && runs <= (retry.maxRetries ?? Infinity);
}

const copyOf = ({ key, scope }: ResourceRequest): Copy =>
  'applicationId' in scope ? { key, applicationId: scope.applicationId } : { key };

function flawIn(history: History, node: NodeHistory, launch: Launch): string | undefined {
  const { id } = launch.container;
  const { runs, hasRetry, exitStatus, launchContexts } = containerIn(history, id);
  // A node that has been stopped has forgotten what it ran.
  if (runs && !(hasRetry !== false && exitStatus) && !node.troubled)
    return 'runs again, though no retry policy says so';
  if (!launchContexts?.has(digestOf(launch))) return 'runs something that it was not started with';
  if (!node.directories.get(applicationOfContainer(id))) return "runs before its application's directory is there";
  const [name] =
    Object.entries(launch.spec.resources ?? {}).find(([name, { visibility, ...source }]) => {
      const { key } = resourceRequest(scopeOf(launch, visibility), source);
      return node.copies.get(launch.links[name] ?? '')?.key !== key;
    }) ?? [];
  return name === undefined ? undefined : `runs without the file ${name} that it asked for`;
}

function flawInEnd(history: History, node: NodeHistory, { id, exitStatus, diagnostics }: Completion) {
  const { exitStatus: own, killed, hasRetry, runs } = containerIn(history, id);
  if (exitStatus < 0 && diagnostics === '') return `ends with ${exitStatus}, and without a word of why`;
  // A node that restarts may have been killing it, and one that is to run again may be killed in between.
  const isOwnEnd = own !== undefined && !killed && !node.restarted && runs === 1 && (own === 0 || hasRetry === false);
  return isOwnEnd && own !== exitStatus ? `exited with ${own}, and its node says ${exitStatus}` : undefined;
}

/** No container is stored, and only the master that was told of its end could say so after a restart. */
function mayBeTakenBack(history: History, id: ContainerId): boolean {
  const { interrupted, terms, attempts } = applicationIn(history, applicationOfContainer(id));
  const hasLaterAttempt = [...attempts.keys()].some((each) => attemptNumber(each) > attemptNumberOfContainer(id));
  const isUnnamed = !attempts.get(attemptOfContainer(id))?.namedContainers;
  return Boolean(interrupted && (hasLaterAttempt ? terms?.keepContainers : isUnnamed));
}

function noteLoss(history: History, node: NodeHistory, what: string, uses: (id: ContainerId) => boolean): void {
  for (const id of [...node.processes.keys()].filter(uses))
    undisturbed.breach(history, applicationOfContainer(id), `${id} still runs, and ${what} is deleted.`);
}

function readRequest(history: History, { request }: Effect & { type: 'OPEN' }, node: NodeHistory): void {
  if (request.port === 'process') {
    const { launch } = request;
    const { id } = launch.container;
    const flaw = flawIn(history, node, launch);
    if (flaw) asAsked.breach(history, applicationOfContainer(id), `${id} ${flaw}.`);
    const container = containerIn(history, id);
    container.runs = (container.runs ?? 0) + 1;
    container.hasRetry = hasRetry(launch.spec, container.runs);
    node.processes.set(id, Object.values(launch.links));
  } else if (request.port === 'download') node.downloads.set(request.downloadId, copyOf(request.resource));
  else if (request.port === 'delete') {
    node.copies.delete(request.path);
    noteLoss(history, node, 'one of its files', (id) => node.processes.get(id)?.includes(request.path) === true);
  } else if (request.port === 'directory') {
    const { action, applicationId } = request;
    if (action === 'create') node.directories.set(applicationId, node.directories.get(applicationId) ?? false);
    else if (node.directories.delete(applicationId))
      noteLoss(history, node, 'its directory', (id) => applicationOfContainer(id) === applicationId);
  }
}

/** Where the nodes are outside the system, their reports are all that is known of their processes. */
function noteReported(history: History, from: string, startedOn: NodeId, completed: readonly Completion[]): void {
  for (const { id, exitStatus } of isInCluster(from) ? [] : completed)
    Object.assign(containerIn(history, id), { startedOn, exitStatus });
}

const watchers = [
  ...watch<ContainerManagerMessage | { type: 'STOP_DAEMON' | 'RESTART_DAEMON' }>(AT.node, {
    START_CONTAINER(history, start, { from, to }) {
      const { id } = start.container;
      const container = containerIn(history, id);
      container.startedOn = nodeAt(to);
      container.launchContexts = new Set(container.launchContexts).add(digestOf(start));
      if (start.spec.command.kind === 'actor') container.isActor = true;
      if (AT.attempt.test(from)) attemptIn(history, attemptOfContainer(id)).masterContainer = id;
      else if (start.container.resource.memory > (container.grantedMemory ?? 0)) container.ungranted = true;
    },
    STOP_CONTAINER(history, { containerId }) {
      const container = containerIn(history, containerId);
      if (container.startedOn) container.stopped = true;
    },
    CONTAINER_DONE(history, { completion }, { to }) {
      const flaw = flawInEnd(history, nodeIn(history, nodeAt(to)), completion);
      if (flaw) trueEnds.breach(history, applicationOfContainer(completion.id), `${completion.id} ${flaw}.`);
    },
    STOP_DAEMON(history, _, { to }) {
      const node = nodeIn(history, nodeAt(to));
      for (const each of [node.downloads, node.copies, node.directories, node.processes]) each.clear();
      node.unhealthy = undefined;
    },
    RESTART_DAEMON(history, _, { to }) {
      const node = nodeIn(history, nodeAt(to));
      node.restarted = true;
      node.unhealthy = undefined;
      node.downloads.clear();
    },
  }),
  ...watch<StartReply>(AT.anywhere, {
    LAUNCHED(history, { containerId }, { from }) {
      if (AT.node.test(from)) containerIn(history, containerId).launched = true;
    },
    LAUNCH_FAILED(history, { containerId: id, diagnostics }, { from, to }) {
      if (!AT.node.test(from)) return;
      const container = containerIn(history, id);
      if ((container.grantedOn || AT.attempt.test(to)) && !mayBeKilled(history, id))
        undisturbed.breach(history, applicationOfContainer(id), `${id} is refused for no cause: ${diagnostics}`);
      container.refused = true;
    },
  }),
  ...watch<Effect>(/^nm\/[^/]+\/(launcher|localizer|tracker|application_\w+)$/, {
    OPEN: (history, effect, { to }) => readRequest(history, effect, nodeIn(history, nodeAt(to))),
  }),
  ...watch<Effect | ProcessAnswer>(AT.launcher, {
    CANCEL(history, { name: id }) {
      containerIn(history, id).killed = true;
      if (!mayBeKilled(history, id))
        undisturbed.breach(history, applicationOfContainer(id), `${id} is killed for no cause.`);
    },
    PROCESS_EXITED(history, { containerId, exitStatus }, { to }) {
      containerIn(history, containerId).exitStatus = exitStatus;
      nodeIn(history, nodeAt(to)).processes.delete(containerId);
    },
  }),
  ...watch<Effect | DownloadAnswer>(AT.localizer, {
    CANCEL(history, { name }, { to }) {
      const download = nodeIn(history, nodeAt(to)).downloads.get(Number(/\d+$/.exec(name)));
      if (download) download.cancelled = true;
    },
    DOWNLOADED(history, { downloadId, copy }, { to }) {
      const { downloads, copies } = nodeIn(history, nodeAt(to));
      copies.set(copy.path, { key: '', ...downloads.get(downloadId), cancelled: undefined });
      downloads.delete(downloadId);
    },
    DOWNLOAD_FAILED(history, { downloadId }, { to }) {
      const node = nodeIn(history, nodeAt(to));
      if (!node.downloads.get(downloadId)?.cancelled) node.downloadFailed = true;
      node.downloads.delete(downloadId);
    },
  }),
  ...watch<TrackerMessage>(AT.tracker, {
    RECOVERED: (history, { resource, copy }, { to }) =>
      nodeIn(history, nodeAt(to)).copies.set(copy.path, copyOf(resource)),
  }),
  ...watch<DirectoryAnswer>(AT.application, {
    APPLICATION_INITED(history, _, { to }) {
      const { directories } = nodeIn(history, nodeAt(to));
      const applicationId = to.slice(to.lastIndexOf('/') + 1);
      if (directories.has(applicationId)) directories.set(applicationId, true);
    },
  }),
  ...watch<RMNodeEvent>(AT.rmNode, {
    STATUS_UPDATE: (history, { completed }, { from, to }) =>
      noteReported(history, from, idAt(AT.rmNode, to), completed),
  }),
  ...watch<NodeRegistryMessage>(AT.nodes, {
    REGISTER_NODE: (history, { node, completed = [] }, { from }) => noteReported(history, from, node.id, completed),
  }),
];

export const processes: Section = {
  watchers,
  invariants: [
    asAsked.invariant,
    undisturbed.invariant,
    trueEnds.invariant,
    eventually(
      'launched-containers-run',
      'A container that its node has taken runs, unless it is killed, a file cannot be fetched, or others fill the node.',
      function* (history, { isBusy }) {
        const all = judgedApplications(history).flatMap(([, { containers }]) => [...containers]);
        const hasActors = new Set(all.flatMap(([, { isActor, startedOn }]) => (isActor ? [startedOn] : [])));
        for (const [id, { launched, runs, startedOn: node = '' }] of all) {
          const mayWait = isBusy(node) || hasActors.has(node) || history.nodes.get(node)?.processes.size;
          if (launched && !runs && !mayWait && !mayBeKilled(history, id) && !mayFailToLocalize(history, id))
            yield `${node} has taken ${id}, and never runs it.`;
        }
      },
    ),
    eventually(
      'ended-work-leaves-nodes',
      'A process that was stopped or reported over does not run on, and an application that has ended leaves nothing.',
      function* (history, { isBusy, isHeard }) {
        const judged = new Map(judgedApplications(history));
        const hasEnded = (id = ''): boolean => judged.get(id)?.result !== undefined;
        for (const [node, { processes, directories, copies, restarted }] of history.nodes) {
          for (const id of processes.keys()) {
            const applicationId = applicationOfContainer(id);
            const { killed, stopped, reported } = judged.get(applicationId)?.containers.get(id) ?? {};
            const isOver =
              isHeard(node) && ((reported !== undefined && !mayBeTakenBack(history, id)) || hasEnded(applicationId));
            // A node that was stopped in between may have been given the same container again.
            const isStopped = stopped && !history.nodes.get(node)?.troubled;
            if (!killed && (isStopped || isOver)) yield `${id} is over, and its process runs on.`;
          }
          if (!isHeard(node) || isBusy(node) || processes.size > 0) continue;
          for (const id of directories.keys())
            if (hasEnded(id)) yield `${id} has ended, and ${node} keeps its directory.`;
          // Its host clears away a copy that arrived just as the node restarted.
          for (const { applicationId: id } of restarted ? [] : copies.values())
            if (hasEnded(id)) yield `${id} has ended, and ${node} keeps one of its files.`;
        }
      },
    ),
  ],
};
