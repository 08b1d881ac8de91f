import { distance } from 'fastest-levenshtein';

/** The candidate that is fewest edits away, whatever the letter case, if any is within `reach`. */
export function nearest(text: string, candidates: Iterable<string>, reach = Infinity): string | undefined {
  let best: string | undefined;
  let least = reach + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - text.length) >= least) continue;
    const edits = distance(text.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}
