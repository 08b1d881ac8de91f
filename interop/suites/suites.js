// The test classes of other projects that start a mini YARN cluster, but for those that their authors have switched off.

const inPackage = (prefix, names) =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `${prefix}.${name}`);

/** `quick` is one short class that runs a job. */
export const SUITES = {
  mapreduce: {
    quick: 'org.apache.hadoop.mapreduce.v2.TestMRAMWithNonNormalizedCapabilities',
    classes: inPackage(
      'org.apache.hadoop',
      `conf.TestNoDefaultsJobConf ipc.TestMRCJCSocketFactory mapred.TestClusterMRNotification
      mapred.TestClusterMapReduceTestCase mapred.TestJobCleanup mapred.TestJobName mapred.TestJobSysDirWithDFS
      mapred.TestLazyOutput mapred.TestMROpportunisticMaps mapred.TestMRTimelineEventHandling mapred.TestMerge
      mapred.TestMiniMRBringup mapred.TestMiniMRChildTask mapred.TestMiniMRClasspath mapred.TestMiniMRClientCluster
      mapred.TestMiniMRWithDFSWithDistinctUsers mapred.TestNetworkedJob mapred.TestReduceFetch
      mapred.TestReduceFetchFromPartialMem mapred.TestSpecialCharactersInOutputPath mapreduce.TestChild
      mapreduce.TestLargeSort mapreduce.TestMRIntermediateDataEncryption mapreduce.TestMRJobClient
      mapreduce.TestMapReduceLazyOutput mapreduce.lib.output.TestJobOutputCommitter
      mapreduce.security.TestBinaryTokenFile mapreduce.security.TestMRCredentials
      mapreduce.security.ssl.TestEncryptedShuffle mapreduce.v2.TestMRAMWithNonNormalizedCapabilities
      mapreduce.v2.TestMRAppWithCombiner mapreduce.v2.TestMRJobs mapreduce.v2.TestMRJobsWithHistoryService
      mapreduce.v2.TestMRJobsWithProfiler mapreduce.v2.TestMROldApiJobs mapreduce.v2.TestMiniMRProxyUser
      mapreduce.v2.TestNonExistentJob mapreduce.v2.TestRMNMInfo mapreduce.v2.TestSpeculativeExecution
      mapreduce.v2.TestUberAM`,
    ),
  },
  tez: {
    quick: 'org.apache.tez.test.TestDAGRecovery2',
    classes: inPackage(
      'org.apache.tez',
      `mapreduce.TestMRRJobs mapreduce.TestMRRJobsDAGApi test.TestAM test.TestAMRecovery test.TestDAGRecovery
      test.TestDAGRecovery2 test.TestExceptionPropagation test.TestFaultTolerance test.TestMiniTezCluster
      test.TestPipelinedShuffle test.TestRecovery test.TestSecureShuffle test.TestTezJobs`,
    ),
  },
};
