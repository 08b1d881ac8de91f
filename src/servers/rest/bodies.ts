// The JSON that callers send. This file is loaded on first use, so that a cluster starts without valibot.

import type { HonoRequest } from 'hono';
import * as v from 'valibot';
import { schemeOf } from '../../cache/download/source.ts';
import {
  type ClusterTerms,
  demandKnownServices,
  demandValidTags,
  MAX_TYPE_LENGTH,
  qualifiedPath,
} from '../../hadoop/wire/convert/launch.ts';
import { amountIn, resourceFromWire } from '../../hadoop/wire/convert/resources.ts';
import type { Submission } from '../../records/application.ts';
import type { LaunchSpec } from '../../records/launch.ts';
import type { Resource } from '../../records/resource.ts';
import { InputError, messageOf } from '../../runtime/errors.ts';
import { fields, validate } from '../../runtime/schema.ts';
import { type RestContext, userOf } from './context.ts';

// Hadoop's JSON is a view of XML: any value may come as a string, and a list of one may come as its item.
const integer = v.pipe(
  v.union([v.number(), v.pipe(v.string(), v.regex(/^-?\d+$/, 'must be a whole number'), v.transform(Number))]),
  v.safeInteger('must be a whole number'),
);
const flag = v.pipe(
  v.union([v.boolean(), v.picklist(['true', 'false'])]),
  v.transform((value) => String(value) === 'true'),
);
const listOf = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(
    v.optional(v.unknown(), []),
    v.transform((items): unknown[] => [items].flat()),
    v.array(item),
  );
const mapOf = <Value extends v.GenericSchema>(value: Value, key: v.GenericSchema<string> = v.string()) =>
  v.nullish(fields({ entry: listOf(fields({ key, value })) }), {});
const isEmpty = (value: unknown): boolean => /^(null|""|\{\}|\{"entry":(null|\[\])\})$/.test(JSON.stringify(value));
/** Clients that write out a whole object send it empty. */
const lacking = (feature: string) =>
  v.optional(v.custom(isEmpty, `must be empty: yarnlet does not support ${feature}`));
/** It could change nothing here. The manual says why. */
const harmless = v.optional(v.unknown());

const Amount = fields({
  name: v.string(),
  value: integer,
  units: v.optional(v.string()),
  resourceType: v.optional(v.literal('COUNTABLE')),
  minimumAllocation: harmless,
  maximumAllocation: harmless,
  attributes: harmless,
  tags: harmless,
});

const Size = fields({
  memory: v.optional(integer),
  vCores: v.optional(integer),
  resourceInformations: v.nullish(fields({ resourceInformation: listOf(Amount) }), {}),
});

const LocalResource = fields({
  resource: v.string(),
  type: v.picklist(['FILE', 'ARCHIVE', 'PATTERN']),
  visibility: v.optional(v.picklist(['PUBLIC', 'PRIVATE', 'APPLICATION']), 'APPLICATION'),
  size: harmless,
  timestamp: v.optional(integer),
  pattern: v.optional(v.string()),
});

const LaunchContext = fields({
  commands: fields({ command: listOf(v.string()) }),
  environment: mapOf(v.string()),
  'local-resources': mapOf(LocalResource),
  'service-data': mapOf(v.string()),
  'application-acls': mapOf(v.string(), v.picklist(['VIEW_APP', 'MODIFY_APP'])),
  credentials: v.nullish(
    fields({ tokens: lacking('credentials over REST'), secrets: lacking('credentials over REST') }),
  ),
});

const SubmissionContext = fields({
  'application-id': v.optional(
    v.pipe(v.string(), v.regex(/^application_[1-9]\d{0,14}_(\d{4}|[1-9]\d{4,8})$/, 'is not an application id')),
  ),
  'application-name': v.optional(v.string(), 'N/A'),
  'application-type': v.optional(v.string(), 'YARN'),
  queue: v.optional(v.string(), 'default'),
  priority: v.optional(integer),
  'am-container-spec': v.optional(LaunchContext),
  resource: v.optional(Size, {}),
  'unmanaged-AM': v.optional(flag),
  'max-app-attempts': v.optional(integer, 0),
  'attempt-failures-validity-interval': v.optional(integer, 0),
  'keep-containers-across-application-attempts': v.optional(flag),
  'application-tags': v.nullish(fields({ tag: listOf(v.string()) })),
  'app-node-label-expression': v.optional(v.string()),
  'am-container-node-label-expression': v.optional(v.string()),
  'reservation-id': lacking('the reservation system'),
  'cancel-tokens-when-complete': harmless,
  'log-aggregation-context': harmless,
  'am-black-listing-requests': harmless,
  'maximum-resource-capability': harmless,
});

