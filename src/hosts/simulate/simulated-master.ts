import type { Stage, TraceTask } from '../../hadoop/traces/workload.ts';
import { rm } from '../../records/addresses.ts';
import type { Outcome } from '../../records/application.ts';
import type { Ask } from '../../records/ask.ts';
import { type Container, ExitStatus } from '../../records/container.ts';
import type { ApplicationId, AttemptId, ContainerId, NodeId } from '../../records/ids.ts';
import type { AllocateResponse, MasterCall, MasterReply } from '../../records/master-messages.ts';
import type { Address } from '../../runtime/effects.ts';
import type { TimedEvent } from './event-queue.ts';
import type { SimulatedApp } from './simulated-app.ts';
import type { SimulatedNode } from './simulated-node.ts';
import { TaskProcess } from './task-process.ts';
import { type TaskPlacement, TaskRequests, type Wanted } from './task-requests.ts';
import type { VirtualSystem } from './virtual-system.ts';

export const MASTERS: Address<MasterReply> = 'masters';
const masterAddress = (attemptId: AttemptId): Address<MasterReply> => `${MASTERS}/${attemptId}`;

const ENDPOINT = { host: '', rpcPort: 0, trackingUrl: '' };
const SUCCESS: Outcome = { finalStatus: 'SUCCEEDED', diagnostics: '' };
const NONE: readonly never[] = [];

/** The world in which ApplicationMasters act. */
export interface World {
  readonly host: VirtualSystem;
  readonly nodes: ReadonlyMap<NodeId, SimulatedNode>;
  readonly apps: ReadonlyMap<ApplicationId, SimulatedApp>;
  /** Each application's latest. */
  readonly masters: Map<ApplicationId, SimulatedMaster>;
  readonly placement: TaskPlacement;
  readonly masterHeartbeatMs: number;
  readonly skipsIdleHeartbeats: boolean;
}

/** One attempt's ApplicationMaster. It asks for its job's stages, runs what it is granted, and redoes what is lost. */
export class SimulatedMaster {
  readonly #app: SimulatedApp;
  readonly attemptId: AttemptId;
  readonly #address: Address<MasterReply>;
  readonly #world: World;
  readonly #exit: () => void;
  readonly #requests: TaskRequests;
  readonly #running = new Map<ContainerId, TraceTask>();
  /** Those that wait for containers to finish, the next last. */
  readonly #stages: Stage[];
  /** What it will ask for, and give back, at its next heartbeat. */
  readonly #wanted: Wanted[] = [];
  readonly #unwanted: ContainerId[] = [];
  #phase: 'starting' | 'running' | 'ending' | 'dead' = 'starting';
  #registeredAt = 0;
  #responseId = 0;
  #nextBeat: TimedEvent | undefined;
  /** The registration or unregistration that found no ResourceManager. */
  #unanswered: MasterCall | undefined;
  /** The ends that it has yet to read. In a crash, their nodes would repeat them. */
  readonly #unread = new Map<ContainerId, number>();

