// What ApplicationClientProtocol promises, after its Javadoc and that of ApplicationSubmissionContext,
// FinalApplicationStatus and ApplicationReport. A result is seen as it enters the reports, and as a client is told it.

import type { JobPlan } from '../../machines/job-master.ts';
import type { Submission } from '../../records/application.ts';
import { attemptNumber } from '../../records/ids.ts';
import type { AppEnded, AppEvent, AppManagerMessage, AppRecord } from '../../records/resource-manager-messages.ts';
import { canonicalText } from '../../runtime/canonical.ts';
import { isForgotten, masterMayBeTaken, masterMayHaveFailed } from './causes.ts';
import { AT, always, eventually, idAt, type Section, watch } from './clause.ts';
import { type ApplicationHistory, applicationIn, type History, judgedApplications } from './history.ts';
import { isSameOutcome } from './masters.ts';

const trueResults = always(
  'results-are-what-happened',
  'An application ends once, with the outcome that its master gave, or killed by a kill, or out of the attempts that it had.',
);

const resultOf = ({ state, finalStatus, diagnostics }: AppRecord) => ({ state, finalStatus, diagnostics });

function tasksOf({ master }: Submission): number | undefined {
  const command = master.managed ? master.launch.command : master.command;
  return command?.kind === 'actor' && command.actor === 'job-master' ? (command.input as JobPlan).count : undefined;
}

function* flawsInAttempts(history: History, application: ApplicationHistory, record: AppRecord): Iterable<string> {
  const listed = new Map(record.attempts.map((each) => [each.id, each]));
  // Only the latest attempts are listed, if there were very many.
  const first = listed.size < 100 ? 1 : attemptNumber(record.attempts[0]?.id ?? '');
  for (const [id, { masterContainer, registered }] of application.attempts) {
    if (attemptNumber(id) < first || (!masterContainer && !registered)) continue;
    if (!listed.has(id)) yield `without ${id}, whose master was started and which never ends`;
    else if (masterContainer && listed.get(id)?.masterContainer?.id !== masterContainer && !application.interrupted)
      yield `without the container of ${id}'s master`;
  }
  for (const { id, state, diagnostics } of listed.values()) {
    if (state === 'FAILED' && !masterMayHaveFailed(history, id) && !masterMayBeTaken(history, id))
      yield `with ${id} failed for no cause`;
    if (state === 'FAILED' && diagnostics === '') yield `without a word of why ${id} failed`;
  }
  const { managed, neverRetried, maxAttempts, failuresValidityMs } = application.terms ?? {};
  if (managed === false || neverRetried) return yield* listed.size > 1 ? ['after a retry that it was not allowed'] : [];
  if (maxAttempts === undefined) return;
  const failed = record.attempts.flatMap(({ id, state }) => (state === 'FAILED' ? id : []));
  const [surelyCounted, maybeCounted] = [
    failed.filter((id) => id !== record.attempts.at(-1)?.id && !masterMayBeTaken(history, id)),
    failed.filter((id) => masterMayHaveFailed(history, id)),
  ];
  if (surelyCounted.length >= maxAttempts && failuresValidityMs === undefined)
    yield `after more than its ${maxAttempts} attempts`;
  if (record.state === 'FAILED' && listed.size > 0 && first === 1 && maybeCounted.length < maxAttempts)
    yield `before it has used its ${maxAttempts} attempts`;
}

function* flawsIn(history: History, application: ApplicationHistory, record: AppRecord): Iterable<string> {
  const { state, finalStatus, diagnostics, attempts } = record;
  const last = attempts.at(-1);
  if (state === 'FINISHED') {
    const { outcomes = [], outcomeWanted, registrant } = application.attempts.get(last?.id ?? '') ?? {};
    if (!outcomes.some((each) => isSameOutcome(each, record))) yield 'with an outcome that its master never gave';
    const done = [...application.containers.values()].filter(({ reported }) => reported === 0).length;
    if (finalStatus === 'SUCCEEDED' && done < (application.terms?.tasks ?? 0))
      yield `as a success, though only ${done} of its tasks succeeded`;
    const hadItsTime = last && (masterMayHaveFailed(history, last.id) || masterMayBeTaken(history, last.id));
    if (application.terms?.managed && !application.interrupted && !hadItsTime) yield 'while its master is tidying up';
    if (outcomeWanted && outcomes.length > 1) yield 'after its AMRM client has changed the outcome';
    if (last?.endpoint?.rpcPort !== registrant?.endpoint.rpcPort && !application.interrupted)
      yield 'without the endpoint that its master registered';
  } else {
    if (finalStatus !== state) yield `with the final status ${finalStatus}`;
    if ([...application.attempts.values()].some(({ unregistered }) => unregistered))
      yield 'though its master was told that it had unregistered';
    // A crash may come after a kill has taken effect, and before its reason is stored.
    const hasReason = application.interrupted ? application.kills : application.kills?.has(diagnostics);
    if (state === 'KILLED' && !hasReason) yield 'for a reason that no kill gave';
    if (state === 'FAILED' && diagnostics === '') yield 'without a word of why';
  }
  yield* flawsInAttempts(history, application, record);
}

