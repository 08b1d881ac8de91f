import { ClusterError } from '../../records/errors.ts';
import type { Read } from './proto.ts';
import type { RpcErrorCode } from './schema/ipc.ts';

const YARN = 'org.apache.hadoop.yarn.exceptions.';

/** The package of each exception that we raise. Clients act on the class, so the names are part of the protocol. */
const PACKAGES = {
  AccessControlException: 'org.apache.hadoop.security.',
  ApplicationAttemptNotFoundException: YARN,
  ApplicationMasterNotRegisteredException: YARN,
  ApplicationNotFoundException: YARN,
  AuthorizationException: 'org.apache.hadoop.security.authorize.',
  BadRequestException: 'org.apache.hadoop.yarn.webapp.',
  ContainerNotFoundException: YARN,
  InvalidApplicationMasterRequestException: YARN,
  InvalidAuxServiceException: YARN,
  InvalidContainerReleaseException: YARN,
  InvalidLabelResourceRequestException: YARN,
  InvalidResourceBlacklistRequestException: YARN,
  InvalidResourceRequestException: YARN,
  InvalidToken: 'org.apache.hadoop.security.token.SecretManager$',
  IllegalArgumentException: 'java.lang.',
  IOException: 'java.io.',
  NotFoundException: 'org.apache.hadoop.yarn.webapp.',
  RpcNoSuchMethodException: 'org.apache.hadoop.ipc.',
  RpcNoSuchProtocolException: 'org.apache.hadoop.ipc.',
  RpcServerException: 'org.apache.hadoop.ipc.',
  SaslException: 'javax.security.sasl.',
  ServiceFailedException: 'org.apache.hadoop.ha.',
  StandbyException: 'org.apache.hadoop.ipc.',
  VersionMismatch: 'org.apache.hadoop.ipc.RPC$',
  YARNFeatureNotEnabledException: YARN,
  YarnException: YARN,
} as const;

export type ErrorCode = Read<typeof RpcErrorCode>;

/** A Java exception, on its way to a Hadoop peer or from one. */
export class HadoopException extends ClusterError {
  override readonly name = 'HadoopException';
  readonly className: string;
  readonly code: ErrorCode;

  constructor(className: string, message: string, code: ErrorCode = 'ERROR_APPLICATION') {
    super(message);
    this.className = className;
    this.code = code;
  }

  /** Whether it ends the connection, and not just the call. */
  get fatal(): boolean {
    return this.code.startsWith('FATAL');
  }
}

export const exception = (name: keyof typeof PACKAGES, message: string, code?: ErrorCode): HadoopException =>
  new HadoopException(PACKAGES[name] + name, message, code);

/** A ResourceManager wraps many exceptions, so that only the message tells what they were. */
export const wrapped = (name: keyof typeof PACKAGES, why: string): HadoopException =>
  exception('YarnException', `${PACKAGES[name]}${name}: ${why}`);

export const accessDenied = (why: string): HadoopException => wrapped('AccessControlException', why);

export const isAccessDenied = ({ className, message }: HadoopException): boolean =>
  /\.(AccessControl|Authorization)Exception$/.test(className) || /^[\w.]+\.AccessControlException: /.test(message);

/** For the parts of a request that the schema lets a caller leave out, and the method cannot do without. */
export function present<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw exception('YarnException', `The request has no ${what}.`);
  return value;
}

export const unsupported = (feature: string): HadoopException =>
  exception('YarnException', `yarnlet does not support ${feature}.`);
