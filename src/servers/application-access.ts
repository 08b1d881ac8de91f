// Who may see or change an application, when `yarn.acl.enable` is set.
import { schedulerOf } from '../actors/reports/nodes.ts';
import { exception } from '../hadoop/wire/exceptions.ts';
import type { ApplicationAccess } from '../records/application.ts';
import type { ApplicationId } from '../records/ids.ts';
import { allows, parseAcl } from '../records/queue-config.ts';
import type { ApplicationReport } from '../records/reports.ts';
import { findApplication, type ServerContext } from './lookups.ts';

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

/** Hadoop's client service refuses with Java's own exception, wrapped. */
export const denied = (why: string) => exception('YarnException', `java.security.AccessControlException: ${why}`);

/** Gives the application as it stands afterwards. */
export async function demandControl(context: ServerContext, app: ApplicationReport, user: string) {
  if (await hasAccess(context, app, user, 'MODIFY_APP')) return findApplication(context, app.id);
  throw denied(`User ${user} cannot perform operation MODIFY_APP on ${app.id}`);
}

export async function demandView(
  context: ServerContext,
  id: ApplicationId,
  user: string,
  subject = `application ${id}`,
) {
  const app = findApplication(context, id);
  if (await hasAccess(context, app, user, 'VIEW_APP')) return app;
  throw exception('YarnException', `User ${user} does not have privilege to see this ${subject}`);
}
