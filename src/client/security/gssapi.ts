// The system's GSSAPI library (RFC 2744), as far as a Kerberos client needs it. Only `login.ts` loads this, and only on demand.
import koffi from 'koffi';
import pLimit from 'p-limit';
import { GssError } from './failures.ts';

/** What a context is asked for: mutual authentication, replay and order checks, confidentiality and integrity. */
const [MUTUAL, REPLAY, SEQUENCE, CONFIDENTIALITY, INTEGRITY] = [2, 4, 8, 16, 32];
const FLAGS = MUTUAL | REPLAY | SEQUENCE | CONFIDENTIALITY | INTEGRITY;
const [COMPLETE, CONTINUE_NEEDED] = [0, 1];
const CREDENTIALS_EXPIRED = 11 << 16;
const TO_INITIATE = 1;
const [GENERIC_CODE, MECHANISM_CODE] = [1, 2];

type Handle = bigint | null;
/** C's way to give a result back. */
type Cell<Value> = [Value];
type Output = { length: number; value: Handle };

const input = (bytes: Uint8Array) => ({ length: bytes.length, value: bytes });
const output = (): Output => ({ length: 0, value: null });
const oid = (hex: string) => input(Buffer.from(hex, 'hex'));

const KERBEROS = oid('2a864886f712010202');
const NAME_TYPES = { principal: oid('2a864886f71201020201'), service: oid('2a864886f71201020104') };

/** `rm/host@REALM`; or `HTTP@host`, whose realm the library works out. */
export interface GssName {
  readonly type: keyof typeof NAME_TYPES;
  readonly text: string;
}

/** With neither, it is the default ticket cache's principal. */
export interface CredentialSource {
  readonly principal?: string | undefined;
  /** The library keeps its tickets in `cache`, and gets new ones when half their life is over. */
  readonly keytab?: { readonly path: string; readonly cache: string } | undefined;
}

export interface GssContext {
  /** Whether the server has proved who it is. */
  readonly isEstablished: boolean;
  /** The token for the server. */
  readonly firstToken: Buffer;
  /** Takes the server's answer, which needs no word from the KDC. */
  accept(token: Uint8Array): Buffer;
  wrap(bytes: Uint8Array, isPrivate: boolean): Buffer;
  unwrap(bytes: Uint8Array): { bytes: Buffer; isPrivate: boolean } | undefined;
  close(): void;
}

// Apple's headers pack these on Intel.
const aligned = (type: string) =>
  process.platform === 'darwin' && process.arch === 'x64' ? ([2, type] as [number, string]) : type;
const Bytes = koffi.struct({ length: 'size_t', value: 'void *' });
const Oid = koffi.struct({ length: 'uint32_t', value: aligned('void *') });
const Setting = koffi.struct({ key: 'str', value: 'str' });
const [BYTES, OID, HANDLE, NUMBER] = [koffi.pointer(Bytes), koffi.pointer(Oid), 'void *', 'uint32_t'];
const OIDS = koffi.pointer(koffi.struct({ count: 'size_t', elements: OID }));
const SETTINGS = koffi.pointer(koffi.struct({ count: NUMBER, elements: koffi.pointer(Setting) }));
const [BYTES_OUT, HANDLE_OUT, NUMBER_OUT] = [koffi.inout(BYTES), koffi.inout('void **'), koffi.inout('uint32_t *')];

/** Each returns a major status, and before these takes a place for a minor one. */
const PARAMETERS = {
  import_name: [BYTES, OID, HANDLE_OUT],
  display_name: [HANDLE, BYTES_OUT, HANDLE],
  display_status: [NUMBER, 'int', OID, NUMBER_OUT, BYTES_OUT],
  acquire_cred: [HANDLE, NUMBER, OIDS, 'int', HANDLE_OUT, HANDLE, HANDLE],
  acquire_cred_from: [HANDLE, NUMBER, OIDS, 'int', SETTINGS, HANDLE_OUT, HANDLE, HANDLE],
  inquire_cred: [HANDLE, HANDLE_OUT, NUMBER_OUT, HANDLE, HANDLE],
  init_sec_context: [
    HANDLE,
    HANDLE_OUT,
    HANDLE,
    OID,
    NUMBER,
    NUMBER,
    HANDLE,
    BYTES,
    HANDLE,
    BYTES_OUT,
    NUMBER_OUT,
    HANDLE,
  ],
  wrap: [HANDLE, 'int', NUMBER, BYTES, NUMBER_OUT, BYTES_OUT],
  unwrap: [HANDLE, BYTES, BYTES_OUT, NUMBER_OUT, HANDLE],
  delete_sec_context: [HANDLE_OUT, HANDLE],
  release_buffer: [BYTES_OUT],
  release_name: [HANDLE_OUT],
  release_cred: [HANDLE_OUT],
};
type FunctionName = keyof typeof PARAMETERS;

export class Gssapi {
  readonly #library: ReturnType<typeof koffi.load>;
  readonly #functions = new Map<FunctionName, ReturnType<ReturnType<typeof koffi.load>['func']>>();
  /** So that calls do not race to refresh one cache, and a silent KDC holds up only one of Node's threads. */
  readonly #inTurn = pLimit(1);

  constructor(path: string) {
    this.#library = koffi.load(path);
    this.#function('init_sec_context');
  }

  /** Whether it can be given a keytab, as MIT's can and Apple's cannot. */
  get takesKeytabs(): boolean {
    try {
      return !!this.#function('acquire_cred_from');
    } catch {
      return false;
    }
  }

  /** Whose ticket a source holds. */
  principalOf(source: CredentialSource): Promise<string> {
    return this.#withCredential(source, async (_, principal) => principal);
  }

