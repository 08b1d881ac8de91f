// The filters of the lists of applications. Those that Hadoop refuses are refused in its words.
import type { HonoRequest } from 'hono';
import type { ApplicationFilter } from '../../actors/reports/application-filter.ts';
import { schedulerOf } from '../../actors/reports/nodes.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import { APP_STATES } from '../../records/application.ts';
import type { ServerContext } from '../lookups.ts';
import { badRequest } from './errors.ts';
import { listParameter } from './query.ts';

const FINAL_STATUSES = ['UNDEFINED', 'SUCCEEDED', 'FAILED', 'KILLED', 'ENDED'] as const;
const DESELECTABLE = [
  'resourceRequests',
  'timeouts',
  'appNodeLabelExpression',
  'amNodeLabelExpression',
  'resourceInfo',
];

export const APP_FILTERS = [
  ...['state', 'states', 'finalStatus', 'user', 'queue', 'applicationTypes', 'applicationTags', 'name', 'limit'],
  ...['startedTimeBegin', 'startedTimeEnd', 'finishedTimeBegin', 'finishedTimeEnd'],
];

export const statesIn = (request: HonoRequest) =>
  ['state', 'states']
    .flatMap((name) => listParameter(request, name))
    .map((given) => {
      const state = APP_STATES.find((each) => each === given.toUpperCase());
      if (state) return state;
      throw badRequest(`Invalid application-state ${given} specified. It should be one of [${APP_STATES.join(', ')}]`);
    });

function finalStatusIn(request: HonoRequest) {
  const given = request.query('finalStatus');
  if (!given) return undefined;
  const status = FINAL_STATUSES.find((each) => each === given);
  if (status) return [status];
  throw exception(
    'IllegalArgumentException',
    `finalStatus must be one of ${FINAL_STATUSES.join(', ')}, and ${given} is not.`,
  );
}

function numberIn(request: HonoRequest, name: string): number | undefined {
  const text = request.query(name);
  if (text && !/^[+-]?\d+$/.test(text)) throw badRequest(`${name} value must be a number!`);
  return text ? Number(text) : undefined;
}

function rangeIn(request: HonoRequest, name: string) {
  const [from = 0, to = Number.POSITIVE_INFINITY] = [
    numberIn(request, `${name}Begin`),
    numberIn(request, `${name}End`),
  ];
  if (from < 0 || to < 0) throw badRequest(`${name}${from < 0 ? 'Begin' : 'End'} must be greater than 0`);
  if (from > to) throw badRequest(`${name}End must be greater than ${name}Begin`);
  return [from, to];
}

export function filterOf({ cluster }: ServerContext, request: HonoRequest): ApplicationFilter {
  const [user, queue, limit] = [request.query('user'), request.query('queue'), numberIn(request, 'limit')];
  if (queue && !schedulerOf(cluster.system).pathOf(queue)) throw badRequest(`Unknown queue: ${queue}`);
  if (limit !== undefined && limit <= 0) throw badRequest('limit value must be greater then 0');
  const [startedFrom, startedTo] = rangeIn(request, 'startedTime');
  const [finishedFrom, finishedTo] = rangeIn(request, 'finishedTime');
  return {
    ...{ startedFrom, startedTo, finishedFrom, finishedTo, limit },
    states: statesIn(request),
    finalStatuses: finalStatusIn(request),
    users: user ? [user] : [],
    queues: queue ? [queue] : [],
    types: listParameter(request, 'applicationTypes'),
    tags: listParameter(request, 'applicationTags').flatMap((tag) => [tag, tag.toLowerCase()]),
    name: request.query('name') || undefined,
  };
}

/** Gives what to spread over an application, to leave out the fields that `deSelects` names. */
export const deselectedIn = (request: HonoRequest) =>
  Object.fromEntries(
    listParameter(request, 'deSelects').map((given) => {
      const field = DESELECTABLE.find((each) => each.toLowerCase() === given.toLowerCase());
      if (field) return [field, undefined];
      throw badRequest(`Invalid deSelects string ${given} specified. It should be one of [${DESELECTABLE.join(', ')}]`);
    }),
  );
