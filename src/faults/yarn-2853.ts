import { app } from '../machines/app.ts';
import { alterTransition } from './alter.ts';
import type { KnownBug } from './fault.ts';

const deafToUnregistration = alterTransition(app, 'KILLING', 'ATTEMPT_UNREGISTERED', ['ignore']);

export const yarn2853: KnownBug = {
  id: 'YARN-2853',
  title: 'An application that is killed while it unregisters hangs',
  mechanism:
    'An attempt that had unregistered ignored the kill that came next. Its application, in KILLING, ignored the ' +
    'unregistration and the finish, and waited for ever to hear that the attempt was killed.',
  fix: 'An application in KILLING takes the unregistration, and finishes with its outcome.',
  breaks: 'applications-end',
  logic: { app: alterTransition(deafToUnregistration, 'KILLING', 'ATTEMPT_FINISHED', ['ignore']) },
};
