// Writes docs/api/ from the doc comments in dist/, so build first. An argument names another place to write it.
// It fails if a public signature mentions a type that no entry point exports.
import { readFileSync } from 'node:fs';
import { Application, Converter, IntrinsicType } from 'typedoc';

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
  validation: { notExported: true, invalidLink: false, rewrittenLink: false },
  logLevel: 'Warn',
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

/** What the actors keep is their own affair. Users can name these types, as for `serviceAt`, but not their parts. */
const OPAQUE = [
  'AmrmClientState',
  'AmServiceState',
  'AppManagerState',
  'Bag',
  'LauncherState',
  'LocalizerState',
  'NodeRecovery',
  'NodeRegistryState',
  'RecoveredCache',
  'RunningActor',
  'SchedulerPolicies',
  'SchedulerState',
  'StateStoreState',
  'TrackerState',
];

app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
  for (const each of Object.values(project.reflections)) {
    // A statechart's inferred type runs to pages, and says less than its chart does.
    if (each.type?.name === 'StateMachine') each.type = new IntrinsicType('StateMachine');
    if (each.parent?.name === 'Kinds') each.type = new IntrinsicType(each.type.name);
    if (each.name === 'YarnKinds' && each.type) each.type = new IntrinsicType('Kinds');
    if (each.name === 'ActorDescriptions' && each.type)
      each.type = new IntrinsicType('Record<string, ActorDescription>');
    if (OPAQUE.includes(each.name) && each.type) each.type = new IntrinsicType('object');
    if (OPAQUE.includes(each.parent?.name)) project.removeReflection(each);
  }
});

const project = await app.convert();
if (!project) process.exit(1);
app.validate(project);
await app.generateOutputs(project);
if (app.logger.validationWarningCount > 0) process.exitCode = 1;
