// Only the tests written by hand: one generated from a mutated chart would expect the mutation.
export default { test: { include: ['test/machines/*.test.js'], testTimeout: 60_000 } };
