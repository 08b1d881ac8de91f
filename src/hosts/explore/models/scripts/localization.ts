import { type TrackerSummary, tracker } from '../../../../actors/node-manager/tracker.ts';
import { localizedResource } from '../../../../machines/localized-resource.ts';
import { nm } from '../../../../records/addresses.ts';
import { hasMember, members } from '../../../../records/bag.ts';
import { type CacheScope, type ResourceRequest, resourceRequest } from '../../../../records/local-resource.ts';
import type {
  LocalizedResourceEvent,
  LocalizerMessage,
  TrackerMessage,
} from '../../../../records/node-manager-messages.ts';
import { APPLICATION, has, NODE, type ScriptFor, type Situation, USER } from './script.ts';

const FILE_BYTES = 10;
const OLD_FILE_BYTES = 5;
const NOT_FOUND = 'The server answered 404.';

const file = (name: string, scope: CacheScope): ResourceRequest =>
  resourceRequest(scope, { url: `https://files.example/${name}`, type: 'FILE' });

export const PUBLIC_FILE = file('job.jar', { visibility: 'PUBLIC' });
export const PRIVATE_FILE = file('data.csv', { visibility: 'PRIVATE', user: USER });
const APPLICATION_FILE = file('job.xml', { visibility: 'APPLICATION', applicationId: APPLICATION });
const OTHER_PUBLIC_FILE = file('lib.jar', { visibility: 'PUBLIC' });
const OLD_FILE = file('old.csv', { visibility: 'PRIVATE', user: USER });

const copyAt = (name: string | number, size = FILE_BYTES) => ({ path: `/cache/${name}`, size });

export const localizedResourceScript: ScriptFor<'localized-resource'> = {
  logic: localizedResource,
  description: 'Two containers request and release one file, whose download succeeds or fails.',
  inputs: [{ nodeId: NODE, resource: PUBLIC_FILE, generation: 1 }],
  isSmall: true,
  observed: ({ holders, copy }) => ({ holders: members(holders).toSorted(), copy }),
  events: ({ context }) => [
    { type: 'LOCALIZED', copy: copyAt(1) },
    ...['container1', 'container2'].flatMap((holder): (LocalizedResourceEvent | false)[] => [
      !hasMember(context.holders, holder) && { type: 'REQUEST', holder },
      { type: 'RELEASE', holder },
    ]),
    { type: 'LOCALIZATION_FAILED', diagnostics: NOT_FOUND },
    { type: 'RECOVERED', copy: copyAt('recovered') },
  ],
};

type TrackerSituation = Situation<TrackerSummary, TrackerMessage>;

/** Each download has one result, which may come after the tracker has abandoned it. */
function downloadResults({ heard, said }: TrackerSituation): TrackerMessage[] {
  return (said as readonly LocalizerMessage[]).flatMap((fetch): TrackerMessage[] => {
    if (fetch.type !== 'FETCH') return [];
    const { downloadId, resource } = fetch;
    if (has(heard, 'LOCALIZED', { downloadId }) || has(heard, 'LOCALIZATION_FAILED', { downloadId })) return [];
    return [
      { type: 'LOCALIZED', key: resource.key, downloadId, copy: copyAt(downloadId) },
      { type: 'LOCALIZATION_FAILED', key: resource.key, downloadId, diagnostics: NOT_FOUND },
    ];
  });
}

/** A container asks for one of these files, and later releases it, whatever became of it. */
function use({ heard }: TrackerSituation, holder: string, files: readonly ResourceRequest[]): TrackerMessage[] {
  const request = heard.find((event) => event.type === 'REQUEST' && event.holder === holder);
  if (request?.type !== 'REQUEST') return files.map((resource) => ({ type: 'REQUEST', holder, resources: [resource] }));
  if (has(heard, 'RELEASE', { holder })) return [];
  return [{ type: 'RELEASE', holder, keys: request.resources.map(({ key }) => key) }];
}

/** At most one of these happens in a run, which keeps the model small. */
const HOUSEKEEPING: readonly TrackerMessage[] = [
  { type: 'CACHE_CLEANUP', targetBytes: 0 },
  { type: 'RETIRE', key: PUBLIC_FILE.key },
];

const END_OF_APPLICATION: TrackerMessage = {
  type: 'DESTROY_APPLICATION_RESOURCES',
  applicationId: APPLICATION,
  replyTo: nm.application(NODE, APPLICATION),
};

function trackerEvents(situation: TrackerSituation): (TrackerMessage | false)[] {
  const { heard } = situation;
  const first = heard.find((event) => event.type === 'REQUEST' && event.holder === 'container1');
  const wanted = first?.type === 'REQUEST' ? first.resources[0] : undefined;
  const common = [
    ...downloadResults(situation),
    ...use(situation, 'container1', [PUBLIC_FILE, PRIVATE_FILE, APPLICATION_FILE]),
  ];
  if (!wanted)
    return [
      ...common,
      heard.length === 0 && { type: 'RECOVERED', resource: OLD_FILE, copy: copyAt('recovered', OLD_FILE_BYTES) },
    ];
  if (wanted.key === APPLICATION_FILE.key) {
    return [...common, has(heard, 'RELEASE') && !has(heard, END_OF_APPLICATION.type) && END_OF_APPLICATION];
  }
  if (has(heard, 'RECOVERED')) return [...common, ...use(situation, 'container2', [OLD_FILE, OTHER_PUBLIC_FILE])];
  const mayTidy = wanted.key === PUBLIC_FILE.key && !HOUSEKEEPING.some(({ type }) => has(heard, type));
  return [...common, ...use(situation, 'container2', [wanted]), ...(mayTidy ? HOUSEKEEPING : [])];
}

export const trackerScript: ScriptFor<'tracker'> = {
  logic: tracker(),
  description:
    'Two containers use public, private and application files in a cache with room for one new file and one old.',
  inputs: [{ nodeId: NODE, targetBytes: OLD_FILE_BYTES + FILE_BYTES }],
  remembers: true,
  events: trackerEvents,
  stateOf: ({ context }) =>
    Object.fromEntries((context as TrackerSummary).entries.map(({ url, state, holders }) => [url, { state, holders }])),
};
