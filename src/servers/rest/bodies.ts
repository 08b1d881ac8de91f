// The JSON that callers send. This file is loaded on first use, so that a cluster starts without the validator.
import type { HonoRequest } from 'hono';
import * as v from 'valibot';
import { MAX_TAG_LENGTH, MAX_TAGS } from '../../hadoop/wire/convert/launch.ts';
import type { Submission } from '../../records/application.ts';
import { InputError, messageOf } from '../../records/errors.ts';
import type { LaunchSpec } from '../../records/launch.ts';

// Hadoop's JSON is a view of XML: any value may come as a string, and a list of one may come as its item.
const integer = v.pipe(
  v.union([v.number(), v.pipe(v.string(), v.regex(/^-?\d+$/), v.transform(Number))]),
  v.safeInteger(),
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
const mapOf = <Value extends v.GenericSchema>(value: Value) =>
  v.nullish(v.object({ entry: listOf(v.object({ key: v.string(), value })) }), {});
const lacking = (feature: string) => v.nullish(v.never(`yarnlet does not support ${feature}`));

const LocalResource = v.object({
  resource: v.string(),
  type: v.picklist(['FILE', 'ARCHIVE', 'PATTERN']),
  visibility: v.optional(v.picklist(['PUBLIC', 'PRIVATE', 'APPLICATION']), 'APPLICATION'),
  timestamp: v.optional(integer),
  pattern: v.optional(v.string()),
});

const LaunchContext = v.object({
  commands: v.object({ command: listOf(v.string()) }),
  environment: mapOf(v.string()),
  'local-resources': mapOf(LocalResource),
  credentials: lacking('credentials in a REST submission'),
});

const SubmissionContext = v.object({
  'application-id': v.optional(
    v.pipe(v.string(), v.regex(/^application_[1-9]\d{0,14}_(\d{4}|[1-9]\d{4,8})$/, 'it is not an application id')),
  ),
  'application-name': v.optional(v.string(), 'N/A'),
  'application-type': v.optional(v.string(), 'YARN'),
  queue: v.optional(v.string(), 'default'),
  priority: v.optional(integer),
  'am-container-spec': v.optional(LaunchContext),
  resource: v.optional(v.object({ memory: integer, vCores: v.optional(integer, 1) }), { memory: 1024 }),
  'unmanaged-AM': v.optional(flag),
  'max-app-attempts': v.optional(integer, 0),
  'keep-containers-across-application-attempts': v.optional(flag),
  'application-tags': v.nullish(
    v.object({ tag: v.pipe(listOf(v.pipe(v.string(), v.maxLength(MAX_TAG_LENGTH))), v.maxLength(MAX_TAGS)) }),
  ),
  'app-node-label-expression': v.optional(v.string()),
  'am-container-node-label-expression': v.optional(v.string()),
  'reservation-id': lacking('the reservation system'),
});

async function read<Schema extends v.GenericSchema>(request: HonoRequest, schema: Schema) {
  const body = await request.json().catch((failure) => {
    throw new InputError(`The body must be JSON: ${messageOf(failure)}`);
  });
  const result = v.safeParse(schema, body, { abortEarly: true });
  if (result.success) return result.output;
  throw new InputError(`${v.getDotPath(result.issues[0]) ?? 'The body'}: ${result.issues[0].message}`);
}

export const readKill = (request: HonoRequest) =>
  read(request, v.object({ state: v.literal('KILLED'), diagnostics: v.optional(v.string()) }));
export const readQueue = (request: HonoRequest) => read(request, v.object({ queue: v.string() }));
export const readPriority = (request: HonoRequest) => read(request, v.object({ priority: integer }));

function launchOf(context: v.InferOutput<typeof LaunchContext> | undefined): LaunchSpec {
  if (!context) throw new InputError('am-container-spec: a managed application needs one');
  const resources = context['local-resources'].entry.map(
    ({ key, value: { resource: url, ...rest } }) => [key, { url, ...rest }] as const,
  );
  return {
    command: { kind: 'shell', commands: context.commands.command },
    environment: Object.fromEntries(context.environment.entry.map(({ key, value }) => [key, value])),
    resources: Object.fromEntries(resources),
  };
}

export async function readSubmission(request: HonoRequest, user: string, newId: () => string): Promise<Submission> {
  const body = await read(request, SubmissionContext);
  const resource = { memory: body.resource.memory, vcores: body.resource.vCores };
  const label = body['am-container-node-label-expression'];
  return {
    id: body['application-id'] ?? newId(),
    name: body['application-name'],
    user,
    queue: body.queue,
    master: body['unmanaged-AM']
      ? { managed: false }
      : { managed: true, resource, label, launch: launchOf(body['am-container-spec']) },
    type: body['application-type'],
    tags: body['application-tags']?.tag,
    priority: body.priority,
    label: body['app-node-label-expression'],
    maxAttempts: body['max-app-attempts'] > 0 ? body['max-app-attempts'] : undefined,
    keepContainers: body['keep-containers-across-application-attempts'],
  };
}
