import { statusUpdater } from '../actors/node-manager/status-updater.ts';
import { alterService } from './alter.ts';
import type { KnownBug } from './fault.ts';

const hastyUpdater = alterService(statusUpdater, ({ actions: { sendHeartbeat, dropHeartbeat } }) => ({
  actions: {
    repeatHeartbeat: (...step) => sendHeartbeat?.(...step),
    dropHeartbeat(state, step, out) {
      const isAnswered = step.event.type === 'HEARTBEAT_RESPONSE';
      for (const { id } of isAnswered ? (state.unanswered?.completed ?? []) : []) state.completed.delete(id);
      dropHeartbeat?.(state, step, out);
    },
  },
}));

export const yarn10393: KnownBug = {
  id: 'YARN-10393',
  title: 'A completion in a repeated heartbeat is lost',
  mechanism:
    'A node whose heartbeat had no answer sent it again, under the same id, with any new completion added. The ' +
    'ResourceManager took it for a repeat and gave its last response, and the node then forgot the completion.',
  fix: 'A heartbeat is repeated as it was, and a completion is forgotten only when a response names it.',
  breaks: 'masters-are-told-what-happened',
  logic: { 'status-updater': hastyUpdater },
};
