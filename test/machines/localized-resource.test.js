import { expect, test } from 'vitest';
import { localizedResource } from '../../src/machines/localized-resource.ts';
import { members } from '../../src/records/bag.ts';
import { drive, testChart } from './drive.js';
import { event, file, to } from './fixtures.js';

const resource = file('a.jar');
const { key } = resource;
const copy = { path: '/cache/a.jar', size: 5 };
const request = (holder) => event('REQUEST', { holder });
const release = (holder) => event('RELEASE', { holder });
const LOCALIZED = event('LOCALIZED', { copy });
const RECOVERED = event('RECOVERED', { copy });
const FAILED = event('LOCALIZATION_FAILED', { diagnostics: '404' });
const arrived = (holder) => to(holder, 'RESOURCE_LOCALIZED', { key, path: copy.path });
const failed = (holder) => to(holder, 'RESOURCE_FAILED', { key, diagnostics: '404' });

const entry = () => drive(localizedResource, { nodeId: 'node1', resource, generation: 7 });

testChart(localizedResource, 'localized-resource', ['FAILED']);

test('the first request starts the one download, and every waiter hears of the copy', () => {
  entry()
    .takes(
      request('c1'),
      'DOWNLOADING',
      to('nm/node1/localizer', 'FETCH', { downloadId: 7, resource, requester: 'c1' }),
    )
    .takes(request('c2'), 'DOWNLOADING')
    .takes(LOCALIZED, 'LOCALIZED', arrived('c1'), arrived('c2'));
});

test('every waiter hears of a failure', () => {
  entry().after(request('c1'), request('c2')).takes(FAILED, 'FAILED', failed('c1'), failed('c2'));
});

test('a holder that left while it downloaded hears nothing', () => {
  entry()
    .after(request('c1'), request('c2'))
    .takes(release('c1'), 'DOWNLOADING')
    .takes(LOCALIZED, 'LOCALIZED', arrived('c2'));
});

test('a request for a copy on disk is answered at once, to the requester alone', () => {
  const { context } = entry().after(request('c1'), LOCALIZED).takes(request('c2'), 'LOCALIZED', arrived('c2'));
  expect(members(context.holders)).toEqual(['c1', 'c2']);
});

test('a recovered copy is served without a download', () => {
  entry().takes(RECOVERED, 'LOCALIZED').takes(request('c1'), 'LOCALIZED', arrived('c1'));
});

test('a release by someone who holds nothing changes nothing', () => {
  entry().after(request('c1')).ignores(release('c2')).after(LOCALIZED).ignores(release('c2'));
});

test('two requests from one holder need two releases', () => {
  const subject = entry().after(request('c1'), request('c1'), LOCALIZED).takes(release('c1'), 'LOCALIZED');
  expect(members(subject.context.holders)).toEqual(['c1']);
  expect(members(subject.takes(release('c1'), 'LOCALIZED').context.holders)).toEqual([]);
});

test('a result that no download awaits is an invalid event', () => {
  entry()
    .refuses(LOCALIZED, FAILED, release('c1'))
    .after(request('c1'))
    .refuses(RECOVERED)
    .after(LOCALIZED)
    .refuses(LOCALIZED, FAILED, RECOVERED);
});
