import type { ManagedMaster, Submission } from '../../../records/application.ts';
import { ANY_HOST } from '../../../records/ask.ts';
import type { LaunchSpec, ShellCommand } from '../../../records/launch.ts';
import { escapedPath, type LocalResource } from '../../../records/local-resource.ts';
import { readCredentials } from '../credentials.ts';
import { exception, present, unsupported, wrapped } from '../exceptions.ts';
import type { Read } from '../proto.ts';
import type * as wire from '../schema/records.ts';
import { applicationIdFromWire } from './ids.ts';
import { type ResourceUnits, resourceFromWire } from './resources.ts';

/** Hadoop's defaults. */
const MAX_TAGS = 10;
const MAX_TAG_LENGTH = 100;
export const MAX_TYPE_LENGTH = 20;

/** A thousand years. Clients say "never" with the largest number they have, which no date can hold. */
const LONGEST_LIFETIME_SECONDS = 1000 * 365 * 86_400;

/** The auxiliary services that every node has. */
export const SHUFFLE_SERVICES = ['mapreduce_shuffle', 'tez_shuffle'];

const RETRY_FOREVER = -1;

/** What a request's amounts and paths mean on a cluster. */
export interface ClusterTerms {
  readonly units: ResourceUnits;
  /** Where a path without a scheme is, if it is not local. */
  readonly defaultFs?: string;
  readonly leastRetryIntervalMs: number;
}

export const qualifiedPath = (path: string, { defaultFs }: Pick<ClusterTerms, 'defaultFs'>): string =>
  defaultFs === undefined ? path : `${defaultFs.replace(/\/$/, '')}/${escapedPath(path.replace(/^\//, ''))}`;

/** A path as a configuration has it, which is not escaped even if it has a scheme. */
export const configuredUrl = (path: string, defaultFs: string): string =>
  /^[\w+.-]+:\//.test(path) ? path.replace(/[%#?]/g, encodeURIComponent) : qualifiedPath(path, { defaultFs });

export function demandKnownServices(serviceData: readonly { key?: string }[]): void {
  const unknown = serviceData.find(({ key = '' }) => !SHUFFLE_SERVICES.includes(key));
  if (!unknown) return;
  const why = `The auxService:${unknown.key} does not exist. yarnlet has only ${SHUFFLE_SERVICES.join(' and ')}.`;
  throw exception('InvalidAuxServiceException', why);
}

/** The path travels unescaped, so a local one is kept as a path: in a URL, its `%` or `#` would change meaning. */
function urlFromWire(url: Read<typeof wire.Url>, terms: ClusterTerms): string {
  const { scheme, host = '', port = -1, path = '', userInfo } = url;
  if (!scheme) return qualifiedPath(path, terms);
  if (scheme === 'file' && !['', 'localhost', '127.0.0.1'].includes(host)) throw unsupported(`a file: URL on ${host}`);
  if (scheme === 'file') return path;
  const authority = `${userInfo ? `${userInfo}@` : ''}${host}${port > 0 ? `:${port}` : ''}`;
  return `${scheme}://${authority}${escapedPath(path)}`;
}

function localResourceFromWire(
  link: string,
  resource: Read<typeof wire.LocalResource> | undefined,
  terms: ClusterTerms,
): LocalResource {
  const { url, type, visibility, pattern, timestamp } = present(resource, `resource for ${link}`);
  return {
    url: urlFromWire(present(url, `URL for ${link}`), terms),
    type: present(type, `resource type for ${link}`),
    visibility: present(visibility, `visibility for ${link}`),
    pattern,
    timestamp,
  };
}

function retryFromWire(context: Read<typeof wire.RetryContext>, terms: ClusterTerms): Pick<LaunchSpec, 'retry'> {
  const { policy = 'NEVER_RETRY', exitCodes, maxRetries = 0, intervalMs = 0, failuresValidityMs = 0 } = context;
  if (policy === 'NEVER_RETRY') return {};
  const retry = {
    exitCodes: policy === 'RETRY_ON_ALL_ERRORS' ? undefined : exitCodes,
    maxRetries: maxRetries === RETRY_FOREVER ? undefined : maxRetries,
    intervalMs: Math.max(intervalMs, terms.leastRetryIntervalMs),
    failuresValidityMs: failuresValidityMs > 0 ? failuresValidityMs : undefined,
  };
  return { retry };
}

