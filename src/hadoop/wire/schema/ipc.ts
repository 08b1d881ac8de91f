// The envelope of every Hadoop RPC call.
import { bytes, enumeration, int64, message, sint32, string, uint32 } from '../proto.ts';

export const RpcRequestHeader = message('RpcRequestHeader', {
  kind: [1, enumeration('RpcKind', { BUILTIN: 0, WRITABLE: 1, PROTOCOL_BUFFER: 2 })],
  operation: [2, enumeration('RpcOperation', { FINAL_PACKET: 0, CONTINUATION_PACKET: 1, CLOSE_CONNECTION: 2 })],
  callId: [3, sint32, 'required'],
  clientId: [4, bytes, 'required'],
});

export const RpcErrorCode = enumeration('RpcErrorCode', {
  ERROR_APPLICATION: 1,
  ERROR_NO_SUCH_METHOD: 2,
  ERROR_NO_SUCH_PROTOCOL: 3,
  ERROR_RPC_SERVER: 4,
  ERROR_RPC_VERSION_MISMATCH: 6,
  FATAL_INVALID_RPC_HEADER: 12,
  FATAL_DESERIALIZING_REQUEST: 13,
  FATAL_VERSION_MISMATCH: 14,
  FATAL_UNAUTHORIZED: 15,
});

export const RpcResponseHeader = message('RpcResponseHeader', {
  /** Unsigned here, though signed in the request. */
  callId: [1, uint32, 'required'],
  status: [2, enumeration('RpcStatus', { SUCCESS: 0, ERROR: 1, FATAL: 2 }), 'required'],
  serverVersion: [3, uint32],
  exceptionClass: [4, string],
  errorMessage: [5, string],
  errorCode: [6, RpcErrorCode],
});

export const SaslAuth = message('SaslAuth', {
  method: [1, string, 'required'],
  mechanism: [2, string, 'required'],
  protocol: [3, string],
  serverId: [4, string],
  challenge: [5, bytes],
});

export const RpcSasl = message('RpcSasl', {
  state: [
    2,
    enumeration('SaslState', { SUCCESS: 0, NEGOTIATE: 1, INITIATE: 2, CHALLENGE: 3, RESPONSE: 4, WRAP: 5 }),
    'required',
  ],
  token: [3, bytes],
  auths: [4, SaslAuth, 'repeated'],
});

export const ConnectionContext = message('ConnectionContext', {
  user: [2, message('UserInformation', { effectiveUser: [1, string], realUser: [2, string] })],
  protocol: [3, string],
});

export const MethodHeader = message('MethodHeader', {
  method: [1, string, 'required'],
  protocol: [2, string, 'required'],
  protocolVersion: [3, int64, 'required'],
});
