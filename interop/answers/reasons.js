// The differences that are known, each under the name that docs/differences.md gives its reason.
// A rule has a pattern for "CALL PATH", and may test the two values, our whole answer and the names of the earlier calls.

const text = (value) => JSON.stringify(value) ?? '';
const either = (list) => `(${list.trim().split(/\s+/).join('|')})`;
const field = (calls, names) => new RegExp(`^${calls} (.*\\.)?${either(names)}$`);
const says =
  (ofHadoop, ofYarnlet = /./) =>
  ({ hadoop, yarnlet }) =>
    ofHadoop.test(text(hadoop)) && ofYarnlet.test(text(yarnlet));
const weLack = ({ yarnlet }) => yarnlet === undefined || yarnlet === null || yarnlet.length === 0;
const weAdd = ({ hadoop }) => hadoop === undefined || hadoop.length === 0;
const after =
  (call, test = () => true) =>
  (difference) =>
    difference.earlier.some((each) => call.test(each)) && test(difference);
const MOVE = /^moveApplicationAcrossQueues|^PUT .*queue/;
const APPS = 'GET /apps(/{})?';
const REPORTS = `(${APPS}|getApplication(s|Report|Attempts|AttemptReport)|getQueueInfo|GET /apps/{}/appattempts.*)`;
const DIAGNOSTICS = field(REPORTS, 'diagnostics diagnosticsInfo');

/** The start of each message of Hadoop's that we word otherwise, under the same exception or status. */
const REWORDED = new RegExp(
  [
    'Invalid resource request',
    'Requested more (cores|memory) than',
    'No enum constant',
    '(started|finish)Time(Begin|End) must be greater',
    'Invalid \\w+Id prefix',
    'AM is not registered',
    'trying to unregister before registering',
    'label name should only',
    "to be removed doesn't existed",
    'Resource update get failed',
    'Resource profile is not enabled',
    'already is running on this node',
    'Unauthorized request to start container',
  ].join('|'),
);

