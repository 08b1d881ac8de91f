// How `status`, `logs`, `why` and `kill` say which cluster they mean.
import { type Command, Option } from 'commander';
import type { ClusterClient } from '../client/cluster-client.ts';
import { restClient } from '../client/rest/client.ts';
import { findCluster } from '../client/rest/running-cluster.ts';
import { addLoginOptions, type LoginFlags, loginOf } from './login.ts';

export interface ConnectFlags extends LoginFlags {
  state?: string;
  connect?: string;
  json?: boolean;
}

export const addConnectOptions = (command: Command): Command =>
  addLoginOptions(command)
    .option('--state <dir>', "the state directory of `yarnlet up` (default: YARNLET_URL's cluster, or your only one)")
    .addOption(
      new Option('--connect <dir>', 'the cluster that this Hadoop configuration directory names').conflicts('state'),
    )
    .option('--json', 'print JSON');

async function clientFor(flags: ConnectFlags): Promise<ClusterClient> {
  const { state, connect } = flags;
  if (connect === undefined) return restClient(findCluster(state));
  const { rpcClient } = await import('../client/rpc/client.ts');
  return rpcClient(await (await import('../client/rpc/settings.ts')).readSettings(connect, loginOf(flags)));
}

/** A command's action, which is given a client for as long as it runs. */
export const connected =
  <Named, Flags extends ConnectFlags>(work: (client: ClusterClient, named: Named, flags: Flags) => Promise<void>) =>
  async (named: Named, flags: Flags): Promise<void> => {
    const client = await clientFor(flags);
    await work(client, named, flags).finally(() => client.close?.());
  };
