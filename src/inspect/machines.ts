import type { AnyStateMachine } from 'xstate';
import { app } from '../machines/app.ts';
import { appAttempt } from '../machines/app-attempt.ts';
import { application } from '../machines/application.ts';
import { container } from '../machines/container.ts';
import { localizedResource } from '../machines/localized-resource.ts';
import { rmContainer } from '../machines/rm-container.ts';
import { rmNode } from '../machines/rm-node.ts';

/** The statecharts by id, which is also the kind of the actors that run them. */
export const machines: ReadonlyMap<string, AnyStateMachine> = new Map(
  [localizedResource, container, application, rmNode, rmContainer, appAttempt, app].map((machine) => [
    machine.id,
    machine,
  ]),
);

/** A machine as JSON data. Its charts hold only names, so nothing is lost but the function that makes the context. */
export const definitionOf = (machine: AnyStateMachine): object => JSON.parse(JSON.stringify(machine.config));
