// A localized-resource that shares no code with yarnlet. Its source is also pasted into generated files.

export function ownResource({ bug, givesContext = true } = {}) {
  let [input, state, copy, holders] = [null, 'INIT', null, []];
  const tell = (to, message) => ({ type: 'SEND', to, message: { ...message, key: input.resource.key } });
  const give = (to) => tell(to, { type: 'RESOURCE_LOCALIZED', path: copy.path });

  function afterRelease(holder) {
    const isHolder = holders.includes(holder);
    if (bug === 'a release clears all holders' && isHolder) return [];
    if (bug === 'a release on disk clears all holders' && isHolder && copy) return [];
    if (bug === 'a release drops the oldest holder' && isHolder) return holders.slice(1);
    if (bug === "a stranger's release drops a holder" && !isHolder) return holders.slice(1);
    if (bug === 'a release during the download is lost' && !copy) return holders;
    return holders.filter((each) => each !== holder);
  }

  const on = {
    CREATE(event) {
      input = event.input;
      return [];
    },
    REQUEST({ holder }) {
      const isFirst = bug === 'a download without holders starts again' ? holders.length === 0 : state === 'INIT';
      if (bug === 'a request replaces the holders') holders = [];
      if (bug !== 'a request on disk is not recorded' || !copy) holders.push(holder);
      if (copy) return [give(holder)];
      state = 'DOWNLOADING';
      const message = { type: 'FETCH', downloadId: input.generation, resource: input.resource, requester: holder };
      return isFirst ? [{ type: 'SEND', to: 'nm/node1/localizer', message }] : [];
    },
    RELEASE({ holder }) {
      holders = afterRelease(holder);
      if (bug === 'the last release forgets the path' && copy && holders.length === 0) copy = { ...copy, path: '' };
      return [];
    },
    LOCALIZED(event) {
      [state, copy] = ['LOCALIZED', event.copy];
      return holders.map(give);
    },
    RECOVERED: (event) => on.LOCALIZED(event),
    LOCALIZATION_FAILED({ diagnostics }) {
      state = 'FAILED';
      const told = bug === 'a failure is told to one holder' ? holders.slice(0, 1) : holders;
      return told.map((to) => tell(to, { type: 'RESOURCE_FAILED', diagnostics }));
    },
  };

  return {
    async send(event) {
      const outputs = on[event.type](event);
      return { state, outputs, context: givesContext ? { holders: holders.toSorted(), copy } : undefined };
    },
  };
}
