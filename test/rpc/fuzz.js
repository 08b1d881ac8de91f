import fc from 'fast-check';

/** FUZZ_RUNS and FUZZ_SEED give a longer or a different run. */
export const SEEDED = { seed: Number(process.env.FUZZ_SEED ?? 7), numRuns: Number(process.env.FUZZ_RUNS ?? 1000) };

/** Copies of valid bytes with a few changed, removed or added, and sometimes cut short. */
export function damaged(valid) {
  const position = fc.noBias(fc.nat(valid.length - 1));
  const edit = fc.tuple(position, fc.nat(2), fc.uint8Array({ maxLength: 2 }));
  return fc
    .tuple(fc.array(edit, { minLength: 1, maxLength: 3 }), fc.option(position, { freq: 2 }))
    .map(([edits, end]) => {
      const bytes = [...valid];
      for (const [at, removed, added] of edits) bytes.splice(at, removed, ...added);
      return Buffer.from(bytes.slice(0, end ?? undefined));
    });
}
