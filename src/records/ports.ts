import type { ApplicationId, ContainerId, NodeId } from './ids.ts';
import type { ExecCommand, Launch, ShellCommand } from './launch.ts';
import type { LocalCopy, ResourceRequest } from './local-resource.ts';
import type { Resource } from './resource.ts';

/** Puts a complete copy in the cache. One that fails or is cancelled leaves nothing on disk. */
export interface DownloadRequest {
  readonly port: 'download';
  readonly nodeId: NodeId;
  readonly downloadId: number;
  readonly resource: ResourceRequest;
}

export type DownloadAnswer =
  | { readonly type: 'DOWNLOADED'; readonly downloadId: number; readonly copy: LocalCopy }
  | { readonly type: 'DOWNLOAD_FAILED'; readonly downloadId: number; readonly diagnostics: string };

/** Deletes a copy that a download made. It has no answer. */
export interface DeleteRequest {
  readonly port: 'delete';
  readonly nodeId: NodeId;
  readonly path: string;
}

/** Makes or removes the scratch directory that an application's containers share on a node. */
export interface DirectoryRequest {
  readonly port: 'directory';
  readonly action: 'create' | 'remove';
  readonly nodeId: NodeId;
  readonly applicationId: ApplicationId;
}

/** The answer to `create`, even one that failed: the launches that follow then say why. `remove` has none. */
export interface DirectoryAnswer {
  readonly type: 'APPLICATION_INITED';
}

/** Runs a container's process in a working directory that lasts as long as it. Cancelling is SIGTERM, then SIGKILL. */
export interface ProcessRequest {
  readonly port: 'process';
  readonly launch: Launch<ExecCommand | ShellCommand>;
}

/** `PROCESS_EXITED` always comes, and last. It comes alone, with `ExitStatus.INVALID`, if nothing could be started. */
export type ProcessAnswer =
  | { readonly type: 'PROCESS_STARTED'; readonly containerId: ContainerId }
  | {
      readonly type: 'PROCESS_EXITED';
      readonly containerId: ContainerId;
      readonly exitStatus: number;
      readonly diagnostics: string;
    };

/** Holds a process that has been asked for to another size. It has no answer. */
export interface ResizeRequest {
  readonly port: 'resize';
  readonly containerId: ContainerId;
  readonly resource: Resource;
}

declare module '../runtime/effects.ts' {
  interface RequestByPort {
    readonly download: DownloadRequest;
    readonly delete: DeleteRequest;
    readonly directory: DirectoryRequest;
    readonly process: ProcessRequest;
    readonly resize: ResizeRequest;
  }
}
