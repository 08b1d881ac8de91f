import type { Finding } from '../../../records/finding.ts';
import { Properties } from '../properties.ts';
import type { Sources } from '../sources.ts';

export const RM = 'yarn.resourcemanager.';

/** The site files as a ResourceManager's own services see them, and what of them cannot be judged from here. */
export class Site extends Properties {
  readonly unchecked: Finding[] = [];
  readonly sources: Sources;
  readonly #asked = new Set<string>();

  constructor(sources: Sources) {
    super(sources.site);
    this.sources = sources;
    // Reading the queues has given these already.
    this.warnings.length = 0;
  }

  isOn(key: string): boolean {
    return this.boolean(key) ?? false;
  }

  /** `question` is what only the ResourceManager's machine can answer. A key that is unset takes the line of `near`. */
  cannotCheck(key: string, question: string, near?: string): undefined {
    if (this.#asked.has(question)) return;
    this.#asked.add(question);
    this.unchecked.push(this.locate({ key, message: question }, near));
  }

  /** A variable that no file defines may come from the JVM's options or its environment. */
  override error(key: string, message: string, near?: string): undefined {
    const unbound = this.unboundIn(key);
    return unbound ? this.cannotCheck(key, `what ${unbound} stands for`) : super.error(key, message, near);
  }

  /** Notes that `key` must be set because `cause` is. The other files of a lone one may set Hadoop's common keys. */
  demand(key: string, cause: string, why: string): void {
    if (this.has(key)) return;
    if (this.sources.isWhole || (key.startsWith('yarn.') && !this.sources.isOverride))
      this.error(key, `it is not set, and ${why}`, cause);
    else this.cannotCheck(key, `whether another file sets this, as ${why}`, cause);
  }
}
