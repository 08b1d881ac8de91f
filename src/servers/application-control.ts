// What a caller can do to an application, over RPC or REST.
import { admissionOf } from '../actors/reports/applications.ts';
import { schedulerOf } from '../actors/reports/nodes.ts';
import { accessDenied, exception } from '../hadoop/wire/exceptions.ts';
import { rm } from '../records/addresses.ts';
import type { Submission } from '../records/application.ts';
import type { ApplicationId } from '../records/ids.ts';
import type { AppUpdateReply, SchedulingMessage } from '../records/scheduler-messages.ts';
import { demandControl } from './application-access.ts';
import { findApplication, type ServerContext, shown } from './lookups.ts';

const REFUSALS = {
  size: (why: string) => exception('InvalidResourceRequestException', `Invalid resource request! ${why}`),
  label: (why: string) => exception('InvalidLabelResourceRequestException', `Invalid resource request, ${why}`),
  priority: accessDenied,
  acl: (why: string, { user, id, queue }: Submission) =>
    accessDenied(`User ${user} does not have permission to submit ${id} to queue ${queue}: ${why}`),
};

export async function submitApplication(
  { cluster, users, fileSystems }: ServerContext,
  submission: Submission,
): Promise<void> {
  const { master } = submission;
  // Refused now, a submitter says why and removes what it has staged.
  if (master.managed) await fileSystems.checkResources(master.launch);
  // To Hadoop, a limit of one says that running the ApplicationMaster again is unsafe, whatever ended it.
  const neverRetried = (submission.maxAttempts ?? cluster.config.amMaxAttempts) === 1;
  const whole = { ...submission, neverRetried, ...(await users.callerNamed(submission.user)) };
  // A client may repeat its call, and is then answered once the first is stored.
  if (admissionOf(cluster.system, submission.id)) return cluster.submit(whole);
  const refusal = schedulerOf(cluster.system).submissionRefusal({
    ...whole,
    master: master.managed ? master : undefined,
  });
  if (refusal) throw REFUSALS[refusal.cause](refusal.diagnostics, submission);
  await cluster.submit(whole);
}

/** Says whether the application is over. Hadoop's clients ask again until it is. */
export async function killApplication(
  context: ServerContext,
  id: ApplicationId,
  user: string,
  reason = '',
): Promise<boolean> {
  await demandControl(context, findApplication(context, id), user);
  const { finishedAt, state } = shown(context, findApplication(context, id));
  if (finishedAt !== undefined || state === 'FINISHED') return true;
  context.results.noteKill(id);
  context.cluster.kill(id, `Killed by ${user}. ${reason}`.trim());
  return false;
}

async function update(
  context: ServerContext,
  applicationId: ApplicationId,
  user: string,
  change: { type: 'MOVE_APP'; queue: string } | { type: 'UPDATE_PRIORITY'; priority: number },
) {
  await demandControl(context, findApplication(context, applicationId), user);
  const caller = await context.users.callerNamed(user);
  const reply = await context.cluster.ask<SchedulingMessage, AppUpdateReply>(rm.scheduler, (replyTo) => ({
    ...change,
    ...{ applicationId, caller, mayModify: true, replyTo },
  }));
  if (reply.type === 'APP_UPDATE_REFUSED') throw exception('YarnException', reply.diagnostics);
  context.cluster.system.send(rm.app(applicationId), reply);
  await context.cluster.stored();
  return reply;
}

/** Gives the queue's full path. */
export const moveApplication = async (context: ServerContext, id: ApplicationId, user: string, queue: string) =>
  (await update(context, id, user, { type: 'MOVE_APP', queue })).queue;

/** Gives the priority now in force, which the cluster's maximum may have lowered. */
export const setPriority = async (context: ServerContext, id: ApplicationId, user: string, priority: number) =>
  (await update(context, id, user, { type: 'UPDATE_PRIORITY', priority })).priority;