  constructor(app: SimulatedApp, attemptId: AttemptId, world: World, exit: () => void) {
    this.#app = app;
    this.attemptId = attemptId;
    this.#address = masterAddress(attemptId);
    this.#world = world;
    this.#exit = exit;
    this.#requests = new TaskRequests(world.placement);
    this.#stages = app.job.stages.toSorted((a, b) => a.after - b.after).reverse();
    this.#later(app.job.startUpMs ?? 0, () =>
      this.#call({ type: 'REGISTER_AM', attemptId, replyTo: this.#address, endpoint: ENDPOINT }),
    );
  }

  /** When it last called, or would have if it had had anything to say. */
  get lastBeat(): number {
    return this.#nextTurn() - this.#world.masterHeartbeatMs;
  }

  /** Whether it would have gone on by now, if there were a ResourceManager. */
  get isHeldUp(): boolean {
    return this.#phase === 'dead' || this.#unanswered !== undefined || this.#unread.size + this.#wanted.length > 0;
  }

  /** Registers with a ResourceManager that has restarted. */
  resync(): void {
    if (this.#phase === 'dead' || (this.#phase === 'starting' && !this.#unanswered)) return;
    if (this.#phase === 'starting') this.#unanswered = undefined;
    for (const [id, exitStatus] of this.#unread) this.#readEnd(id, exitStatus);
    this.#responseId = 0;
    const [attemptId, replyTo, held] = [this.attemptId, this.#address, [...this.#running.keys()]];
    this.#call({ type: 'REGISTER_AM', attemptId, replyTo, endpoint: ENDPOINT, held });
  }

  die(): void {
    this.#phase = 'dead';
  }

  take(reply: MasterReply): void {
    if (this.#phase === 'dead') return;
    if (reply.type === 'ALLOCATE_RESPONSE') this.#read(reply);
    else if (reply.type === 'AM_REGISTERED') this.#carryOn();
    else if (reply.type === 'AM_FINISHED') this.#later(this.#app.job.exitMs ?? 0, this.#exit);
    else if (reply.type !== 'AM_REFUSED' || reply.exception !== 'InvalidResourceRequestException') this.die();
    else this.#finish(0, { finalStatus: 'FAILED', diagnostics: reply.diagnostics });
  }

  /** It is told of these as the scheduler acts, so that it need call only for a grant, or an end that changes its plans. */
  noteGrant(): void {
    if (this.#phase === 'running') this.#planBeat();
  }

  noteEnd(id: ContainerId, exitStatus: number): void {
    const task = this.#running.get(id);
    if (this.#phase !== 'running' || !task) return;
    const app = this.#app;
    if (this.#world.host.hasStore) {
      this.#unread.set(id, exitStatus);
      // What is unread decides whether an outage holds it up.
      this.#planBeat();
    }
    const isFinished = exitStatus === ExitStatus.SUCCESS && !app.job.repeats;
    if (isFinished) app.noteFinished(task);
    if (!isFinished || app.finishedContainers >= (this.#stages.at(-1)?.after ?? app.plannedContainers))
      this.#planBeat();
  }

  #carryOn(): void {
    const unanswered = this.#unanswered;
    this.#unanswered = undefined;
    if (this.#phase === 'starting') this.#begin();
    else if (this.#phase === 'running') this.#allocate(this.#requests.takeAll(), NONE);
    else if (unanswered) this.#call(unanswered);
  }

  #begin(): void {
    const { lifeMs, sendsStaleCounts } = this.#app.job;
    this.#phase = 'running';
    this.#registeredAt = this.#world.host.now();
    if (lifeMs) this.#later(lifeMs, () => this.#planBeat());
    if (sendsStaleCounts) this.#openDueStages();
    this.#beat();
  }

  #later(delayMs: number, act: () => void): void {
    this.#world.host.expect(delayMs, () => this.#phase !== 'dead' && act());
  }

  #nextTurn(): number {
    const { host, masterHeartbeatMs } = this.#world;
    return host.eventQueue.nextTurn(this.#registeredAt + masterHeartbeatMs, masterHeartbeatMs, this.#app.sequence);
  }

  #planBeat(): void {
    this.#nextBeat ??= this.#world.host.eventQueue.at(this.#nextTurn(), () => this.#beat(), this.#app.sequence);
  }

  #beat(): void {
    if (this.#nextBeat) this.#nextBeat.act = undefined;
    this.#nextBeat = undefined;
    if (this.#phase !== 'running') return;
    if (this.#app.job.sendsStaleCounts && !this.#world.host.isDown) this.#sendChanges();
    else this.#allocate(NONE, NONE);
    if (!this.#world.skipsIdleHeartbeats) this.#planBeat();
  }

  #read({ responseId, granted, completed }: AllocateResponse): void {
    const app = this.#app;
    const now = this.#world.host.now();
    this.#responseId = responseId;
    for (const container of granted) this.#launch(container);
    for (const { id, exitStatus } of completed) this.#readEnd(id, exitStatus);
    this.#openDueStages();
    const hasLivedItsLife = now >= this.#registeredAt + (app.job.lifeMs ?? 0);
    if (hasLivedItsLife && (app.job.repeats || app.isDone)) {
      this.#finish(app.job.wrapUpMs ?? 0, SUCCESS);
      return;
    }
    if (this.#wanted.length + this.#unwanted.length === 0 && !this.#requests.hasChanges) return;
    if (app.job.sendsStaleCounts) this.#planBeat();
    // A second call, right after the grants are collected, has none granted twice.
    else this.#sendChanges();
  }

  #sendChanges(): void {
    this.#requests.add(this.#wanted.splice(0), this.#world.host.now());
    this.#allocate(this.#requests.takeChanges(), this.#unwanted.splice(0));
  }

  #openDueStages(): void {
    while ((this.#stages.at(-1)?.after ?? Number.POSITIVE_INFINITY) <= this.#app.finishedContainers) {
      this.#open(this.#stages.pop() as Stage);
    }
  }

  #readEnd(id: ContainerId, exitStatus: number): void {
    const task = this.#running.get(id);
    if (!task) return;
    this.#running.delete(id);
    if (this.#unread.size > 0) this.#unread.delete(id);
    if (exitStatus !== ExitStatus.SUCCESS || this.#app.job.repeats) this.#wanted.push({ task, count: 1 });
  }

  #open({ delayMs, tasks }: Stage): void {
    const want = (): void => {
      for (const task of tasks) {
        const count = this.#app.unfinishedOf(task);
        if (count > 0) this.#wanted.push({ task, count });
      }
    };
    if (delayMs === 0) want();
    else
      this.#later(delayMs, () => {
        want();
        this.#planBeat();
      });
  }

  #launch(container: Container): void {
    const { id, nodeId } = container;
    const request = this.#requests.take(container, this.#app.job.sendsStaleCounts);
    const node = this.#world.nodes.get(nodeId);
    if (!request || !node?.isUp) {
      this.#unwanted.push(id);
      if (request) this.#wanted.push({ task: request.task, count: 1 });
      return;
    }
    const { task, askedAt } = request;
    node.start(new TaskProcess(container, node, this.#world.host, task.durationMs));
    this.#running.set(id, task);
    this.#app.noteLaunch(container, task, askedAt);
  }

  #finish(delayMs: number, outcome: Outcome): void {
    this.#phase = 'ending';
    this.#later(delayMs, () =>
      this.#call({ type: 'FINISH_AM', attemptId: this.attemptId, replyTo: this.#address, outcome }),
    );
  }

  #allocate(asks: readonly Ask[], releases: readonly ContainerId[]): void {
    const [attemptId, replyTo, responseId] = [this.attemptId, this.#address, this.#responseId];
    this.#call({ type: 'ALLOCATE_CALL', attemptId, replyTo, responseId, progress: 0, asks, releases });
  }

  #call(call: MasterCall): void {
    const { host } = this.#world;
    if (!host.isDown) host.system.send(rm.amService, call, this.#address);
    else if (call.type !== 'ALLOCATE_CALL') this.#unanswered = call;
  }
}
