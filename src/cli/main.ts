import { Command, CommanderError } from 'commander';
import { ClusterError, InputError } from '../records/errors.ts';
import { commands } from './commands.ts';
import { say } from './terminal.ts';

const BAD_USAGE = 2;

const program = new Command('yarnlet')
  .description('Hadoop YARN rebuilt as xstate actors')
  .enablePositionalOptions()
  .addHelpText('after', '\nExample:\n  yarnlet run -n 4 --file data.csv -- python count.py')
  .exitOverride();

// Start-up is mostly module loading, so only the command that was named is loaded.
const named = Object.entries(commands).filter(([name]) => name === process.argv[2]);
for (const [name, load] of named.length > 0 ? named : Object.entries(commands)) {
  (await load()).define(program.command(name));
}

// `yarnlet … | head` closes the pipe early, which is no reason to abandon the work or its clean-up.
process.stdout.on('error', () => {});

try {
  await program.parseAsync();
} catch (failure) {
  if (failure instanceof CommanderError) process.exitCode = failure.exitCode === 0 ? 0 : BAD_USAGE;
  else if (failure instanceof InputError || failure instanceof ClusterError) {
    say(failure.message);
    process.exitCode = failure instanceof InputError ? BAD_USAGE : 1;
  } else throw failure;
}
