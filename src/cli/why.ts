import type { Command } from 'commander';
import type { ClusterClient } from '../api/everyday/cluster-client.ts';
import { applicationNamed } from '../api/everyday/names.ts';
import { addConnectOptions, type ConnectFlags, connected } from './connect.ts';
import { plainText, printJson } from './terminal.ts';

async function why(client: ClusterClient, named: string | undefined, json = false): Promise<void> {
  const asked =
    named === undefined
      ? (await client.applications()).filter(({ over }) => !over)
      : [await applicationNamed(client, named)];
  const applications = [];
  for (const { id, name, state } of asked) {
    const reasons = await client.why(id);
    if (reasons.length > 0 || named !== undefined) applications.push({ id, name, state, reasons });
  }
  if (json) return printJson({ applications });
  const paragraphs = applications.map(({ id, name, state, reasons }) =>
    reasons.length > 0
      ? [`${id} (${name}) is waiting:`, ...new Set(reasons.map(({ message }) => message))].join('\n  ')
      : `${id} (${name}) is ${state}, and is waiting for no container.`,
  );
  console.log(plainText(paragraphs.join('\n\n') || 'No application is waiting.'));
}

export function define(command: Command): void {
  addConnectOptions(command)
    .description('Say why applications on a running cluster are waiting, and what to change')
    .argument('[application]', 'an id, or the number at its end (default: all that wait)')
    .addHelpText('after', '\nExample:\n  yarnlet why 3')
    .action((name: string | undefined, flags: ConnectFlags) =>
      connected(flags, (client) => why(client, name, flags.json)),
    );
}
