import { useEffect, useRef, useState } from 'preact/hooks';
import { fetchLog, LOG_TAIL_BYTES } from './feed.ts';
import { bytes } from './names.ts';

/** Buttons that open the end of a container's stdout and stderr. */
export function Logs({ containerId, onOpen }: { containerId: string; onOpen(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [log, setLog] = useState<{ title: string; name: string; text: string }>();

  const open = async (name: string): Promise<void> => {
    const title = `${name} of ${containerId}`;
    if (!dialog.current?.open) {
      onOpen();
      setLog({ title, name, text: '' });
      dialog.current?.showModal();
    }
    const text = await fetchLog(containerId, name).catch(() => '(The server has stopped.)');
    setLog({ title, name, text: text === undefined ? '(This container has no such log.)' : text || '(Empty.)' });
  };

  useEffect(() => {
    dialog.current?.querySelector('pre')?.scrollTo(0, Number.MAX_SAFE_INTEGER);
  }, [log]);

  return (
    <>
      {['stdout', 'stderr'].map((name) => (
        <button type="button" class="button" key={name} onClick={() => open(name)}>
          {name}
        </button>
      ))}
      <dialog ref={dialog}>
        <h2>
          {log?.title} <span class="aside">up to the last {bytes(LOG_TAIL_BYTES)}</span>
          <button type="button" class="button" onClick={() => log && open(log.name)}>
            Refresh
          </button>
          <button type="button" class="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </h2>
        <pre>{log?.text}</pre>
      </dialog>
    </>
  );
}
