import type { Observable } from 'rxjs';
import type { Conf } from '../../hadoop/config/read.ts';
import type { SystemEvent } from '../../runtime/system-events.ts';
import type { ClusterSettings } from '../options.ts';
import type { SecurityOptions } from '../security/security.ts';
import { Submitter } from '../submitter.ts';
import { type RemoteSettings, type RetryPolicy, readSettings } from './settings.ts';
import { submittingRpcClient } from './submitting-client.ts';
import { YarnClient } from './yarn-client.ts';

/** `timeoutMs` is 60 s by default, and `maxWaitMs` is `yarn.resourcemanager.connect.max-wait.ms`. */
export interface ConnectOptions
  extends Partial<RetryPolicy>,
    SecurityOptions,
    Pick<ClusterSettings, 'logDir' | 'onWarning'> {}

/** A cluster somewhere else: real Hadoop, or `yarnlet up`. Make one with `connect`. */
export class RemoteCluster extends Submitter {
  /** For all else that a client may ask of the ResourceManager. */
  readonly yarn: YarnClient;
  /** The steps of the masters and AMRM clients that run in this process. */
  readonly events$: Observable<SystemEvent>;

  /** @internal */
  constructor(settings: RemoteSettings, options: ConnectOptions) {
    const yarn = new YarnClient(settings);
    super(submittingRpcClient(settings, yarn, options));
    this.yarn = yarn;
    this.events$ = this.client.system.events$;
  }
}

/**
 * Reads a Hadoop configuration, and gives the cluster that it names. The cluster is not dialled until the first call.
 * Under Kerberos it rejects with an `InputError` if there is no ticket to be had.
 */
export async function connect(conf: Conf, options: ConnectOptions = {}): Promise<RemoteCluster> {
  return new RemoteCluster(await readSettings(conf, options), options);
}
