// Only the tests written case by case: one generated from a mutated chart would expect the mutation.
// Those left out are about every chart, and would be run again for each mutant.
const exclude = ['test/machines/{charts,running-actor,tabulate}.test.js'];

export default { test: { include: ['test/machines/*.test.js'], exclude, testTimeout: 60_000 } };
