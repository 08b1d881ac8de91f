import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { ClusterError, InputError } from '../runtime/errors.ts';
import { commands } from './commands.ts';
import { BAD_USAGE, guardStandardStreams } from './standard-streams.ts';
import { say } from './terminal.ts';

guardStandardStreams();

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

try {
  await program.parseAsync();
} catch (failure) {
  if (failure instanceof CommanderError) process.exitCode = failure.exitCode === 0 ? 0 : BAD_USAGE;
  else if (failure instanceof InputError || failure instanceof ClusterError) {
    say(failure.message);
    process.exitCode = failure instanceof InputError ? BAD_USAGE : 1;
  } else throw failure;
}
