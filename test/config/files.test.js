import { truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { configurationXml, loadConfiguration, readProperties } from '../../src/hadoop/config/load.ts';
import { InputError } from '../../src/runtime/errors.ts';
import { brief, directoryOf, fileOf, keys, P, percentages, TWO_QUEUES, variable, xml } from './support.js';

const property = (name, value, more = '') => `<property><name>${name}</name><value>${value}</value>${more}</property>`;
const document = (...lines) =>
  `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">\n${lines.join('\n')}\n</configuration>`;
const read = async (source) => Object.fromEntries(await readProperties(source));

async function refusal(source) {
  const failure = await loadConfiguration(source).catch((caught) => caught);
  expect(failure).toBeInstanceOf(InputError);
  return failure.message;
}

describe('resolving keys', () => {
  test('the last definition wins, across files in the order that Hadoop loads them', async () => {
    const directory = directoryOf({
      'core-site.xml': document(property('a', 'core'), property('b', 'core'), property('c', 'core')),
      'yarn-site.xml': document(property('b', 'first'), property('b', 'site'), property('c', 'site')),
      'capacity-scheduler.xml': document(property('c', 'scheduler')),
    });
    expect(await read(directory)).toEqual({ a: 'core', b: 'site', c: 'scheduler' });
  });

  test('a final value, or an empty one after it, leaves the earlier in force, and each is reported', async () => {
    const file = fileOf(
      document(property('a', '1', '<final>true</final>'), property('a', '2'), property('b', '1'), property('b', '')),
    );
    expect(await read(file)).toEqual({ a: '1', b: '1' });
    expect((await checkConfiguration(file)).warnings).toMatchObject([
      { key: 'a', line: 3, message: expect.stringContaining('final at line 2') },
      { key: 'b', line: 5, message: expect.stringContaining('line 4 stays in force') },
    ]);
  });

  test('names are trimmed and values are not; attributes, CDATA, comments and entities work', async () => {
    const body = document(
      property('\n a ', ' x '),
      '<property name="b" value="y"/>',
      property('c', '<![CDATA[<1>]]><!-- no -->&amp;&host;'),
    );
    expect(await read(fileOf(`<!DOCTYPE configuration [<!ENTITY host "rm1">]>${body}`))).toEqual({
      a: ' x ',
      b: 'y',
      c: '<1>&rm1',
    });
  });

  test('a deprecated name sets the current one', async () => {
    expect(await read({ 'fs.default.name': 'hdfs://x', a: variable('fs.defaultFS') })).toEqual({
      'fs.defaultFS': 'hdfs://x',
      a: 'hdfs://x',
    });
  });

  test.each([
    [variable('b'), 'two'],
    [variable(`n.${variable('b')}`), 'nested'],
    [variable('env.YARNLET_TEST_SET'), 'set'],
    [variable('env.YARNLET_TEST_EMPTY:-spare'), 'spare'],
    [variable('env.YARNLET_TEST_EMPTY-spare'), ''],
    [variable('yarn.scheduler.minimum-allocation-mb'), '1024'],
    [`${variable('nothing')} ${variable('b')}`, `${variable('nothing')} ${variable('b')}`],
  ])('%s expands to "%s"', async (a, expected) => {
    vi.stubEnv('YARNLET_TEST_SET', 'set').stubEnv('YARNLET_TEST_EMPTY', '');
    onTestFinished(() => vi.unstubAllEnvs());
    expect((await read({ a, b: 'two', 'n.two': 'nested' })).a).toBe(expected);
  });

  test('an include is read in its place, relative to its includer, and a fallback only if it is missing', async () => {
    const include = (href, key) =>
      `<xi:include href="${href}"><xi:fallback>${property(key, 'fallback')}</xi:fallback></xi:include>`;
    const directory = directoryOf({
      'yarn-site.xml': document(
        property('a', 'before'),
        include('sub/one.xml', 'unused'),
        include('absent.xml', 'c'),
        property('b', 'after'),
      ),
      'sub/one.xml': document(property('a', 'included'), '<xi:include href="two.xml"/>'),
      'sub/two.xml': document(property('b', 'included'), property('d', 'deep')),
    });
    expect(await read(directory)).toEqual({ a: 'included', b: 'after', c: 'fallback', d: 'deep' });
  });

  test("a node's key in capacity-scheduler.xml is ignored, as Hadoop ignores it", async () => {
    const directory = directoryOf({
      'capacity-scheduler.xml': xml({ ...TWO_QUEUES, 'yarn.nodemanager.resource.memory-mb': 2048 }),
    });
    const { cluster, warnings } = await loadConfiguration(directory);
    expect(cluster.node.capacity.memory).toBe(8192);
    expect(warnings).toEqual([
      expect.stringMatching(/:6: yarn.nodemanager.resource.memory-mb: .* belongs in yarn-site.xml/),
    ]);
  });

  test('properties that are written wrongly are reported, not dropped in silence', async () => {
    const file = fileOf(
      document(
        '<property><name>a</name><vaule>1</vaule></property>',
        '<property><name>b</name><value>1</value><name>c</name><value>2</value></property>',
        '<name>d</name><value>1</value>',
        '<property><value>1</value></property>',
      ),
    );
    expect(brief((await checkConfiguration(file)).warnings)).toEqual([
      'a: Hadoop ignores this: it has <vaule> where <name> or <value> belongs',
      'c: it shares its <property> with b, which is lost',
      'd: Hadoop ignores this: it is not inside a <property>',
      ': Hadoop ignores this property: it has no name',
    ]);
  });

  test('what the writer writes, the reader reads', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a<>&"\' \r\n\t]é😀'), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(text, async (value) => {
        expect(await read(fileOf(configurationXml([['a<&', value]])))).toEqual({ 'a<&': value });
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});

describe('the forms of one file', () => {
  const clean = xml({ 'root.queues': 'é,b', 'root.é.capacity': 70, 'root.b.capacity': 30 });
  const pairs = Object.entries(keys({ 'root.queues': 'é,b', 'root.é.capacity': '70', 'root.b.capacity': '30' }));
  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a BOM', `\ufeff${clean}`],
    ['UTF-16', Buffer.from(`\ufeff${clean.replace('UTF-8', 'UTF-16')}`, 'utf16le')],
    ['declared Latin-1', Buffer.from(clean.replace('UTF-8', 'ISO-8859-1'), 'latin1')],
    ['padded names and values', clean.replace(/<(name|value)>([^<]*)/g, '<$1>\n    $2\n  ')],
    ['the JSON of scheduler-conf', JSON.stringify({ property: pairs.map(([name, value]) => ({ name, value })) })],
    [
      'the JSON of /conf',
      JSON.stringify({ properties: pairs.map(([key, value]) => ({ key, value, isFinal: false })) }),
    ],
  ])('%s', async (_form, content) => {
    const report = await checkConfiguration(fileOf(content, 'any.name'));
    expect(percentages(report)).toEqual({ root: [100, 100], 'root.é': [70, 100], 'root.b': [30, 100] });
    expect([...report.errors, ...report.warnings]).toEqual([]);
  });
});