const RULES = {
  Wording: [
    [/message$/, says(REWORDED)],
    [/diagnostics(Info)?$/, says(/Exception from container-launch.*Exit code: 3/, /exit code 3/)],
  ],
  'Reasons for waiting': [[DIAGNOSTICS, says(/^""$|^"\[\w{3} /, /limit|no usable node|waits|maximum/)]],
  'A refused ask': [[DIAGNOSTICS, says(/^"Invalid resource request/)]],
  'An ended attempt': [[/ outcome$/, says(/not found in AMRMTokenSecretManager/, /ApplicationAttemptNotFound/)]],
  'Two faults in one call': [[/^allocate outcome$/, says(/NotRegistered|InvalidToken/, /Invalid\w+Exception/)]],
  'Status 503': [[/^PUT .* outcome$/, says(/"status":503/, /"status":400/)]],
  'Ended containers': [
    [/^getContainerReport outcome$/, says(/ContainerNotFound/, /"C_COMPLETE"/)],
    [/^startContainers failed_requests$/, says(/^\[\]$/, /has ended|not allocated|released/)],
    [/^startContainers succeeded_requests$/, ({ ours }) => /has ended|not allocated|released/.test(text(ours))],
  ],
  'Log addresses': [[field('.*', 'amContainerLogs logsLink logUrl log_url'), says(/containerlogs/, /container_/)]],
  'The last tracking URL': [[field(REPORTS, 'trackingUrl originalTrackingUrl'), says(/N\/A/, /:9\/ui/)]],
  'Defaults of a REST submission': [
    [field(REPORTS, 'name applicationType appNodeLabelExpression'), says(/^""$/, /^("N\/A"|"YARN"|)$/)],
    [field(REPORTS, 'appNodeLabelExpression'), says(/DEFAULT_PARTITION/, /Not set/)],
    [field(REPORTS, 'priority'), says(/^-1$/, /^0$/)],
  ],
  'The time of submission': [[field(REPORTS, 'submitTime'), says(/^0$/, /TIME/)]],
  'Node tokens': [[/^allocate nm_tokens$/, weAdd]],
  'Cached limits': [
    [/^allocate limit\.(memory|virtual_cores)$/, says(/^0$/)],
    [/^GET \/scheduler .*\.AMResourceLimit\..*(memory|vCores|value)$/],
    [/^GET \/scheduler .*\.userResourceLimit\..*(memory|vCores|value)$/, says(/^0$/)],
  ],
  'Counts after a move': [
    [/\.users\.user\.resourcesUsed\.|^allocate limit\./, after(MOVE)],
    [/^allocate allocated_containers$/, after(MOVE, ({ hadoop, yarnlet }) => hadoop.length > yarnlet.length)],
    [/numAppsSubmitted$/, ({ hadoop, yarnlet }) => hadoop > yarnlet],
  ],
  'Counts after a resize': [
    [
      field(
        '(GET /metrics|GET /scheduler|getQueueInfo)',
        'containersAllocated totalAllocatedContainersAcrossPartition allocatedContainers numContainers',
      ),
      ({ hadoop, yarnlet }) => hadoop < yarnlet,
    ],
  ],
  'Leftovers in reports': [
    [/resource_usage_map$/, weLack],
    [DIAGNOSTICS, ({ hadoop, ours }) => /^AM container is launched/.test(hadoop) && /KILLED|FAILED/.test(text(ours))],
    [field(APPS, 'resourceRequests'), (difference) => weLack(difference) && says(/"numContainers":0/, /^/)(difference)],
    [/[sS]econdsMap\.entry$/, says(/^\{"key":"vcores"/)],
  ],
  'A race': [[/^PUT \S+state body\.state$/, says(/KILLING|FINAL_SAVING|ACCEPTED|RUNNING/, /KILL|ACCEPTED|RUNNING/)]],
  'Resources said twice': [
    [/resource_value_map$/, weLack],
    [/\.resourceInformation\.(attributes|m..imumAllocation)$/, weLack],
    [field(APPS, 'resourceInfo'), weLack],
  ],
  "The machine's and the JVM's figures": [
    [/exception\.trace$/, weLack],
    [field('getClusterNodes', 'containers_utilization node_utilization'), weLack],
    [field('GET /nodes.*', 'cpuUtilization memUtilization resourceUtilization'), weLack],
    [
      field('GET /metrics', String.raw`containerAssignedPerSecond \w+EventQueueSize rmScheduler\w+ utilized\w+`),
      weLack,
    ],
    [field('GET /info', String.raw`haZooKeeperConnectionState \w+BuildVersion \w+BuiltOn rmStateStoreName`)],
  ],
  'Not served': [
    [/^allocate enhanced_headroom$/, weLack],
    [/^GET \/(get-node-labels|get-node-to-labels|label-mappings) outcome$/, says(/"status":200/, /"status":404/)],
    [field('GET .*', 'exportPorts exposedPorts allocationTags'), weLack],
    [
      field(
        'GET /scheduler',
        String.raw`auto\w+ creationMethod health hideReservationQueues leafQueueTemplate configuredM..Resource
        maxAMLimitPercentage normalizedWeight queueCapacityVectorInfo resources userAMResourceLimit AMResourceUsed
        user\.(isActive|numActiveApplications|numPendingApplications|userWeight)`,
      ),
      weLack,
    ],
  ],
  'More than Hadoop says': [
    [/^GET \/scheduler body\.scheduler\.schedulerInfo\.\w+$/, weAdd],
    [field('GET /apps/{}/appattempts.*', 'diagnosticsInfo nodeName'), weAdd],
    [field(APPS, 'resourceSecondsMap.entry'), weAdd],
    [field('GET /nodes.*', 'nodeName'), weAdd],
    [/^startContainers services_meta_data$/, weAdd],
  ],
};

export const REASONS = Object.keys(RULES);

export const reasonFor = (difference) =>
  REASONS.find((reason) =>
    RULES[reason].some(
      ([pattern, test = () => true]) => pattern.test(`${difference.call} ${difference.path}`) && test(difference),
    ),
  );
