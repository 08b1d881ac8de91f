// Writes docs/api/ from the doc comments in dist/, so build first. An argument names another place to write it.
// It fails if a public signature mentions a type that no entry point exports.
import { readFileSync } from 'node:fs';
import { Application, Converter, IntrinsicType, ReflectionKind } from 'typedoc';
import { MarkdownPageEvent, MarkdownTheme } from 'typedoc-plugin-markdown';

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
  theme: 'brief',
  groupOrder: ['Functions', 'Variables', 'Interfaces', 'Type Aliases', '*'],
  disableSources: true,
  excludeExternals: true,
  excludePrivate: true,
  validation: { notExported: true, invalidLink: false, rewrittenLink: false },
  logLevel: 'Warn',
  hideBreadcrumbs: true,
  hidePageHeader: true,
  useCodeBlocks: true,
  expandParameters: true,
  expandObjects: true,
  parametersFormat: 'none',
  ...Object.fromEntries(
    ['interfaceProperties', 'classProperties', 'typeAliasProperties', 'typeDeclaration', 'propertyMembers'].map(
      (part) => [`${part}Format`, 'table'],
    ),
  ),
  tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true, hideSources: true },
});

const hasComments = (declaration) => declaration?.children?.some(({ comment }) => comment);

/** Leaves out the sections that would only repeat a signature. */
class BriefTheme extends MarkdownTheme {
  getRenderContext(page) {
    const context = super.getRenderContext(page);
    const { typeDeclarationContainer: members, typeDeclarationUnionContainer: variants } = context.partials;
    Object.assign(context.partials, {
      signatureReturns: () => '',
      inheritance: () => '',
      typeDeclarationContainer: (model, type, options) => (hasComments(type) ? members(model, type, options) : ''),
      typeDeclarationUnionContainer: (model, options) =>
        model.type.types.some(({ declaration }) => hasComments(declaration)) ? variants(model, options) : '',
    });
    return context;
  }
}
app.renderer.defineTheme('brief', BriefTheme);

/**
 * The types of `yarnlet/machines` that a user writes or reads by hand. Its others are the actors' own states and
 * messages, which are exported for the compiler, and are listed by name alone.
 */
const DESCRIBED = `ActorSpec Address AmrmClientInput AppAttemptInput AppEvent AppInput ApplicationEvent
  ApplicationInput ApplicationState AttemptEvent Breach ClusterConfig ContainerContext ContainerEvent ContainerInput
  DownloadAnswer Effect Envelope FairQueueSpec FairSpec FinalStatus Host Interceptor Invariant Kinds KnownMessage
  LocalizedResourceContext LocalizedResourceEvent LocalizedResourceInput LocalizerInput Message Messages OpenRequest
  PortRequest ProcessAnswer QueueSpec RMContainerContext RMContainerEvent RMNodeEvent RMNodeInput SavedSystem
  SchedulerConfig SchedulerInput SchedulerPolicies SchedulerSpec SchedulingMessage SystemEvent TrackerInput
  TrackerMessage TrackerSummary Wiring`.split(/\s+/);

const TYPES = ReflectionKind.Interface | ReflectionKind.TypeAlias;
const isNamedOnly = (each) => each.kindOf(TYPES) && each.parent.name === 'machines' && !DESCRIBED.includes(each.name);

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

function shorten(each) {
  // A statechart's inferred type runs to pages, and says less than its chart does.
  if (each.type?.name === 'StateMachine') each.type = new IntrinsicType('StateMachine');
  if (each.type?.name === 'ChartServiceLogic') each.type = new IntrinsicType('ChartServiceLogic');
  if (each.name === '__namedParameters') each.name = 'options';
  if (each.parent?.name === 'Kinds') each.type = new IntrinsicType(each.type.name);
  if (each.name === 'YarnKinds' && each.type) each.type = new IntrinsicType('Kinds');
  if (each.name === 'ActorDescriptions' && each.type) each.type = new IntrinsicType('Record<string, ActorDescription>');
  if (OPAQUE.includes(each.name) && each.type) each.type = new IntrinsicType('object');
  if (OPAQUE.includes(each.parent?.name)) each.project.removeReflection(each);
}

/** An inherited member is described once, under the type that declares it. */
function isDescribedElsewhere(each) {
  const declarer = each.inheritedFrom?.reflection?.parent;
  return Boolean(declarer?.kindOf(TYPES)) && !isNamedOnly(declarer);
}

app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => Object.values(project.reflections).forEach(shorten));

const project = await app.convert();
if (!project) process.exit(1);
app.validate(project);

const all = Object.values(project.reflections);
const namedOnly = all.filter(isNamedOnly);
const leftOut = new Set([...all.filter(isDescribedElsewhere), ...namedOnly]);
for (const each of leftOut) project.removeReflection(each);
for (const each of all.filter(({ groups }) => groups)) {
  for (const group of each.groups) group.children = group.children.filter((child) => !leftOut.has(child));
  each.groups = each.groups.filter(({ children }) => children.length > 0);
}

app.renderer.on(MarkdownPageEvent.END, (page) => {
  if (page.model === project) page.contents = readFileSync('tools/api-index.md', 'utf8');
  if (page.model.name !== 'machines') return;
  const names = namedOnly.map(({ name }) => `\`${name}\``).sort();
  page.contents += `\n## Other types\n\nYour editor shows the fields of these.\n\n${names.join(', ')}\n`;
});

await app.generateOutputs(project);
if (app.logger.validationWarningCount > 0) process.exitCode = 1;
