// Plays sequences on both clusters, and sorts the differences into those that are recorded and those that are not.
import { Caller, protocolsFrom } from './caller.js';
import { startHadoop, startYarnlet } from './clusters.js';
import { compare } from './compare.js';
import { reasonFor } from './reasons.js';
import { play } from './sequences.js';

async function transcripts(cluster, seeds, descriptors) {
  try {
    const protocols = protocolsFrom(descriptors);
    const all = [];
    for (const seed of seeds) all.push(await play(new Caller(cluster, protocols), seed));
    return all;
  } finally {
    await cluster.stop();
  }
}

/** Plain JSON, which may be kept and compared with again. */
export async function recordHadoop(seeds) {
  const hadoop = await startHadoop();
  const descriptors = hadoop.settings.get('descriptors');
  return { seeds, descriptors, transcripts: await transcripts(hadoop, seeds, descriptors) };
}

/** `unexplained` has the first example of each kind, with how often it came. */
export async function survey({ seeds, descriptors, transcripts: ofHadoop }) {
  const ours = await transcripts(await startYarnlet(), seeds, descriptors);
  const recorded = {};
  const unexplained = new Map();
  for (const [index, seed] of seeds.entries()) {
    for (const difference of compare(ofHadoop[index], ours[index])) {
      const earlier = ofHadoop[index].slice(0, difference.step).map(({ call }) => call);
      const reason = reasonFor({ ...difference, earlier, ours: ours[index][difference.step]?.answer });
      if (reason) recorded[reason] = (recorded[reason] ?? 0) + 1;
      if (reason) continue;
      const { call, path, hadoop } = difference;
      const words = path === 'outcome' || /message|diagnostics/.test(path) ? JSON.stringify(hadoop) : '';
      const kind = `${call} ${path} ${words?.replace(/\d+|alice|bob|eve|boss/g, '').slice(0, 120)}`;
      if (!unexplained.has(kind)) unexplained.set(kind, { count: 0, seed, ...difference });
      unexplained.get(kind).count++;
    }
  }
  const calls = ofHadoop.flat();
  const refused = calls.filter(({ answer }) => answer.exception || answer.status >= 400).length;
  const kindsOfCall = new Set(calls.map(({ call }) => call)).size;
  return {
    sequences: seeds.length,
    calls: calls.length,
    refused,
    kindsOfCall,
    recorded,
    unexplained: [...unexplained.values()],
  };
}
