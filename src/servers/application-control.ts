// What a caller can do to an application, over RPC or REST.
import { admissionOf } from '../actors/reports/applications.ts';
import { schedulerOf } from '../actors/reports/nodes.ts';
import { accessDenied, exception } from '../hadoop/wire/exceptions.ts';
import { rm } from '../records/addresses.ts';
import type { Submission } from '../records/application.ts';
import type { ApplicationId } from '../records/ids.ts';
import type { ApplicationReport } from '../records/reports.ts';
import type { AppUpdateReply, SchedulingMessage } from '../records/scheduler-messages.ts';
import { demandControl, denied } from './application-access.ts';
import { timeToText } from './application-facts.ts';
import { findApplication, type ServerContext, shown } from './lookups.ts';

const REFUSALS = {
  size: (why: string) => exception('InvalidResourceRequestException', `Invalid resource request! ${why}`),
  label: (why: string) => exception('InvalidLabelResourceRequestException', `Invalid resource request, ${why}`),
  priority: accessDenied,
  acl: (why: string, { user, id, queue }: Submission) =>
    accessDenied(`User ${user} does not have permission to submit ${id} to queue ${queue}: ${why}`),
};

export async function submitApplication(
  { cluster, users, fileSystems, labels }: ServerContext,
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
  if (master.managed) labels.demandKnown(master.label ?? submission.label);
  await cluster.submit(whole);
}

const hasEnded = ({ finishedAt, state }: ApplicationReport): boolean =>
  finishedAt !== undefined || state === 'FINISHED';

/** Says whether the application is over. Hadoop's clients ask again until it is. `from` is the caller's address. */
export async function killApplication(
  context: ServerContext,
  id: ApplicationId,
  user: string,
  { reason = '', from }: { readonly reason?: string; readonly from?: string },
): Promise<boolean> {
  const absent = () => exception('ApplicationNotFoundException', `Trying to kill an absent application ${id}`);
  const app = shown(context, await demandControl(context, findApplication(context, id, absent), user));
  if (hasEnded(app)) return true;
  context.results.noteKill(id);
  const more = `${from ? ` at ${from}` : ''}${reason.trim() && ` with diagnostic message: ${reason.trim()}`}`;
  context.cluster.kill(id, `Application ${id} was killed by user ${user}${more}`);
  // Hadoop's first answer for one with no container to stop is that it is over.
  if (!app.managed) await context.cluster.ended(id);
  return !app.managed;
}

async function update(
  context: ServerContext,
  applicationId: ApplicationId,
  user: string,
  change: { type: 'MOVE_APP'; queue: string } | { type: 'UPDATE_PRIORITY'; priority: number },
) {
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
export async function moveApplication(context: ServerContext, id: ApplicationId, user: string, queue: string) {
  const app = await demandControl(context, findApplication(context, id), user);
  const caller = await context.users.callerNamed(user);
  const { system, config } = context.cluster;
  if (config.scheduler.aclsEnabled && !schedulerOf(system).rightsIn(queue, caller)?.submit) {
    const why = "cannot submit applications to target queue or the target queue doesn't exist";
    throw denied(`User ${user} ${why}: ${queue} while moving ${id}`);
  }
  if (hasEnded(app)) throw exception('YarnException', `App in ${app.state} state cannot be moved.`);
  return (await update(context, id, user, { type: 'MOVE_APP', queue })).queue;
}

/** Gives the priority now in force, which the cluster's maximum may have lowered. */
export async function setPriority(context: ServerContext, id: ApplicationId, user: string, priority: number) {
  const app = await demandControl(context, findApplication(context, id), user);
  return (hasEnded(app) ? app : await update(context, id, user, { type: 'UPDATE_PRIORITY', priority })).priority;
}

/** For an application that has ended it does nothing. */
export async function setExpiry(context: ServerContext, applicationId: ApplicationId, user: string, time: string) {
  const { cluster } = context;
  if (hasEnded(await demandControl(context, findApplication(context, applicationId), user))) return;
  const expiresAt = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d{4}$/.test(time) ? Date.parse(time) : Number.NaN;
  if (Number.isNaN(expiresAt)) throw exception('YarnException', `${time} is not a time such as ${timeToText(0)}.`);
  if (expiresAt < cluster.live.now()) {
    const times = `current-time=${timeToText(cluster.live.now())} expire-time=${timeToText(expiresAt)}`;
    throw exception('YarnException', `Expire time is less than current time, ${times}`);
  }
  cluster.system.send(rm.apps, { type: 'SET_EXPIRY', applicationId, expiresAt });
  await cluster.stored();
}
