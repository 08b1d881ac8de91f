// How a command that reaches another cluster is told whom to log in as.
import type { Command } from 'commander';
import type { SecurityOptions } from '../client/security/security.ts';
import { InputError } from '../runtime/errors.ts';

export type LoginFlags = Pick<SecurityOptions, 'keytab' | 'principal' | 'proxyUser'>;

export const loginOf = ({ keytab, principal, proxyUser }: LoginFlags): LoginFlags => ({ keytab, principal, proxyUser });

export const addLoginOptions = (command: Command): Command =>
  command
    .option('--keytab <file>', 'with --connect, get Kerberos tickets from this (default: the ticket cache)')
    .option('--principal <name>', "the Kerberos principal to be (default: the keytab's first, or the ticket's)")
    .option('--proxy-user <name>', 'under Kerberos, act for this user')
    .hook('preAction', () => {
      if (command.getOptionValue('connect') === undefined && Object.values(loginOf(command.opts())).some(Boolean)) {
        throw new InputError('--keytab, --principal and --proxy-user go only with --connect.');
      }
    });
