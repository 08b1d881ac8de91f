// Asks the operating system whose process is at the other end of a loopback connection.
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { endianness } from 'node:os';
import { LOOPBACK } from './loopback.ts';

/** Inside a user namespace, Linux shows this for every user that it cannot name. */
const OVERFLOW_UID = 65_534;
const ESTABLISHED = '01';
/** Linux writes its table a page at a time, and may skip a row if others go meanwhile. */
const LOOKUPS = 3;

/** The table has each 32 bits of an address in the machine's own byte order. */
const word = (...bytes: number[]): string =>
  Buffer.from(endianness() === 'LE' ? bytes.reverse() : bytes).toString('hex');

const LOOPBACK_WORD = word(127, 0, 0, 1);
/** A JVM dials from an IPv6 socket. */
const TABLES = [
  ['/proc/net/tcp6', `${'0'.repeat(16)}${word(0, 0, 255, 255)}${LOOPBACK_WORD}`],
  ['/proc/net/tcp', LOOPBACK_WORD],
] as const;

/** Each of these gives the user id of the open socket that leads from one loopback port to another. */
export async function ownerInProc(from: number, to: number): Promise<number | undefined> {
  for (const [path, address] of TABLES) {
    const [local, remote] = [from, to].map((port) => `${address}:${port.toString(16).padStart(4, '0')}`.toUpperCase());
    const table = await readFile(path, 'latin1').catch(() => '');
    const row = new RegExp(`: ${local} ${remote} ${ESTABLISHED} .*`).exec(table)?.[0];
    const [uid, , inode] = row?.split(/ +/).slice(7) ?? [];
    // A socket that its process has closed has no inode, and shows as root's.
    if (inode && inode !== '0') return Number(uid);
  }
  return undefined;
}

export async function ownerByLsof(from: number, to: number, lsof = '/usr/sbin/lsof'): Promise<number | undefined> {
  const options = ['-nP', '-Fun', `-iTCP:${from}`, '-sTCP:ESTABLISHED'];
  const listing = await new Promise<string>((resolve) => execFile(lsof, options, (_, stdout) => resolve(stdout)));
  const processes = listing.replace(/\[::(?:ffff:)?([\d.]+)\]/g, '$1').split(/^p/m);
  const owner = processes.find((fields) => fields.includes(`\nn${LOOPBACK}:${from}->${LOOPBACK}:${to}\n`));
  const uid = owner && /^u(\d+)$/m.exec(owner)?.[1];
  return uid ? Number(uid) : undefined;
}

const ownerOf = process.platform === 'darwin' ? ownerByLsof : ownerInProc;

const isStillOpen = (socket: Socket): Promise<boolean> =>
  new Promise((resolve) => (socket.writable ? socket.write('', (failure) => resolve(!failure)) : resolve(false)));

async function lookUp(socket: Socket): Promise<boolean> {
  const { remoteAddress, remotePort, localPort } = socket;
  if (remoteAddress !== LOOPBACK || !remotePort || !localPort) return false;
  for (let lookups = 0; lookups < LOOKUPS; lookups++) {
    const uid = await ownerOf(remotePort, localPort);
    // If it was reset meanwhile, the answer may be about a later connection between the same two ports.
    if (!(await isStillOpen(socket))) return false;
    if (uid !== undefined) return uid === process.geteuid?.() && uid !== OVERFLOW_UID;
  }
  return false;
}

const answers = new WeakMap<Socket, Promise<boolean>>();

/** Whether the peer runs as the same user as this process. False too wherever the system cannot say. */
export function isOwnUser(socket: Socket): Promise<boolean> {
  const answer = answers.get(socket) ?? lookUp(socket);
  answers.set(socket, answer);
  return answer;
}
