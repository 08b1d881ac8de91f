// yarnlet explore examples/own-system/first-draft.js
import { firstDraft } from './master.js';
import { preemptionOf } from './scenario.js';

export default preemptionOf(firstDraft);