describe('bad input', () => {
  const doubling = Array.from({ length: 8 }, (_, level) => `<!ENTITY e${level + 1} "&e${level};&e${level};">`).join('');
  test.each([
    ['an unclosed element', document('<property><name>a.b</name>\n<value>1</property>'), /:3: a\.b: malformed XML/],
    ['a bare ampersand', document(property('a.b', 'x & y'), property('c', 'z;')), /:2: a\.b: malformed XML: .*&amp;/],
    ['a blank line before the declaration', `\n${xml(TWO_QUEUES)}`, /:2: malformed XML: .*declaration/],
    ['a cut-off file', xml(TWO_QUEUES).slice(0, -20), /:5: .*the file is cut short/],
    ['an empty file', '', /the file is empty/],
    ['bytes that are not UTF-8', Buffer.from(document('', '<!-- é -->'), 'latin1'), /:3: this is not UTF-8/],
    ['an unknown encoding', '<?xml version="1.0" encoding="iso-2022-kr"?><configuration/>', /encoding/],
    ['text of no known form', '\na=1', /in no form that yarnlet reads.*key=value lines/],
    ['an endless key', document(property('a.'.repeat(2000), '1')), /:2: .* is longer than 2000/],
    [
      'too many labels',
      xml(
        Object.fromEntries(Array.from({ length: 257 }, (_, n) => [`root.accessible-node-labels.l${n}.capacity`, 100])),
      ),
      /:259: .*more than 256 node labels/,
    ],
    ['other XML', '<project/>', /not a Hadoop configuration/],
    ['deep nesting', `<configuration>${'<a>'.repeat(100_000)}`, /nested more than 64/],
    [
      'nested entities',
      `<!DOCTYPE c [<!ENTITY e0 "x">${doubling}]>${document(property('a', '&e8;'))}`,
      /other entities/,
    ],
    [
      'a large entity, often',
      `<!DOCTYPE c [<!ENTITY e "${'x'.repeat(2 ** 20)}">]>${document(property('a', '&e;'.repeat(70)))}`,
      /more than 64 MB/,
    ],
    [
      'a missing include',
      document('<xi:include href="absent.xml"/>'),
      /:2: the included file .*absent.xml does not exist/,
    ],
    ['an include of itself', document('<xi:include href="queues.xml"/>'), /:2: queues.xml includes itself/],
    ['malformed JSON', '{"property": [\n{"name" "a"}]}', /:2: malformed JSON: colon expected/],
    ['other JSON', '{"scheduler": {}}', /no "property" list/],
    ['deep JSON', '['.repeat(100_000), /nested more than 64/],
    [
      'a value that is not a number',
      xml({ ...TWO_QUEUES, 'root.a.capacity': 'lots' }),
      /:4: .*root\.a\.capacity: "lots" is not a number$/,
    ],
    ['an unbound variable', xml({ ...TWO_QUEUES, 'root.a.capacity': variable('x') }), /:4: .*nothing defines \$\{x\}/],
    [
      'a variable cycle',
      xml({
        ...TWO_QUEUES,
        'root.a.capacity': variable('yarn.x'),
        'yarn.x': variable('yarn.y'),
        'yarn.y': variable('yarn.x'),
      }),
      /:4: .*root\.a\.capacity: its variables form a cycle: .*yarn\.x.*yarn\.y.*yarn\.x/,
    ],
  ])('%s is refused with the file and the cause', async (_name, content, expected) => {
    const file = fileOf(content);
    const message = await refusal(file);
    expect(message).toMatch(expected);
    expect(message.startsWith(file)).toBe(true);
  });

  test('a file past the limit is refused', async () => {
    const file = fileOf(xml(TWO_QUEUES));
    truncateSync(file, 64 * 2 ** 20 + 1);
    expect(await refusal(file)).toBe(`${file}: a configuration may hold at most 64 MB`);
  });

  test('includes that multiply are cut short', async () => {
    const twice = (level) => document(`<xi:include href="${level + 1}.xml"/>`.repeat(2));
    const files = Object.fromEntries(Array.from({ length: 30 }, (_, level) => [`${level}.xml`, twice(level)]));
    expect(await refusal(join(directoryOf({ ...files, '30.xml': document() }), '0.xml'))).toMatch(
      /more than 1000 includes/,
    );
  });

  test('a missing path and a directory of other files are told apart', async () => {
    expect(await refusal(join(directoryOf({}), 'absent'))).toMatch(/no such file or directory/);
    expect(await refusal(directoryOf({ 'notes.txt': '' }))).toMatch(/none of capacity-scheduler.xml/);
  });

  test('a file of queues must list some', async () => {
    const directory = directoryOf({ 'capacity-scheduler.xml': xml({ 'maximum-applications': 5 }) });
    expect(await refusal(directory)).toMatch(`capacity-scheduler.xml: ${P}root.queues: root has no queues`);
  });

  test('nothing is fetched: no entity, DTD or include', async () => {
    const requests = [];
    const server = createServer((request, response) => response.end(document(), () => requests.push(request.url)));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}/x`;
    for (const target of [url, fileOf('private')]) {
      const file = fileOf(`<!DOCTYPE configuration [<!ENTITY e SYSTEM "${target}">]>${document(property('a', '&e;'))}`);
      expect(await refusal(file)).toMatch(/:2: a: .*external entity, which is never fetched/);
    }
    expect(await read(fileOf(`<!DOCTYPE configuration SYSTEM "${url}">${document(property('a', '1'))}`))).toEqual({
      a: '1',
    });
    expect(await refusal(fileOf(document(`<xi:include href="${url}"/>`)))).toMatch(/only local files/);
    expect(requests).toEqual([]);
  });
});