export function launchFromWire(
  context: Read<typeof wire.LaunchContext> | undefined,
  terms: ClusterTerms,
): LaunchSpec<ShellCommand> {
  const { commands, environment, resources, credentials, serviceData, retry } = present(context, 'launch context');
  demandKnownServices(serviceData);
  // Read now, so that the caller hears of damage, and not the container.
  if (credentials?.length) readCredentials(credentials);
  return {
    command: { kind: 'shell', commands },
    environment: Object.fromEntries(environment.map(({ key = '', value = '' }) => [key, value])),
    resources: Object.fromEntries(
      resources.map(({ key = '', value }) => [key, localResourceFromWire(key, value, terms)]),
    ),
    ...(retry && retryFromWire(retry, terms)),
    ...(credentials?.length && { credentials: Buffer.from(credentials).toString('base64') }),
  };
}

function managedMaster(context: Read<typeof wire.SubmissionContext>, terms: ClusterTerms): ManagedMaster {
  const { masterRequests, resource, launch } = context;
  if (masterRequests.some(({ relaxLocality }) => relaxLocality === false)) {
    throw unsupported('strict locality for an ApplicationMaster');
  }
  const [request, another] = masterRequests.filter(({ location }) => location === ANY_HOST);
  if (another) throw exception('InvalidResourceRequestException', 'An ApplicationMaster may have one request for *.');
  const size = masterRequests.length > 0 ? request?.resource : resource;
  if (!size)
    throw exception('InvalidResourceRequestException', 'The submission gives no size for its ApplicationMaster.');
  return {
    managed: true,
    resource: resourceFromWire(size, terms.units),
    label: request?.label || undefined,
    launch: launchFromWire(launch, terms),
  };
}

export function demandValidTags(tags: readonly string[]): void {
  const refusal = (why: string) => wrapped('IllegalArgumentException', why);
  if (tags.length > MAX_TAGS) throw refusal(`Too many applicationTags, a maximum of only ${MAX_TAGS} are allowed!`);
  for (const tag of tags) {
    if (tag.length > MAX_TAG_LENGTH)
      throw refusal(`Tag ${tag} is too long, maximum allowed length of a tag is ${MAX_TAG_LENGTH}`);
    if (/[^ -~]/.test(tag)) throw refusal(`A tag can only have ASCII characters! Invalid tag - ${tag}`);
  }
}

export function submissionFromWire(
  context: Read<typeof wire.SubmissionContext>,
  user: string,
  terms: ClusterTerms,
): Submission {
  const { name = 'N/A', queue = 'default', type = 'YARN', tags, label, maxAttempts = 0, keepContainers } = context;
  if (context.reservation) throw unsupported('the reservation system');
  const [property] = context.schedulingProperties;
  if (property) throw unsupported(`application scheduling properties, such as ${property.key}`);
  const { failuresValidityMs = 0 } = context;
  const [timeout] = context.timeouts;
  const lifetime = timeout?.seconds ?? 0;
  if (timeout && lifetime <= 0)
    throw exception('YarnException', `Invalid application timeout, value=${lifetime} for type=LIFETIME`);
  demandValidTags(tags);
  const acls = (context.launch?.acls ?? []).flatMap(({ access, acl = ' ' }) => (access ? [[access, acl]] : []));
  return {
    id: applicationIdFromWire(context.id),
    name,
    user,
    acls: acls.length > 0 ? Object.fromEntries(acls) : undefined,
    queue,
    master: context.unmanaged ? { managed: false } : managedMaster(context, terms),
    type: type.slice(0, MAX_TYPE_LENGTH),
    tags,
    priority: context.priority?.priority,
    label,
    maxAttempts: maxAttempts > 0 ? maxAttempts : undefined,
    failuresValidityMs: failuresValidityMs > 0 ? failuresValidityMs : undefined,
    keepContainers,
    lifetimeMs: lifetime > 0 ? Math.min(lifetime, LONGEST_LIFETIME_SECONDS) * 1000 : undefined,
  };
}
