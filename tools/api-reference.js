// Writes docs/api/ from the doc comments in dist/, so build first. An argument names another place to write it.
import { readFileSync } from 'node:fs';
import { Application, Converter, IntrinsicType, ReflectionKind } from 'typedoc';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entryPoints = Object.values(exports).filter((file) => file.endsWith('.js'));

const app = await Application.bootstrapWithPlugins({
  name: 'API reference',
  entryPoints: entryPoints.map((file) => file.replace(/\.js$/, '.d.ts')),
  tsconfig: 'tools/tsconfig.json',
  plugin: [import.meta.resolve('typedoc-plugin-markdown')],
  out: process.argv[2] ?? 'docs/api',
  router: 'module',
  readme: 'none',
  groupOrder: ['Functions', 'Variables', 'Interfaces', 'Type Aliases', '*'],
  disableSources: true,
  excludeExternals: true,
  excludePrivate: true,
  validation: false,
  logLevel: 'Error',
  hideBreadcrumbs: true,
  hidePageHeader: true,
  useCodeBlocks: true,
  ...Object.fromEntries(
    [
      'parameters',
      'interfaceProperties',
      'classProperties',
      'typeAliasProperties',
      'typeDeclaration',
      'propertyMembers',
    ].map((part) => [`${part}Format`, 'table']),
  ),
  tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true, hideSources: true },
});

// A statechart's inferred type runs to pages, and says less than its chart does.
app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
  for (const variable of project.getReflectionsByKind(ReflectionKind.Variable)) {
    if (variable.type?.name === 'StateMachine') variable.type = new IntrinsicType('StateMachine');
  }
});

const project = await app.convert();
if (!project) process.exit(1);
await app.generateOutputs(project);
