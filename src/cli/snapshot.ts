import { type Command, Option } from 'commander';
import { takeSnapshot } from '../analysis/cluster/source.ts';
import { lacksOf } from '../hadoop/answers/scheduler.ts';
import { openSnapshot } from '../hadoop/answers/snapshot.ts';
import { counted } from '../records/counted.ts';
import { addLoginOptions, type LoginFlags, loginOf } from './login.ts';
import { checkOutputs, printText, writeOutput } from './outputs.ts';
import { plainText, printJson, say } from './terminal.ts';

async function save(file: string, flags: LoginFlags & { connect: string; json?: boolean }): Promise<void> {
  const { connect, json } = flags;
  await checkOutputs({ snapshot: file, json }, [connect]);
  const snapshot = await takeSnapshot(connect, loginOf(flags));
  const { fields, scheduler } = openSnapshot(snapshot, snapshot.source);
  await writeOutput('snapshot', file, `${JSON.stringify(snapshot)}\n`);
  const [nodes, applications] = [fields.object('nodes').objects('node'), fields.object('apps').objects('app')];
  const counts = { queues: scheduler.queues.length, nodes: nodes.length, applications: applications.length };
  if (json) return printJson({ file, source: snapshot.source, takenAt: snapshot.takenAt, ...counts });
  if (!scheduler.site) say(`/conf was not given to ${snapshot.user}, and ${lacksOf(scheduler)[0]}`);
  const contents = Object.entries(counts).map(([noun, count]) => counted(count, noun.slice(0, -1)));
  printText(
    { snapshot: file },
    plainText(
      `Saved ${contents.join(', ')} of ${snapshot.source} in ${file}.\n` +
        'It has the names of users, queues, hosts and applications, and no commands, environments or tokens.',
    ),
  );
}

export function define(command: Command): void {
  command
    .description("Save a cluster's queues, nodes and applications as one file, for why, check and simulate")
    .argument('<file>', 'where to save it')
    .addOption(
      new Option(
        '--connect <dir|url>',
        "a Hadoop configuration directory, or a ResourceManager's URL",
      ).makeOptionMandatory(),
    )
    .option('--json', 'print what was saved as JSON')
    .addHelpText('after', '\nExample:\n  yarnlet snapshot --connect /etc/hadoop/conf cluster.json')
    .action(save);
  addLoginOptions(command);
}
