import { app } from '../machines/app.ts';
import { alterTransition } from './alter.ts';
import type { KnownBug } from './fault.ts';

export const yarn1689: KnownBug = {
  id: 'YARN-1689',
  title: 'Killing an accepted application does not kill its attempt',
  mechanism:
    'An application in ACCEPTED was killed as if it had no attempt yet. The attempt was never told, and never ended, ' +
    'though its ApplicationMaster might have started.',
  fix: 'An accepted application kills its attempt, and waits in KILLING until that has ended.',
  breaks: 'results-are-what-happened',
  logic: {
    app: alterTransition(app, 'ACCEPTED', 'KILL', { target: 'FINAL_SAVING', actions: ['recordReason', 'endAsKilled'] }),
  },
};
