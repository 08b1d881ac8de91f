export { type ReplayOptions, replayLogs as replay } from '../inspect/replay/replay.ts';
export type * from '../inspect/replay/report.ts';