async function read<Schema extends v.GenericSchema>(request: HonoRequest, schema: Schema) {
  const body = await request.json().catch((failure) => {
    throw new InputError(`The body must be JSON: ${messageOf(failure)}`);
  });
  return validate(schema, body, 'The body is refused');
}

export const readState = (request: HonoRequest) =>
  read(request, fields({ state: v.string(), diagnostics: v.optional(v.string()) }));
export const readQueue = (request: HonoRequest) => read(request, fields({ queue: v.string() }));
export const readTimeout = (request: HonoRequest) =>
  read(request, fields({ timeout: fields({ type: v.literal('LIFETIME'), expiryTime: v.string() }) }));
export const readPriority = (request: HonoRequest) => read(request, fields({ priority: integer }));

/** Memory and vcores may come in their own fields, among the named amounts, or both. */
function resourceOf(size: v.InferOutput<typeof Size>, { units }: ClusterTerms): Resource {
  const amounts = size.resourceInformations.resourceInformation;
  const amountOf = (type: string, own?: number): number | undefined => {
    const named = amounts.filter(({ name }) => name === type).map((amount) => amountIn(units, amount));
    const [only, other] = new Set(own === undefined ? named : [own, ...named]);
    if (other !== undefined) throw new InputError(`resource: ${type} is given as both ${only} and ${other}`);
    return only;
  };
  for (const name of units.keys()) amountOf(name);
  const [memory, vcores] = [amountOf('memory-mb', size.memory) ?? 1024, amountOf('vcores', size.vCores) ?? 1];
  return resourceFromWire({ memory, vcores, amounts }, units);
}

function launchOf(context: v.InferOutput<typeof LaunchContext> | undefined, terms: ClusterTerms): LaunchSpec {
  if (!context) throw new InputError('am-container-spec: a managed application needs one');
  // Hadoop too passes over a service with no data.
  demandKnownServices(context['service-data'].entry.filter(({ value }) => value !== ''));
  const resources = context['local-resources'].entry.map(({ key, value: { resource, size: _, ...rest } }) => {
    const url = schemeOf(resource) ? resource : qualifiedPath(resource, terms);
    return [key, { url, ...rest }] as const;
  });
  return {
    command: { kind: 'shell', commands: context.commands.command },
    environment: Object.fromEntries(context.environment.entry.map(({ key, value }) => [key, value])),
    resources: Object.fromEntries(resources),
  };
}

export async function readSubmission(request: HonoRequest, context: RestContext): Promise<Submission> {
  const { cluster, terms } = context;
  const user = await userOf(context, request);
  const body = await read(request, SubmissionContext);
  const resource = resourceOf(body.resource, terms);
  const acls = body['am-container-spec']?.['application-acls'].entry ?? [];
  const tags = body['application-tags']?.tag.map((tag) => tag.toLowerCase());
  demandValidTags(tags ?? []);
  const validityMs = body['attempt-failures-validity-interval'];
  const label = body['am-container-node-label-expression'] || undefined;
  return {
    id: body['application-id'] ?? cluster.newApplicationId(),
    name: body['application-name'],
    user,
    acls: acls.length > 0 ? Object.fromEntries(acls.map(({ key, value }) => [key, value])) : undefined,
    queue: body.queue,
    master: body['unmanaged-AM']
      ? { managed: false }
      : { managed: true, resource, label, launch: launchOf(body['am-container-spec'], terms) },
    type: body['application-type'].slice(0, MAX_TYPE_LENGTH),
    tags,
    priority: body.priority,
    label: body['app-node-label-expression'],
    maxAttempts: body['max-app-attempts'] > 0 ? body['max-app-attempts'] : undefined,
    failuresValidityMs: validityMs > 0 ? validityMs : undefined,
    keepContainers: body['keep-containers-across-application-attempts'],
  };
}