function readResult(history: History, record: AppRecord): void {
  const application = applicationIn(history, record.id);
  // It was submitted before the monitor started, and has been read from the state store.
  if (!application.terms) application.unjudged = true;
  const { result } = application;
  const isChanged = result && canonicalText(result) !== canonicalText(resultOf(record));
  const flaws = result
    ? isChanged
      ? [`after it had ended ${result.state}`]
      : []
    : flawsIn(history, application, record);
  for (const flaw of flaws) trueResults.breach(history, record.id, `${record.id} ends ${record.state} ${flaw}.`);
  application.result ??= resultOf(record);
}

/** Whether a master that has unregistered may still be tidying up, for all that the ResourceManager knows. */
function mayBeFinishing({ attempts, containers, terms }: ApplicationHistory, isHeard: (node: string) => boolean) {
  return [...attempts.values()].some(({ outcomes, masterContainer = '' }) => {
    const { exitStatus, runs, startedOn = '' } = containers.get(masterContainer) ?? {};
    return (
      terms?.managed && outcomes && (exitStatus === undefined || (runs && exitStatus !== 0) || !isHeard(startedOn))
    );
  });
}

export const clients: Section = {
  watchers: [
    ...watch<AppManagerMessage>(AT.apps, {
      SUBMIT(history, { submission }, _, now) {
        const { id, master, maxAttempts, neverRetried, failuresValidityMs, keepContainers, lifetimeMs } = submission;
        const application = applicationIn(history, id);
        // A ResourceManager that has forgotten it would use the ids of its attempts and containers again.
        if (isForgotten(history, id)) application.unjudged = true;
        if (application.terms) return;
        const tasks = tasksOf(submission);
        application.terms = {
          managed: master.managed,
          maxAttempts,
          neverRetried,
          failuresValidityMs,
          keepContainers,
          tasks,
        };
        if (lifetimeMs !== undefined) setLifetime(application, now + lifetimeMs, now);
      },
      SET_EXPIRY(history, { applicationId, expiresAt }, _, now) {
        const application = applicationIn(history, applicationId);
        if (application.terms) setLifetime(application, expiresAt, now);
      },
      APP_COMPLETED: (history, { record }) => readResult(history, record),
    }),
    ...watch<AppEvent>(AT.app, {
      KILL(history, { diagnostics }, { from, to }) {
        const application = applicationIn(history, idAt(AT.app, to));
        // While it reads the state store, the app manager holds back the kills that it gets.
        if (!AT.apps.test(from) || application.hasLifetime || history.hasStore)
          application.kills = new Set(application.kills).add(diagnostics);
        if (application.interrupted && history.hasStore) application.killedSince = true;
      },
    }),
    ...watch<AppEnded>(AT.anywhere, {
      APP_ENDED: (history, { record }) => record && readResult(history, record),
    }),
  ],
  invariants: [
    trueResults.invariant,
    eventually(
      'applications-end',
      'An application that is killed, outlives its lifetime or is unregistered by its master comes to an end.',
      function* (history, { isHeard }) {
        for (const [id, application] of history.resourceManagerDown ? [] : judgedApplications(history)) {
          const { terms, result, interrupted, killedSince, kills, outlived, attempts } = application;
          if (!terms || result || (interrupted && !killedSince) || mayBeFinishing(application, isHeard)) continue;
          if (kills || outlived) yield `${id} was killed, and never ends.`;
          else if ([...attempts.values()].some(({ unregistered }) => unregistered))
            yield `The master of ${id} has unregistered and gone, and the application never ends.`;
        }
      },
    ),
  ],
};

function setLifetime(application: ApplicationHistory, expiresAt: number, now: number): void {
  application.hasLifetime = true;
  if (expiresAt <= now) application.outlived = true;
}
