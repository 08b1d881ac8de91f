import { InputError } from '../runtime/errors.ts';
import { demandWholeNumber } from '../runtime/whole-number.ts';

/** The name under which `ServerState` knows each server. */
const SERVERS = { client: 'rm1/client', scheduler: 'rm1/scheduler', admin: 'rm1/admin', web: 'web' } as const;

/** Ports for the ResourceManager, or for the first of a pair. The system picks each that is left out. */
export interface FixedPorts {
  readonly client?: number;
  readonly scheduler?: number;
  readonly admin?: number;
  readonly web?: number;
}

export function portsByServer(ports: FixedPorts = {}): Map<string, number> {
  const fixed = new Map<string, number>();
  for (const [name, port] of Object.entries(ports)) {
    if (!Object.hasOwn(SERVERS, name)) {
      throw new InputError(`No port is named ${name}. The names are ${Object.keys(SERVERS).join(', ')}.`);
    }
    if (port === undefined) continue;
    fixed.set(SERVERS[name as keyof FixedPorts], demandWholeNumber(`The ${name} port`, port, 1, 2 ** 16 - 1));
  }
  return fixed;
}
