import type { AnySystemEvent } from '../runtime/system-events.ts';
import { existingActors, Framer, type Watchable } from './framer.ts';
import type { Excerpt, Fields, Frame, Note, Source } from './recording.ts';
import { redactSummary, redactText } from './redact.ts';

/** In characters of JSON. A busy cluster takes some 900 for a step. */
const MOST_KEPT = 150_000_000;
const MOST_NOTES = 5000;

const redactSource = (source: Source): Source => ({ ...source, text: redactText(source.text) });

/** One run, kept for the viewer. Past `mostKept` it forgets the oldest quarter, but not what they left behind. */
export class Recorder {
  readonly label: string;
  readonly #mostKept: number;
  readonly #framer = new Framer();
  readonly #notes: Note[] = [];
  /** The actors that were alive just before the oldest frame, each as one `spawned` frame. */
  readonly #survivors = new Map<string, Frame>();
  readonly #frames: Frame[] = [];
  readonly #sizes: number[] = [];
  #kept = 0;
  #forgottenFrames = 0;
  #forgottenSteps = 0;
  #steps = 0;
  #isNumbered = false;

  constructor(label = '', mostKept = MOST_KEPT) {
    this.label = label;
    this.#mostKept = mostKept;
  }

  /** Records the actors that exist and all that happens from now on. The function returned stops it. */
  follow(source: Watchable, now = Date.now()): () => void {
    for (const event of existingActors(source, now)) this.record(event);
    const subscription = source.events$.subscribe((event) => this.record(event));
    return () => subscription.unsubscribe();
  }

  /** Call it as the event happens, or else say that it is `past`. `source` says where it was read. */
  record(event: AnySystemEvent, { source, past }: { source?: Source; past?: boolean } = {}): void {
    if (this.#kept > this.#mostKept) this.#forget(Math.ceil(this.#frames.length / 4));
    const bare = this.#framer.frame(event, past);
    const placed = this.#isNumbered ? { ...bare, step: this.#steps } : bare;
    const frame = source ? { ...placed, source: redactSource(source) } : placed;
    if (frame.message && !this.#isNumbered) this.#steps++;
    const size = JSON.stringify(frame).length;
    this.#kept += size;
    this.#sizes.push(size);
    this.#frames.push(frame);
  }

  /** Records an actor of which only a summary is known, and no step. */
  show(address: string, kind: string, at: number, summary: object): void {
    this.#sizes.push(0);
    this.#frames.push({ type: 'spawned', at, address, kind, contexts: [[address, redactSummary(summary) as Fields]] });
  }

  /** All that is recorded from now on belongs to this step. Without it, each message is a step. */
  beginStep(number: number): void {
    this.#isNumbered = true;
    this.#steps = number;
  }

  /** The number of the latest step. */
  get steps(): number {
    return this.#steps;
  }

  /** Remarks on a step: the latest, unless another is named. */
  note({ step = this.#steps, level, title, detail, flagged, source }: Omit<Note, 'step'> & { step?: number }): void {
    if (this.#notes.length >= MOST_NOTES) return;
    this.#notes.push({
      step,
      level,
      title: redactText(title),
      detail: detail?.split('\n').map(redactText).join('\n'),
      flagged,
      source: source && redactSource(source),
    });
  }

  /** What has happened since an earlier excerpt's `next`; or everything, if that is absent or has been forgotten. */
  excerpt(since?: number): Excerpt {
    const last = this.#frames.at(-1);
    const summaries = this.#framer.catchUp();
    if (last && summaries.length > 0) last.contexts = [...(last.contexts ?? []), ...summaries];
    const next = this.#forgottenFrames + this.#frames.length;
    const fresh = since === undefined || since < this.#forgottenFrames || since > next;
    const frames = fresh
      ? [...this.#survivors.values(), ...this.#frames]
      : this.#frames.slice(since - this.#forgottenFrames);
    return { label: this.label, fresh, forgottenSteps: this.#forgottenSteps, frames, next, notes: this.#notes };
  }

  #forget(count: number): void {
    for (const frame of this.#frames.splice(0, count)) {
      const { type, at, address, kind, state } = frame;
      if (frame.message) this.#forgottenSteps = frame.step ?? this.#forgottenSteps + 1;
      if (type === 'stopped') this.#survivors.delete(address);
      else if (kind) {
        const contexts = this.#survivors.get(address)?.contexts;
        this.#survivors.set(address, { type: 'spawned', at, address, kind, state, contexts });
      }
      for (const [owner, changed] of frame.contexts ?? []) {
        const survivor = this.#survivors.get(owner);
        const context: Fields = { ...survivor?.contexts?.[0]?.[1], ...changed };
        if (survivor) this.#survivors.set(owner, { ...survivor, contexts: [[owner, context]] });
      }
    }
    for (const size of this.#sizes.splice(0, count)) this.#kept -= size;
    this.#forgottenFrames += count;
  }
}
