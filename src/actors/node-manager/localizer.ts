import { nm } from '../../records/addresses.ts';
import type { NodeId } from '../../records/ids.ts';
import type { ResourceRequest } from '../../records/local-resource.ts';
import type { LocalizerMessage } from '../../records/node-manager-messages.ts';
import { OrderedMap } from '../../runtime/canonical.ts';
import { cancel, open } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';

export interface LocalizerInput {
  readonly nodeId: NodeId;
  readonly maxDownloads: number;
}

export interface LocalizerState extends LocalizerInput {
  /** Each requester's waiting downloads. Requesters take turns, so one with many files holds up nobody. */
  readonly lanes: OrderedMap<string, OrderedMap<number, ResourceRequest>>;
  /** The requester of each waiting download. */
  readonly waiting: Map<number, string>;
  /** The cache key of each download under way. */
  readonly active: Map<number, string>;
}

const requestName = (downloadId: number): string => `download/${downloadId}`;

/** Frees the download's slot, and gives its key. */
function finish({ active }: LocalizerState, downloadId: number): string {
  const key = active.get(downloadId) ?? '';
  active.delete(downloadId);
  return key;
}

const summarize = ({ active, waiting }: LocalizerState) => ({ downloading: active.size, waiting: waiting.size });

export interface LocalizerOptions {
  /** Runs when a requester has no download left waiting (YARN-293). */
  readonly closeLane?: (state: LocalizerState, requester: string) => void;
}

export function localizerWith({ closeLane = ({ lanes }, requester) => lanes.delete(requester) }: LocalizerOptions) {
  function leaveLane(state: LocalizerState, requester: string, downloadId: number): void {
    const lane = state.lanes.get(requester);
    lane?.delete(downloadId);
    state.waiting.delete(downloadId);
    if (lane?.size === 0) closeLane(state, requester);
  }

  function startDownloads(state: LocalizerState, out: Outbox): void {
    // A lane that is moved to the back comes round again in this same loop.
    for (const [requester, lane] of state.lanes) {
      if (state.active.size >= state.maxDownloads) return;
      const [first] = lane;
      if (!first) continue;
      const [downloadId, resource] = first;
      state.lanes.delete(requester);
      state.lanes.set(requester, lane);
      leaveLane(state, requester, downloadId);
      state.active.set(downloadId, resource.key);
      out.emit(open(requestName(downloadId), { port: 'download', nodeId: state.nodeId, downloadId, resource }));
    }
  }

  return service<LocalizerInput, LocalizerState, LocalizerMessage, ReturnType<typeof summarize>>({
    create: (input) => ({ ...input, lanes: new OrderedMap(), waiting: new Map(), active: new Map() }),
    on: {
      FETCH({ lanes, waiting }, { downloadId, resource, requester }) {
        const lane = lanes.get(requester) ?? new OrderedMap<number, ResourceRequest>();
        lanes.set(requester, lane.set(downloadId, resource));
        waiting.set(downloadId, requester);
      },
      ABANDON(state, { downloadId }, out) {
        const requester = state.waiting.get(downloadId);
        if (requester !== undefined) leaveLane(state, requester, downloadId);
        else if (state.active.has(downloadId)) out.emit(cancel(requestName(downloadId)));
      },
      DOWNLOADED(state, { downloadId, copy }, out) {
        out.send(nm.tracker(state.nodeId), { type: 'LOCALIZED', key: finish(state, downloadId), downloadId, copy });
      },
      DOWNLOAD_FAILED(state, { downloadId, diagnostics }, out) {
        const key = finish(state, downloadId);
        out.send(nm.tracker(state.nodeId), { type: 'LOCALIZATION_FAILED', key, downloadId, diagnostics });
      },
    },
    afterEach: startDownloads,
    summarize,
  });
}

/** Runs a node's downloads, a few at a time, and hands each result to the tracker. */
export const localizer = localizerWith({});
