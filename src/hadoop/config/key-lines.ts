// `key=value` lines, as in Ambari's box for the scheduler. They are not Java's properties: a backslash is itself, and
// a value keeps the space at its start, which in an ACL means "no users".
import { type Definition, quoted, unreadable } from './definition.ts';

const HADOOP_KEY_LINE = /^[ \t]*(?:yarn|hadoop|fs|dfs|mapreduce)\.[^\s=]+[ \t]*=/m;
const KEY_LINE = /^\s*([^\s=]+)(?:\s+=\s*|=)(.*)$/;

/** Ambari keeps the box itself under this name, beside the keys in it. */
export const AMBARI_BOX = 'capacity-scheduler';

export const hasKeyLines = (text: string): boolean => HADOOP_KEY_LINE.test(text);

export function parseKeyLines(text: string, file: string): Definition[] {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    if (/^\s*(#|$)/.test(written)) return [];
    const [, key, value = ''] = KEY_LINE.exec(written) ?? [];
    if (!key)
      throw unreadable(file, index + 1, `${quoted(written.trim())} is cut short, or is not of the form key=value`);
    return key === AMBARI_BOX ? [] : { key, value: value.trimEnd() || value, file, line: index + 1 };
  });
}
