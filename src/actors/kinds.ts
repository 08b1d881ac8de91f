// Tells the compiler of yarnlet's own messages and kinds of actor. Every entry point re-exports this file.

import type { AmSessionEvent, amSession } from '../machines/am-session.ts';
import type { localizedResource } from '../machines/localized-resource.ts';
import type { RMContainerEvent, RMContainerNews, rmContainer } from '../machines/rm-container.ts';
import type * as master from '../records/master-messages.ts';
import type * as nm from '../records/node-manager-messages.ts';
import type * as rm from '../records/resource-manager-messages.ts';
import type { AppUpdateReply, RefreshReply, SchedulingMessage } from '../records/scheduler-messages.ts';
import type { HostedMasterMessage } from './master/hosted-master.ts';
import type { masterLogic } from './master/wiring.ts';
import type { nodeManagerLogic } from './node-manager/wiring.ts';
import type { resourceManagerLogic } from './resource-manager/wiring.ts';

/** Every message that yarnlet's actors send or take. */
export type YarnMessage =
  | (rm.AppEvent | rm.AppManagerMessage | rm.AttemptEvent | rm.NodeRegistryMessage | rm.RMNodeEvent)
  | (rm.AppRecoveryMessage | rm.StateStoreMessage | rm.UnmanagedLauncherMessage)
  | (SchedulingMessage | AppUpdateReply | RefreshReply | RMContainerEvent | RMContainerNews)
  | (nm.ContainerManagerMessage | nm.StatusUpdaterMessage | nm.ApplicationEvent | nm.ContainerEvent)
  | (nm.TrackerMessage | nm.LocalizedResourceEvent | nm.LocalizerMessage | nm.LauncherMessage)
  | (master.AmServiceMessage | AmSessionEvent | master.AmrmClientMessage | master.AmrmNews | HostedMasterMessage);

declare module '../runtime/effects.ts' {
  interface Messages {
    readonly yarn: YarnMessage;
  }
}

/** With the charts that their owners step, which need no wiring. */
export type YarnKinds = typeof resourceManagerLogic &
  typeof nodeManagerLogic &
  typeof masterLogic & {
    'localized-resource': typeof localizedResource;
    'am-session': typeof amSession;
    'rm-container': typeof rmContainer;
  };

declare module '../runtime/system-events.ts' {
  interface Kinds extends YarnKinds {}
}
