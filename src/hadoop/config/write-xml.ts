export const escapedXml = (text: string): string =>
  text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);

/** The text of a Hadoop configuration file. Hadoop will still expand any `${name}` in a value. */
export function configurationXml(properties: Iterable<readonly [string, string | number | boolean]>): string {
  const lines = Array.from(
    properties,
    ([key, value]) =>
      `  <property><name>${escapedXml(key)}</name><value>${escapedXml(String(value))}</value></property>\n`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n<configuration>\n${lines.join('')}</configuration>\n`;
}
