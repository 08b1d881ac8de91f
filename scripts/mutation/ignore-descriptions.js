/** A Stryker plugin. A state's description is prose for readers, and the only code that is not mutated. */
export const strykerPlugins = [
  {
    kind: 'Ignore',
    name: 'descriptions',
    value: {
      shouldIgnore: (path) =>
        path.isObjectProperty() && path.node.key.name === 'description' ? 'Prose for readers.' : undefined,
    },
  },
];
