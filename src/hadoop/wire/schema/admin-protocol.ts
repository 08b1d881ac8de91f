// What `yarn rmadmin` calls on the active ResourceManager.
import { protocol } from '../proto.ts';

export const adminProtocol = protocol('org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB', {});
