import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { tracker } from '../../src/actors/node-manager/tracker.ts';
import { resourceRequest } from '../../src/records/local-resource.ts';
import { RunningActor } from '../../src/runtime/running-actor.ts';
import { serviceChildren, serviceState } from '../../src/runtime/service.ts';
import { APP, event, file, to } from './fixtures.js';

const [A, B, C] = ['a', 'b', 'c'].map((name) => file(name));
const ALICES = file('alices', { visibility: 'PRIVATE', user: 'alice' });
const ownedBy = (applicationId, name) => file(name, { visibility: 'APPLICATION', applicationId });
const nameOf = ({ source }) => source.url.slice('file:///'.length);
const copyOf = (resource, size = 10) => ({ path: `/cache/${nameOf(resource)}`, size });

const request = (holder, ...resources) => event('REQUEST', { holder, resources });
const release = (holder, ...resources) => event('RELEASE', { holder, keys: resources.map(({ key }) => key) });
const arrives = (resource, downloadId, size) =>
  event('LOCALIZED', { key: resource.key, downloadId, copy: copyOf(resource, size) });
const fails = ({ key }, downloadId) => event('LOCALIZATION_FAILED', { key, downloadId, diagnostics: '404' });
const recovered = (resource, size) => event('RECOVERED', { resource, copy: copyOf(resource, size) });
const retire = ({ key }) => event('RETIRE', { key });
const cleanUp = (targetBytes) => event('CACHE_CLEANUP', { targetBytes });
const destroy = (applicationId) => event('DESTROY_APPLICATION_RESOURCES', { applicationId, replyTo: 'app' });

const fetch = (resource, downloadId, requester) =>
  to('nm/node1/localizer', 'FETCH', { downloadId, resource, requester });
const abandon = (downloadId) => to('nm/node1/localizer', 'ABANDON', { downloadId });
const given = (holder, resource) =>
  to(holder, 'RESOURCE_LOCALIZED', { key: resource.key, path: copyOf(resource).path });
const denied = (holder, { key }) => to(holder, 'RESOURCE_FAILED', { key, diagnostics: '404' });
const released = (holder) => to(holder, 'CONTAINER_RESOURCES_CLEANEDUP');
const destroyed = to('app', 'APPLICATION_RESOURCES_CLEANEDUP');
const deletes = (resource, downloadId) => ({
  type: 'OPEN',
  name: `delete/${downloadId}`,
  request: { port: 'delete', nodeId: 'node1', path: copyOf(resource).path },
});

class Subject {
  constructor(targetBytes = 100, options = undefined, saved = undefined) {
    const beginning = saved ? { saved } : { input: { nodeId: 'node1', targetBytes } };
    this.actor = new RunningActor('nm/node1/tracker', 'tracker', tracker(options), beginning);
  }

  get summary() {
    return this.actor.snapshot.context;
  }

  get cache() {
    return serviceState(this.actor.snapshot).cache;
  }

  /** The effects of one message, and what the entries did meanwhile. */
  step(message) {
    const { error, invalid } = this.actor.step('test', message, 0);
    expect({ error, invalid }).toEqual({});
    const { outputs } = this.actor;
    const children = outputs.flatMap((output) => (output.type === 'CHILD' ? output.event : []));
    expect(children.filter((child) => child.invalid)).toEqual([]);
    return { children, effects: outputs.filter(({ type }) => type !== 'CHILD').map(({ origin, ...effect }) => effect) };
  }

  after(...messages) {
    for (const message of messages) this.step(message);
    return this;
  }

  takes(message, ...effects) {
    expect(this.step(message).effects).toEqual(effects);
    return this;
  }

  /** These are the entries, the first to be evicted first. */
  keeps(...resources) {
    expect(this.summary.entries.map(({ url }) => url)).toEqual(resources.map(({ source }) => source.url));
    return this;
  }

  restored() {
    return new Subject(0, undefined, JSON.parse(JSON.stringify(this.actor.save())));
  }
}

