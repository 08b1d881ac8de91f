import { SaxesParser } from 'saxes';
import { InputError, messageOf } from '../../records/errors.ts';

/** Each name in the XML form of a hosts file, with its timeout in seconds if it has one. */
export function readHostsXml(xml: string, file: string): Map<string, number | undefined> {
  const hosts = new Map<string, number | undefined>();
  const parser = new SaxesParser({ fileName: file });
  let fields = new Map<string, string>();
  let text = '';
  parser.on('opentag', ({ name }) => {
    text = '';
    if (name === 'host') fields = new Map();
  });
  parser.on('text', (more) => {
    text += more;
  });
  parser.on('closetag', ({ name }) => {
    fields.set(name, text.trim());
    if (name !== 'host') return;
    const timeout = fields.get('timeout');
    if (timeout !== undefined && !/^-?\d+$/.test(timeout)) parser.fail(`the timeout ${timeout} is not a whole number.`);
    for (const host of fields.get('name')?.match(/[^\s,]+/g) ?? [])
      hosts.set(host, timeout ? Number(timeout) : undefined);
  });
  try {
    parser.write(xml).close();
  } catch (failure) {
    throw new InputError(messageOf(failure));
  }
  return hosts;
}
