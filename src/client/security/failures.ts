// What went wrong with Kerberos, in words that name the cause and the cure.
import { InputError } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';

/** A status of the GSSAPI library, with its own words for it. */
export class GssError extends Error {
  readonly major: number;
  readonly minor: number;

  constructor(major: number, minor: number, text: string) {
    super(text);
    this.major = major;
    this.minor = minor;
  }
}

/** GSSAPI's routine errors, which stand in the third byte of a major status. */
const [NO_CREDENTIAL, CREDENTIALS_EXPIRED] = [7, 11];

/** A minor status is this plus a number, which below 128 is the protocol's own (RFC 4120, section 7.5.9). */
const KERBEROS_ERRORS = -1_765_328_384;
const CODES = {
  unknownClient: [6],
  unknownServer: [7],
  wrongKey: [24, 31],
  expired: [32],
  skew: [33, 37, 148],
  noRealm: [154, 220, 224],
  silentKdc: [156],
};

const MOST_SKEW_MS = 300_000;
const SKEW =
  "This machine's clock is too far from the cluster's for Kerberos, which usually allows five minutes. Set the clocks by NTP.";

export interface Attempt {
  readonly principal?: string | undefined;
  readonly keytab?: string | undefined;
  /** The principal that a ticket was wanted for, and what says so. */
  readonly server?: { readonly name: string; readonly cure: string };
}

export function explained(failure: unknown, { principal, keytab, server }: Attempt): unknown {
  if (!(failure instanceof GssError)) return failure;
  const is = (kind: keyof typeof CODES): boolean => CODES[kind].includes((failure.minor | 0) - KERBEROS_ERRORS);
  const routine = (failure.major >> 16) & 0xff;
  const profile = process.env.KRB5_CONFIG ?? '/etc/krb5.conf';
  const cache = process.env.KRB5CCNAME ?? 'the default ticket cache';
  if (is('silentKdc')) return new UnreachableError(`No Kerberos KDC answers. Check the realm's kdc in ${profile}.`);
  const message = (): string => {
    if (is('skew')) return SKEW;
    if (is('noRealm')) return `Kerberos cannot find the realm or its KDC. Name them in ${profile}.`;
    if (server && is('unknownServer')) return `The KDC knows no principal ${server.name}. ${server.cure}`;
    if (keytab && (is('unknownClient') || is('wrongKey') || routine === NO_CREDENTIAL)) {
      const whose = principal ?? 'its principal';
      return `The keytab ${keytab} has no key that the KDC takes for ${whose}. \`klist -k\` lists its principals. If the name is right, ask for a new keytab.`;
    }
    if (is('expired') || routine === CREDENTIALS_EXPIRED) {
      return `The Kerberos ticket in ${cache} has expired. Run kinit again, or give a keytab for a job that outlasts a ticket.`;
    }
    if (routine === NO_CREDENTIAL) {
      return `This cluster demands Kerberos, and ${cache} holds no ticket${principal ? ` of ${principal}` : ''}. Run kinit, or give a keytab.`;
    }
    return `Kerberos failed${server ? ` for ${server.name}` : ''}: ${failure.message}. Set KRB5_TRACE=/dev/stderr to see each step.`;
  };
  return new InputError(message());
}

/** By a server's `Date` header; undefined if it gave none. */
export const isSkewedFrom = (date: string | undefined): boolean | undefined =>
  date === undefined ? undefined : Math.abs(Date.parse(date) - Date.now()) > MOST_SKEW_MS;

export const blamesClock = (failure: unknown): boolean => failure instanceof InputError && failure.message === SKEW;

/** A server seldom says why. `said` is what it did say, and `isSkewed` is undefined if its clock is not known. */
export function ticketRefused(server: string, said: string, isSkewed: boolean | undefined): InputError {
  if (isSkewed || /clock skew|not yet valid/i.test(said)) return new InputError(SKEW);
  const orClock = isSkewed === undefined ? ", or its clock may be far from this machine's (set both by NTP)" : '';
  return new InputError(
    `${server} refused a ticket that the KDC gave for it. Its key may have changed (run kinit again)${orClock}. Its log has the reason.`,
  );
}
