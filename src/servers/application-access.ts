// Who may see or change an application, when `yarn.acl.enable` is set.
import { schedulerOf } from '../actors/reports/nodes.ts';
import { accessDenied } from '../hadoop/wire/exceptions.ts';
import type { ApplicationAccess } from '../records/application.ts';
import { allows, parseAcl } from '../records/queue-config.ts';
import type { ApplicationReport } from '../records/reports.ts';
import type { ServerContext } from './lookups.ts';

/** Its owner may, as may the cluster's and its queue's administrators, and those whom its own ACL names. */
export async function hasAccess(
  { cluster, users }: ServerContext,
  app: ApplicationReport,
  user: string,
  access: ApplicationAccess,
): Promise<boolean> {
  if (!cluster.config.scheduler.aclsEnabled || app.user === user) return true;
  const caller = await users.callerNamed(user);
  return (
    users.isAdmin(caller) ||
    allows(parseAcl(app.acls?.[access] ?? ' '), user, caller.groups) ||
    // Hadoop lets anyone in once the queue has been removed.
    (schedulerOf(cluster.system).rightsIn(app.queue, caller)?.administer ?? true)
  );
}

export async function demandControl(context: ServerContext, app: ApplicationReport, user: string): Promise<void> {
  if (await hasAccess(context, app, user, 'MODIFY_APP')) return;
  throw accessDenied(`User ${user} cannot perform operation MODIFY_APP on ${app.id}`);
}
