// Who a caller is, which groups they are in, and whom they may act for, by Hadoop's rules for simple authentication.
import { execFile } from 'node:child_process';
import { BlockList, isIPv4 } from 'node:net';
import { currentUser } from '../client/defaults.ts';
import { exception } from '../hadoop/wire/exceptions.ts';
import { allows, parseAcl } from '../records/queue-config.ts';
import type { Caller } from '../records/scheduler-messages.ts';
import { OrderedMap, remember } from '../runtime/canonical.ts';
import { LOOPBACK } from './loopback.ts';

const PROXY_USER = 'hadoop.proxyuser.';
const STATIC_GROUPS = 'hadoop.user.group.static.mapping.overrides';
const ADMIN_ACL = 'yarn.admin.acl';
const USERS_REMEMBERED = 1000;
/** Names become parts of paths, and the values of variables. */
const USER_NAME = /^(?!\.\.?$)[^\p{Cc}]{1,255}$/u;

export const isAboutUsers = (key: string): boolean =>
  key === ADMIN_ACL || key === STATIC_GROUPS || key.startsWith(PROXY_USER);

/** What a caller says of itself. With `realUser`, that user acts for `user`. */
export interface Claim {
  readonly user?: string;
  readonly realUser?: string;
}

const listOf = (text = ''): string[] => text.split(',').flatMap((item) => item.trim() || []);

function coversLoopback(host: string): boolean {
  const [network = '', bits = '32'] = host.split('/');
  if (!isIPv4(network) || !/^([12]?\d|3[0-2])$/.test(bits)) return host === '*' || host === 'localhost';
  const range = new BlockList();
  range.addSubnet(network, Number(bits));
  return range.check(LOOPBACK);
}

const groupsOnThisMachine = (user: string): Promise<string[]> =>
  new Promise((resolve) => execFile('id', ['-Gn', '--', user], (_, names) => resolve(names.match(/\S+/g) ?? [])));

export class Users {
  /** Whom the cluster's tokens stand for, and whom the name of the operating system's user means. */
  readonly own: string;
  readonly #login = currentUser();
  readonly #groups = new OrderedMap<string, Promise<string[]>>();
  #settings: ReadonlyMap<string, string>;

  constructor(own: string, settings: ReadonlyMap<string, string>) {
    this.own = own;
    this.#settings = settings;
  }

  /** Puts the site files' settings in force, and forgets what it had looked up. */
  refresh(settings: ReadonlyMap<string, string>): void {
    this.#settings = settings;
    this.#groups.clear();
  }

  /** With their groups. A user whom neither the configuration nor this machine knows has none. */
  async callerNamed(user: string): Promise<Required<Caller>> {
    const groups = this.#groups.get(user) ?? this.#groupsOf(user);
    remember(this.#groups, user, groups, USERS_REMEMBERED);
    return { user, groups: await groups };
  }

  /** As in Hadoop, whoever runs the ResourceManager is one, and by default so is everyone. */
  isAdmin({ user, groups }: Caller): boolean {
    return user === this.own || allows(parseAcl(this.#settings.get(ADMIN_ACL) ?? '*'), user, groups);
  }

  /** The name under which a caller counts. Call it only for one who is known to be the cluster's own user. */
  async admit({ user = this.own, realUser }: Claim): Promise<string> {
    const name = this.#shortName(user);
    if (realUser !== undefined) await this.#demandProxy(this.#shortName(realUser), name);
    return name;
  }

  /** Of `alice/host@REALM`, only `alice` counts. */
  #shortName(principal: string): string {
    const [name = ''] = principal.split(/[/@]/, 1);
    if (USER_NAME.test(name)) return name === this.#login ? this.own : name;
    const why = `${JSON.stringify(principal.slice(0, 300))} is not a user name.`;
    throw exception('AccessControlException', why, 'FATAL_UNAUTHORIZED');
  }

  async #demandProxy(realUser: string, user: string): Promise<void> {
    const isConfigured = [...this.#settings.keys()].some((key) => key.startsWith(PROXY_USER));
    if (!isConfigured && realUser === this.own) return;
    const keyOf = (list: string): string => `${PROXY_USER}${realUser}.${list}`;
    const [users = [], groups = [], hosts = []] = ['users', 'groups', 'hosts'].map((list) =>
      listOf(this.#settings.get(keyOf(list))),
    );
    const refusal = (why: string) => exception('AuthorizationException', why, 'FATAL_UNAUTHORIZED');
    const acl = { everyone: [users, groups].some((names) => names.join() === '*'), users, groups };
    if (!allows(acl, user, (await this.callerNamed(user)).groups)) {
      throw refusal(`User: ${realUser} is not allowed to impersonate ${user}`);
    }
    if (!hosts.some(coversLoopback)) {
      throw refusal(`Unauthorized connection for super-user: ${realUser} from IP ${LOOPBACK}`);
    }
  }

  async #groupsOf(user: string): Promise<string[]> {
    const mappings = (this.#settings.get(STATIC_GROUPS) ?? '').split(';').map((mapping) => mapping.split('='));
    const mapping = mappings.findLast(([name]) => name?.trim() === user);
    return mapping ? listOf(mapping[1]) : groupsOnThisMachine(user);
  }
}
