// Failures, as Hadoop's web services word them.
import type { Context } from 'hono';
import { HadoopException, isAccessDenied } from '../../hadoop/wire/exceptions.ts';
import { InputError } from '../../runtime/errors.ts';

const WEBAPP = 'org.apache.hadoop.yarn.webapp.';

/** The exception that Hadoop's web services name with each status. */
const CLASS_NAMES = {
  400: `${WEBAPP}BadRequestException`,
  401: 'org.apache.hadoop.security.authorize.AuthorizationException',
  403: `${WEBAPP}ForbiddenException`,
  404: `${WEBAPP}NotFoundException`,
  413: `${WEBAPP}BadRequestException`,
  500: `${WEBAPP}WebAppException`,
  503: `${WEBAPP}WebAppException`,
} as const;

export function refuse(context: Context, status: keyof typeof CLASS_NAMES, message: string): Response {
  const javaClassName = CLASS_NAMES[status];
  return context.json(
    { RemoteException: { exception: javaClassName.split('.').at(-1), message, javaClassName } },
    status,
  );
}

export function statusOf(failure: Error): keyof typeof CLASS_NAMES {
  if (!(failure instanceof HadoopException)) return failure instanceof InputError ? 400 : 500;
  if (isAccessDenied(failure)) return 403;
  return failure.className.endsWith('NotFoundException') ? 404 : 400;
}