describe('downloads', () => {
  test('are shared by all who ask, and later requests are served from disk', () => {
    new Subject()
      .takes(request('c1', A, B), fetch(A, 1, 'c1'), fetch(B, 2, 'c1'))
      .takes(request('c2', A))
      .takes(arrives(A, 1), given('c1', A), given('c2', A))
      .takes(request('c3', A), given('c3', A));
  });

  test('that fail leave no entry, so the next request tries again', () => {
    new Subject()
      .after(request('c1', A), request('c2', A))
      .takes(fails(A, 1), denied('c1', A), denied('c2', A))
      .keeps()
      .takes(release('c1', A), released('c1'))
      .takes(request('c3', A), fetch(A, 2, 'c3'));
  });

  test("of a new entry are untouched by its predecessor's releases and results", () => {
    new Subject()
      .after(request('c1', ALICES), fails(ALICES, 1), request('c2', ALICES))
      .takes(release('c1', ALICES), released('c1'))
      .takes(fails(ALICES, 1))
      .takes(arrives(ALICES, 1), deletes(ALICES, 1))
      .takes(arrives(ALICES, 2), given('c2', ALICES));
  });

  test('that are private are abandoned with their last holder, and a copy that comes anyway is deleted', () => {
    new Subject()
      .after(request('c1', ALICES), request('c2', ALICES))
      .takes(release('c1', ALICES), released('c1'))
      .takes(release('c2', ALICES), abandon(1), released('c2'))
      .takes(fails(ALICES, 1))
      .takes(arrives(ALICES, 1), deletes(ALICES, 1))
      .keeps();
  });

  test('that are public carry on with nobody waiting', () => {
    new Subject().after(request('c1', A)).takes(release('c1', A), released('c1')).takes(arrives(A, 1)).keeps(A);
  });
});

describe('eviction', () => {
  test('takes the least recently released first, across all caches, and stops at the target', () => {
    new Subject()
      .after(request('c1', A, B, ALICES), arrives(A, 1), arrives(B, 2), arrives(ALICES, 3))
      .after(release('c1', ALICES), release('c1', B), release('c1', A))
      .takes(cleanUp())
      .takes(cleanUp(30))
      .takes(cleanUp(10), deletes(ALICES, 3), deletes(B, 2))
      .keeps(A);
  });

  test('never takes a held file, and takes it as soon as it is released', () => {
    new Subject(5)
      .after(request('c1', A))
      .takes(arrives(A, 1), given('c1', A))
      .takes(release('c1', A), released('c1'), deletes(A, 1));
  });

  test('counts a real use, and not a release by someone who held nothing', () => {
    new Subject()
      .after(recovered(A), recovered(B), recovered(C), release('c9', A))
      .keeps(A, B, C)
      .after(request('c1', A), release('c1', A))
      .keeps(B, C, A);
  });

  test("neither counts nor takes an application's files", () => {
    const own = ownedBy(APP, 'own');
    const subject = new Subject().after(request('c1', own), arrives(own, 1), release('c1', own)).takes(cleanUp(0));
    expect(subject.keeps(own).summary.cachedBytes).toBe(0);
  });

  test('by another policy shows which older files it passed over, after a restore too', () => {
    const chooseVictims = (cache) => [...cache.idle.keys()].slice(1, 2);
    const subject = new Subject(25, { chooseVictims }).after(recovered(A), recovered(B)).takes(cleanUp(20));
    const passedOver = ({ cache }) => cache.passedOver().map(({ actor }) => actor.snapshot.context.resource);
    expect(passedOver(subject)).toEqual([]);
    expect(passedOver(subject.restored())).toEqual([]);
    subject.takes(recovered(C), deletes(B, 2));
    expect(passedOver(subject)).toEqual([A]);
    expect(passedOver(subject.restored())).toEqual([A]);
  });
});

describe('a retired entry', () => {
  test('goes at once if it is idle', () => {
    new Subject().after(recovered(A)).takes(retire(B)).takes(retire(A), deletes(A, 1)).keeps();
  });

  test('goes with its last holder otherwise', () => {
    new Subject()
      .after(request('c1', A, B), arrives(A, 1))
      .takes(retire(A))
      .takes(retire(B))
      .takes(release('c1', A, B), deletes(A, 1), abandon(2), released('c1'));
  });
});

test('a second recovered copy of one resource is deleted', () => {
  const second = { ...recovered(A), copy: copyOf(B) };
  new Subject().takes(recovered(A)).takes(second, deletes(B, 2)).takes(request('c1', A), given('c1', A));
});

test("an application's end drops its own files and no others", () => {
  const [first, failed, last, others] = [
    ownedBy(APP, '1'),
    ownedBy(APP, '2'),
    ownedBy(APP, '3'),
    ownedBy('other', '4'),
  ];
  new Subject()
    .after(request('c1', first, failed, last, others, A), arrives(first, 1), fails(failed, 2), release('c1', first))
    .takes(destroy(APP), deletes(first, 1), abandon(3), destroyed)
    .takes(destroy(APP), destroyed)
    .keeps(others, A);
});

test('each entry is an actor that starts, steps and stops in view', () => {
  const subject = new Subject();
  const address = `nm/node1/tracker/${A.key}.1`;
  const seen = (...types) => types.map((type) => ({ type, address, kind: 'localized-resource' }));
  expect(subject.step(request('c1', A)).children).toMatchObject(seen('spawned', 'stepped'));
  expect([...serviceChildren(subject.restored().actor.snapshot)]).toMatchObject([
    { address, kind: 'localized-resource' },
  ]);
  expect(subject.step(fails(A, 1)).children).toMatchObject(seen('stepped', 'stopped'));
});

