// What an ApplicationMaster calls on a NodeManager.
import { message, protocol, string } from '../proto.ts';
import {
  BytesEntry,
  ContainerId,
  ContainerStatus,
  LaunchContext,
  LocalResourceEntry,
  Signal,
  Token,
} from './records.ts';

export const StartRequest = message('StartOne', { launch: [1, LaunchContext], token: [2, Token] });

export const ContainerFailure = message('ContainerFailure', {
  id: [1, ContainerId],
  exception: [2, message('SerializedException', { message: [1, string], trace: [2, string], className: [3, string] })],
});

const update = [
  { tokens: [1, Token, 'repeated'] },
  { succeeded: [1, ContainerId, 'repeated'], failed: [2, ContainerFailure, 'repeated'] },
] as const;

export const containerProtocol = protocol('org.apache.hadoop.yarn.api.ContainerManagementProtocolPB', {
  startContainers: [
    { requests: [1, StartRequest, 'repeated'] },
    {
      services: [1, BytesEntry, 'repeated'],
      succeeded: [2, ContainerId, 'repeated'],
      failed: [3, ContainerFailure, 'repeated'],
    },
  ],
  stopContainers: [
    { ids: [1, ContainerId, 'repeated'] },
    { succeeded: [1, ContainerId, 'repeated'], failed: [2, ContainerFailure, 'repeated'] },
  ],
  updateContainer: update,
  /** The same, as Hadoop 2.8 calls it. */
  increaseContainersResource: update,
  localize: [{ id: [1, ContainerId], resources: [2, LocalResourceEntry, 'repeated'] }, {}],
  signalToContainer: [{ id: [1, ContainerId], signal: [2, Signal, 'required'] }, {}],
  getContainerStatuses: [
    { ids: [1, ContainerId, 'repeated'] },
    { statuses: [1, ContainerStatus, 'repeated'], failed: [2, ContainerFailure, 'repeated'] },
  ],
});