  initiate(source: CredentialSource, server: GssName): Promise<GssContext> {
    return this.#withCredential(source, async (credential) => {
      const name = this.#importName(server);
      const [context, flags]: [Cell<Handle>, Cell<number>] = [[null], [0]];
      const step = (own: Handle, token: Uint8Array | undefined, answer: Output): unknown[] => [
        ...[own, context, name[0], KERBEROS, FLAGS, 0, null],
        ...[token ? input(token) : null, null, answer, flags, null],
      ];
      const close = (): void => {
        if (context[0]) this.#try('delete_sec_context', context, null);
        if (name[0]) this.#try('release_name', name);
        context[0] = name[0] = null;
      };
      const first = output();
      await this.#ask('init_sec_context', ...step(credential, undefined, first)).catch((failure) => {
        close();
        throw failure;
      });
      const made = {
        isEstablished: false,
        firstToken: this.#take(first),
        accept: (token: Uint8Array) => {
          const answer = output();
          const major = this.#call('init_sec_context', ...step(null, token, answer));
          made.isEstablished = major === COMPLETE && (flags[0] & MUTUAL) !== 0;
          return this.#take(answer);
        },
        wrap: (bytes: Uint8Array, isPrivate: boolean) => this.#wrap(context[0], bytes, isPrivate),
        unwrap: (bytes: Uint8Array) => this.#unwrap(context[0], bytes),
        close,
      };
      return made;
    });
  }

  #wrap(context: Handle, bytes: Uint8Array, isPrivate: boolean): Buffer {
    const [wrapped, wasPrivate] = [output(), [0]];
    this.#call('wrap', context, Number(isPrivate), 0, input(bytes), wasPrivate, wrapped);
    const result = this.#take(wrapped);
    if (isPrivate && !wasPrivate[0]) throw new GssError(0, 0, 'the GSSAPI library cannot encrypt');
    return result;
  }

  #unwrap(context: Handle, wrapped: Uint8Array): ReturnType<GssContext['unwrap']> {
    const [plain, isPrivate] = [output(), [0]];
    const { major } = this.#try('unwrap', context, input(wrapped), plain, isPrivate, null);
    const bytes = this.#take(plain);
    // A repeat or a gap is no error to the library, which only notes it in the status.
    return major === COMPLETE ? { bytes, isPrivate: isPrivate[0] !== 0 } : undefined;
  }

  /** The credential is acquired anew each time, so that a later `kinit` counts. */
  #withCredential<Result>(
    { principal, keytab }: CredentialSource,
    use: (credential: Handle, principal: string) => Promise<Result>,
  ): Promise<Result> {
    return this.#inTurn(async () => {
      const wanted: Cell<Handle> = principal ? this.#importName({ type: 'principal', text: principal }) : [null];
      const [credential, owner, secondsLeft]: [Cell<Handle>, Cell<Handle>, Cell<number>] = [[null], [null], [0]];
      try {
        const common = [wanted[0], 0, { count: 1, elements: KERBEROS }, TO_INITIATE];
        if (keytab) {
          const elements = [
            { key: 'client_keytab', value: `FILE:${keytab.path}` },
            { key: 'ccache', value: keytab.cache },
          ];
          await this.#ask('acquire_cred_from', ...common, { count: elements.length, elements }, credential, null, null);
        } else await this.#ask('acquire_cred', ...common, credential, null, null);
        await this.#ask('inquire_cred', credential[0], owner, secondsLeft, null, null);
        if (secondsLeft[0] === 0) throw new GssError(CREDENTIALS_EXPIRED, 0, 'the ticket has expired');
        const shown = output();
        this.#call('display_name', owner[0], shown, null);
        return await use(credential[0], this.#take(shown).toString());
      } finally {
        for (const name of [wanted, owner]) if (name[0]) this.#try('release_name', name);
        if (credential[0]) this.#try('release_cred', credential);
      }
    });
  }

  #importName({ type, text }: GssName): Cell<Handle> {
    const name: Cell<Handle> = [null];
    this.#call('import_name', input(Buffer.from(text)), NAME_TYPES[type], name);
    return name;
  }

  /** Copies what the library has allocated, and releases it. */
  #take(bytes: Output): Buffer {
    if (!bytes.value) return Buffer.alloc(0);
    const copy = Buffer.from(koffi.decode(bytes.value, 'uint8_t', bytes.length));
    this.#try('release_buffer', bytes);
    return copy;
  }

  #function(name: FunctionName) {
    const bound =
      this.#functions.get(name) ?? this.#library.func(`gss_${name}`, NUMBER, [NUMBER_OUT, ...PARAMETERS[name]]);
    this.#functions.set(name, bound);
    return bound;
  }

  #try(name: FunctionName, ...args: unknown[]): { major: number; minor: number } {
    const minor: Cell<number> = [0];
    return { major: this.#function(name)(minor, ...args), minor: minor[0] };
  }

  #call(name: FunctionName, ...args: unknown[]): number {
    const { major, minor } = this.#try(name, ...args);
    return this.#checked(major, minor);
  }

  /** For a call that may wait for the KDC. */
  async #ask(name: FunctionName, ...args: unknown[]): Promise<number> {
    const minor: Cell<number> = [0];
    const major = await new Promise<number>((resolve, reject) => {
      const done = (failure: unknown, status: number): void => (failure ? reject(failure) : resolve(status));
      this.#function(name).async(minor, ...args, done);
    });
    return this.#checked(major, minor[0]);
  }

  #checked(major: number, minor: number): number {
    if (major === COMPLETE || major === CONTINUE_NEEDED) return major;
    const text = output();
    this.#try('display_status', minor || major, minor ? MECHANISM_CODE : GENERIC_CODE, null, [0], text);
    throw new GssError(major, minor, this.#take(text).toString());
  }
}
