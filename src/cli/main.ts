import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { ClusterError, InputError } from '../runtime/errors.ts';
import { commands } from './commands.ts';
import { BAD_USAGE, guardStandardStreams } from './standard-streams.ts';
import { say } from './terminal.ts';

guardStandardStreams();

async function main(): Promise<void> {
  const program = new Command('yarnlet')
    .description('Hadoop YARN rebuilt as xstate actors')
    .enablePositionalOptions()
    .addHelpText('after', '\nExample:\n  yarnlet run -n 4 --file data.csv -- python count.py')
    .exitOverride();
  // Start-up is mostly module loading, so only the command that was named is loaded.
  const named = Object.entries(commands).filter(([name]) => name === process.argv[2]);
  if (named.length === 0) program.version(createRequire(import.meta.url)('yarnlet/package.json').version);
  for (const [name, load] of named.length > 0 ? named : Object.entries(commands)) {
    (await load()).define(program.command(name));
  }
  await program.parseAsync();
}

function report(failure: unknown): void {
  if (failure instanceof CommanderError) process.exitCode = failure.exitCode === 0 ? 0 : BAD_USAGE;
  else if (failure instanceof InputError || failure instanceof ClusterError) {
    say(failure.message);
    process.exitCode = failure instanceof InputError ? BAD_USAGE : 1;
  } else {
    // Whatever Node has been told to do about a rejection.
    process.exitCode = 1;
    throw failure;
  }
}

/** Node would exit with 0, though the command still waits for something that can no longer happen. */
function reportUnfinished(): void {
  say('the command stopped before it had finished.');
  process.exitCode ||= 1;
}

process.once('beforeExit', reportUnfinished);
void main()
  .catch(report)
  .finally(() => process.off('beforeExit', reportUnfinished));
