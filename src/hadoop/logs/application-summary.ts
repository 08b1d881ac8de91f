// The line that a ResourceManager logs for each application that has ended: `appId=…,name=…,user=…`.
import { detached } from '../text-stream.ts';

/** An application's summary goes on with its name and diagnostics, which may quote any line at all. */
export const SUMMARY_START = 'appId=application_';

const FIELD = /(\w+)=([^\\,]*(?:\\.[^\\,]*)*),?/y;

const unescaped = (value: string): string => value.replace(/\\(.)/g, (_, next) => ('nr'.includes(next) ? ' ' : next));

/** The fields of the summary in this line, if it has one. */
export function parseSummary(line: string): Record<string, string> | undefined {
  const fields: Record<string, string> = {};
  FIELD.lastIndex = line.indexOf(SUMMARY_START);
  for (let field = FIELD.exec(line); field; field = FIELD.exec(line)) {
    const [, name = '', value = ''] = field;
    fields[name] = detached(unescaped(value).trim());
  }
  // Other lines too say `appId=application_`.
  return 'appId' in fields && 'name' in fields ? fields : undefined;
}
