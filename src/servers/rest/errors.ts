// Failures, as Hadoop's web services word them.
import type { Context } from 'hono';
import { exception, HadoopException, isAccessDenied } from '../../hadoop/wire/exceptions.ts';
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

/** Hadoop's web exceptions wrap their message in another. */
export const badRequest = (why: string) => exception('BadRequestException', `java.lang.Exception: ${why}`);
export const notFound = (why: string) => exception('NotFoundException', `java.lang.Exception: ${why}`);

export function refuse(
  context: Context,
  status: keyof typeof CLASS_NAMES,
  message: string,
  javaClassName: string = CLASS_NAMES[status],
): Response {
  return context.json(
    { RemoteException: { exception: javaClassName.split('.').at(-1), message, javaClassName } },
    status,
  );
}

export function answerFailure(context: Context, failure: Error): Response {
  if (!(failure instanceof HadoopException))
    return refuse(context, failure instanceof InputError ? 400 : 500, failure.message);
  const { className, message } = failure;
  if (className.endsWith('NotFoundException')) {
    return refuse(context, 404, className === CLASS_NAMES[404] ? message : `${className}: ${message}`);
  }
  if (className.startsWith('java.lang.')) return refuse(context, 400, message, className);
  return refuse(context, isAccessDenied(failure) ? 403 : 400, message);
}
