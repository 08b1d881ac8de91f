import { amrmClient } from './amrm-client.ts';
import { hostedMaster } from './hosted-master.ts';
import { jobMaster } from './job-master.ts';

export const masterLogic = { 'amrm-client': amrmClient(), 'job-master': jobMaster, 'hosted-master': hostedMaster };
