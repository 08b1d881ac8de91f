/** Hadoop still takes `local`, and a NameNode's bare address. */
export function filesystemUri(value: string): string {
  const name = value.trim();
  return name === 'local' ? 'file:///' : name.includes('/') ? name : `hdfs://${name}`;
}

/** A URL's filesystem. One with no authority takes the default filesystem's, if that has its scheme. */
export function qualified(url: string, defaultFs: string): URL {
  const parsed = new URL(url);
  return parsed.host === '' && defaultFs.startsWith(parsed.protocol) ? new URL(defaultFs) : parsed;
}

/** Ends a file's name while it is written. Hadoop's readers of logs pass over such a file. */
export const UNFINISHED = '.tmp';

export const missing = (path: string): Error => new Error(`${path} does not exist`);

/** Names something that only Hadoop's own client can read. */
export class NeedsHadoopJars extends Error {
  constructor(what: string) {
    super(`only Hadoop's own client can read ${what}`);
  }
}
