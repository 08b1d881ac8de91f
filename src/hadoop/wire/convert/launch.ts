import type { ManagedMaster, Submission } from '../../../records/application.ts';
import { ANY_HOST } from '../../../records/ask.ts';
import type { LaunchSpec, ShellCommand } from '../../../records/launch.ts';
import type { LocalResource } from '../../../records/local-resource.ts';
import { readCredentials } from '../credentials.ts';
import { exception, present, unsupported } from '../exceptions.ts';
import type { Read } from '../proto.ts';
import type * as wire from '../schema/records.ts';
import { applicationIdFromWire } from './ids.ts';
import { resourceFromWire } from './resources.ts';

/** Hadoop's defaults. */
export const MAX_TAGS = 10;
export const MAX_TAG_LENGTH = 100;

/** A thousand years. Clients say "never" with the largest number they have, which no date can hold. */
const LONGEST_LIFETIME_SECONDS = 1000 * 365 * 86_400;

/** The path travels unescaped, so a local one is kept as a path: in a URL, its `%` or `#` would change meaning. */
function urlFromWire({ scheme = 'file', host = '', port = -1, path = '', userInfo }: Read<typeof wire.Url>): string {
  if (scheme === 'file') return path;
  const authority = `${userInfo ? `${userInfo}@` : ''}${host}${port > 0 ? `:${port}` : ''}`;
  return `${scheme}://${authority}${path.split('/').map(encodeURIComponent).join('/')}`;
}

function localResourceFromWire(link: string, resource: Read<typeof wire.LocalResource> | undefined): LocalResource {
  const { url, type, visibility, pattern, timestamp } = present(resource, `resource for ${link}`);
  return {
    url: urlFromWire(present(url, `URL for ${link}`)),
    type: present(type, `resource type for ${link}`),
    visibility: present(visibility, `visibility for ${link}`),
    pattern,
    timestamp,
  };
}

export function launchFromWire(context: Read<typeof wire.LaunchContext> | undefined): LaunchSpec<ShellCommand> {
  const { commands, environment, resources, credentials } = present(context, 'launch context');
  // Read now, so that the caller hears of damage, and not the container.
  if (credentials?.length) readCredentials(credentials);
  return {
    command: { kind: 'shell', commands },
    environment: Object.fromEntries(environment.map(({ key = '', value = '' }) => [key, value])),
    resources: Object.fromEntries(resources.map(({ key = '', value }) => [key, localResourceFromWire(key, value)])),
    ...(credentials?.length && { credentials: Buffer.from(credentials).toString('base64') }),
  };
}

function managedMaster({ masterRequests, resource, launch }: Read<typeof wire.SubmissionContext>): ManagedMaster {
  if (masterRequests.some(({ relaxLocality }) => relaxLocality === false)) {
    throw unsupported('strict locality for an ApplicationMaster');
  }
  const request = masterRequests.find(({ location }) => location === ANY_HOST);
  const size = masterRequests.length > 0 ? request?.resource : resource;
  if (!size)
    throw exception('InvalidResourceRequestException', 'The submission gives no size for its ApplicationMaster.');
  return {
    managed: true,
    resource: resourceFromWire(size),
    label: request?.label || undefined,
    launch: launchFromWire(launch),
  };
}

export function submissionFromWire(context: Read<typeof wire.SubmissionContext>, user: string): Submission {
  const { name = 'N/A', queue = 'default', type = 'YARN', tags, label, maxAttempts = 0, keepContainers } = context;
  if (context.reservation) throw unsupported('the reservation system');
  const lifetime = context.timeouts[0]?.seconds ?? 0;
  if (tags.length > MAX_TAGS || tags.some((tag) => tag.length > MAX_TAG_LENGTH)) {
    throw exception('YarnException', `An application may have ${MAX_TAGS} tags of ${MAX_TAG_LENGTH} characters.`);
  }
  return {
    id: applicationIdFromWire(context.id),
    name,
    user,
    queue,
    master: context.unmanaged ? { managed: false } : managedMaster(context),
    type,
    tags,
    priority: context.priority?.priority,
    label,
    maxAttempts: maxAttempts > 0 ? maxAttempts : undefined,
    keepContainers,
    lifetimeMs: lifetime > 0 ? Math.min(lifetime, LONGEST_LIFETIME_SECONDS) * 1000 : undefined,
  };
}
