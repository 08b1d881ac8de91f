import type { Conf } from '../../hadoop/config/read.ts';
import type { SystemView } from '../../runtime/view.ts';
import type { NodeFailure } from './layout.ts';
import type { SimulatedAppResult } from './results.ts';

export interface SimulateOptions {
  /** A Hadoop configuration directory or file, or its keys and values. */
  readonly conf?: Conf;
  /** A second one, under which the same workload is simulated again. */
  readonly compare?: Conf;
  /** A count, an SLS topology file, or a saved `/ws/v1/cluster/nodes`. */
  readonly nodes?: number | string;
  readonly seed?: number;
  /** Multiplies the number of applications. */
  readonly scale?: number;
  /** From the trace's name for a queue, or `*` for all the others, to the configuration's. In a comparison, one of the two may keep the old name. */
  readonly mapQueues?: Readonly<Record<string, string>>;
  readonly failures?: readonly NodeFailure[];
  /** Called as each application ends. `run` is 1 for the comparison. */
  readonly onApplication?: (application: SimulatedAppResult, run: 0 | 1) => void;
  readonly onProgress?: (progress: {
    phase: 'reading' | 'playing' | 'comparing';
    fraction: number;
    simulatedMs: number;
  }) => void;
  /** Delivers idle heartbeats too. It is slower, and gives the same result. */
  readonly everyHeartbeat?: boolean;
  /** Called whenever the ResourceManager has come to rest, to check invariants for one. */
  readonly onStep?: (view: SystemView) => void;
}
