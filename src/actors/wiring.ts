import { amrmClient } from './master/amrm-client.ts';
import { hostedMaster } from './master/hosted-master.ts';
import { jobMaster } from './master/job-master.ts';
import { nodeManagerLogic } from './node-manager/wiring.ts';
import { resourceManagerLogic } from './resource-manager/wiring.ts';
import type { Wiring } from './runtime/wiring.ts';

/** The actors that ship. Every host runs these. */
export const wiring: Wiring = {
  logic: {
    ...resourceManagerLogic,
    ...nodeManagerLogic,
    'amrm-client': amrmClient(),
    'job-master': jobMaster,
    'hosted-master': hostedMaster,
  },
};
