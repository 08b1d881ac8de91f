import { assign } from 'xstate';
import { tracker } from '../actors/node-manager/tracker.ts';
import { type LocalizedResourceContext, localizedResource } from '../machines/localized-resource.ts';
import { EMPTY_BAG, withMember, withoutMember } from '../records/bag.ts';
import type { HolderMessage } from '../records/node-manager-messages.ts';
import { send } from '../runtime/effects.ts';
import { eventOf, tell } from '../runtime/tell.ts';
import type { BugWithScenario } from './fault.ts';
import { yarn539 } from './yarn-539.ts';

/** Every holder goes by this one name, which makes the bag of holders a counter. */
const ANYONE = 'anyone';

/** A counter cannot say whom to tell of the outcome, so those who wait for it are listed apart. */
const waitersOf = (context: LocalizedResourceContext & { waiters?: string[] }): string[] => context.waiters ?? [];

const tellWaiters = (context: LocalizedResourceContext, message: HolderMessage) =>
  waitersOf(context).map((waiter) => send<HolderMessage>(waiter, message));

const countingResource = localizedResource.provide({
  guards: { isHolder: ({ context }) => context.holders !== EMPTY_BAG },
  actions: {
    addHolder: assign(({ context, event }) => ({
      holders: withMember(context.holders, ANYONE),
      waiters: context.copy ? [] : [...waitersOf(context), eventOf(event, 'REQUEST').holder],
    })),
    dropHolder: assign(({ context, event }) => ({
      holders: withoutMember(context.holders, ANYONE),
      waiters: waitersOf(context).filter((waiter) => waiter !== eventOf(event, 'RELEASE').holder),
    })),
    tellHoldersOfCopy: tell(({ context }) =>
      tellWaiters(context, { type: 'RESOURCE_LOCALIZED', key: context.resource.key, path: context.copy?.path ?? '' }),
    ),
    tellHoldersOfFailure: tell(({ context, event }) => {
      const { diagnostics } = eventOf(event, 'LOCALIZATION_FAILED');
      return tellWaiters(context, { type: 'RESOURCE_FAILED', key: context.resource.key, diagnostics });
    }),
  },
});

export const yarn539Counter: BugWithScenario = {
  id: 'YARN-539-COUNTER',
  title: 'The tempting wrong fix for YARN-539: holders as a counter',
  mechanism:
    'The failed entry is dropped, but holders are only counted. A release meant for the failed entry lands on its ' +
    "successor, and takes away someone else's hold.",
  fix: 'Holders are kept by name, so a release from anyone else changes nothing.',
  breaks: 'held-files-stay',
  logic: { tracker: tracker({ resource: countingResource }) },
  scenario: yarn539.scenario,
};