describe('the summary', () => {
  test('describes each entry, without the credentials in its URL', () => {
    const secret = resourceRequest(A.scope, { url: 'https://me:secret@host/x?token=secret', type: 'FILE' });
    const entry = ({ key, scope }, generation) => ({ address: `nm/node1/tracker/${key}.${generation}`, scope });
    expect(new Subject().after(request('c1', secret), recovered(A)).summary).toEqual({
      targetBytes: 100,
      cachedBytes: 10,
      totalBytes: 10,
      count: 2,
      entries: [
        { ...entry(A, 2), url: 'file:///a', state: 'LOCALIZED', size: 10, holders: [], evictable: true },
        {
          ...entry(secret, 1),
          url: 'https://host/x',
          state: 'DOWNLOADING',
          size: null,
          holders: ['c1'],
          evictable: false,
        },
      ],
    });
  });

  test('is cut short for a large cache', () => {
    const { summary } = new Subject().after(request('c1', ...Array.from({ length: 201 }, (_, name) => file(name))));
    expect([summary.count, summary.entries.length]).toEqual([201, 200]);
  });
});

test('a restored tracker keeps its order, its retirements and its generations', () => {
  new Subject()
    .after(request('c1', C, ALICES), arrives(C, 1), retire(C), recovered(A), recovered(B))
    .after(request('c2', A), release('c2', A))
    .restored()
    .keeps(B, A, C, ALICES)
    .takes(release('c1', C), deletes(C, 1), released('c1'))
    .takes(request('c1', C), fetch(C, 5, 'c1'));
});

test('equal trackers are saved alike, whether or not they were restored on the way', () => {
  const begun = () => new Subject().after(recovered(A), request('c1', B), recovered(C));
  const saved = (subject) =>
    subject
      .after(request('c1', C, A))
      .keeps(A, B, C)
      .actor.save();
  expect(saved(begun().restored())).toEqual(saved(begun()));
});

test('any run of uses leaves what a plain list would, whenever the tracker is saved and restored', () => {
  const files = [A, B, C, ALICES];
  const sizeOf = (resource) => 10 * (files.indexOf(resource) + 1);
  const use = fc.record({ resource: fc.constantFrom(...files), restore: fc.boolean() });
  const property = fc.property(fc.array(use, { maxLength: 20 }), (uses) => {
    let subject = new Subject(60);
    let idle = [];
    let held = [];
    for (const { resource, restore } of uses) {
      const others = (list) => list.filter((other) => other !== resource);
      if (held.includes(resource)) {
        subject.step(release('c1', resource));
        [held, idle] = [others(held), [...idle, resource]];
      } else {
        const [{ message }] = subject.step(request('c1', resource)).effects;
        expect(message.type).toBe(idle.includes(resource) ? 'RESOURCE_LOCALIZED' : 'FETCH');
        if (message.type === 'FETCH') subject.step(arrives(resource, message.downloadId, sizeOf(resource)));
        [held, idle] = [[...held, resource], others(idle)];
      }
      const total = () => [...held, ...idle].reduce((sum, each) => sum + sizeOf(each), 0);
      while (total() > 60 && idle.length > 0) idle.shift();
      if (restore) subject = subject.restored();
      const { cachedBytes, entries } = subject.summary;
      expect(cachedBytes).toBe(total());
      expect(entries.flatMap(({ url, evictable }) => (evictable ? url : []))).toEqual(
        idle.map(({ source }) => source.url),
      );
    }
  });
  fc.assert(property, { seed: 5767, numRuns: 30 });
});

test('a target in entries evicts the oldest, and no more than it takes', () => {
  new Subject(100, { targetEntries: 2 })
    .after(recovered(A), recovered(B))
    .keeps(A, B)
    .takes(recovered(C), deletes(A, 1))
    .keeps(B, C);
});

test("an application's own files count towards the total, and not towards the target", () => {
  const [one, two] = [ownedBy(APP, 'one'), ownedBy(APP, 'two')];
  const { summary } = new Subject().after(recovered(A, 10), request('c1', one, two), arrives(one, 2, 7));
  expect(summary).toMatchObject({ cachedBytes: 10, totalBytes: 17 });
});

test('after a restart of its NodeManager, a copy is still held by those who had it', () => {
  const copies = [
    { resource: A, copy: copyOf(A), holders: ['c1'] },
    { resource: B, copy: copyOf(B), holders: [] },
  ];
  const subject = new Subject();
  const input = { nodeId: 'node1', targetBytes: 100, recovered: { generations: 4, copies } };
  subject.actor = new RunningActor('nm/node1/tracker', 'tracker', tracker(), { input });
  subject.takes(recovered(A)).takes(cleanUp(0), deletes(B, 6)).after(release('c1', A)).takes(cleanUp(0), deletes(A, 5));
});
