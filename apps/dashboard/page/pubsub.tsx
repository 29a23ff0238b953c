import { useState } from 'preact/hooks';
import type { MessageBatch } from '../src/api/pubsub.ts';
import { listen } from './api.ts';
import { fromText, show } from './bytes.ts';
import { formatCount, formatSize, formatTime, plural } from './format.ts';
import { useAction, useCurrent } from './hooks.ts';
import { Button, Check, Form, nodeOptions, Search, Select, TextInput } from './parts/controls.tsx';
import { Empty, Problems } from './parts/states.tsx';
import { Table } from './parts/table.tsx';
import { pickNode } from './topology/health.ts';

const MOST_MESSAGES = 1000;

function Publisher({ node, isShard }: { node: string; isShard: boolean }) {
  const { call } = useCurrent();
  const [channel, setChannel] = useState('');
  const [text, setText] = useState('');
  const [listenerCount, setListenerCount] = useState<number>();
  const publishing = useAction();
  const publish = async () =>
    setListenerCount(await call('publish', { node, isShard, channel: fromText(channel), text: fromText(text) }));
  return (
    <>
      <Form class="card row publisher" onSubmit={() => publishing.run(publish)}>
        <TextInput label="Channel" placeholder="Channel" value={channel} onInput={setChannel} />
        <TextInput label="Message" placeholder="Message" value={text} onInput={setText} />
        {listenerCount !== undefined && <small>Reached {plural(listenerCount, 'subscriber')} here</small>}
        <button type="submit" disabled={channel === ''}>
          Publish
        </button>
      </Form>
      <Problems of={[publishing.error]} />
    </>
  );
}

export function PubSub() {
  const { site, isReadOnly } = useCurrent();
  const [node, setNode] = useState(pickNode(site).address);
  const [pattern, setPattern] = useState('*');
  const [isShard, setIsShard] = useState(false);
  const [heard, setHeard] = useState<MessageBatch & { count: number }>();
  const listening = useAction();
  const subscribe = (address = node) =>
    listening.run(async (signal) => {
      let all = { messages: [], skipped: 0, count: 0 } as NonNullable<typeof heard>;
      const request = { node: address, isShard, pattern: fromText(isShard ? pattern : pattern || '*') };
      for await (const { messages, skipped, problem } of listen<MessageBatch>(`${site.id}/messages`, request, signal)) {
        all = {
          messages: [...messages.reverse(), ...all.messages].slice(0, MOST_MESSAGES),
          skipped: all.skipped + skipped,
          count: all.count + messages.length + skipped,
        };
        setHeard(all);
        if (problem !== undefined) throw new Error(problem);
      }
    });
  const changeNode = (address: string) => {
    setNode(address);
    if (listening.isBusy) void subscribe(address);
  };
  const changeKind = (wantsShard: boolean) => {
    listening.stop();
    setIsShard(wantsShard);
    setPattern(wantsShard ? '' : '*');
  };
  const isListening = listening.isBusy && heard !== undefined;
  return (
    <>
      <div class="row">
        <Search
          label={isShard ? 'Name of a shard channel' : 'Pattern of channels'}
          value={pattern}
          onInput={setPattern}
          onSubmit={() => subscribe()}
        />
        <Check label="Shard channel" value={isShard} onChange={changeKind} />
        {site.nodes.length > 1 && !(isShard && site.kind === 'cluster') && (
          <Select label="Node" value={node} options={nodeOptions(site.nodes)} onChange={changeNode} />
        )}
        <Button
          kind={listening.isBusy ? undefined : 'primary'}
          onClick={listening.isBusy ? listening.stop : () => subscribe()}
        >
          {listening.isBusy ? 'Unsubscribe' : 'Subscribe'}
        </Button>
        <span class="spacer" />
        {heard && (
          <small>
            {plural(heard.count, 'message')}
            {heard.skipped > 0 && `, of which ${formatCount(heard.skipped)} came too fast to show`}
          </small>
        )}
      </div>
      {!isReadOnly && <Publisher node={node} isShard={isShard} />}
      <Problems of={[listening.error]} />
      {heard?.messages.length ? (
        <Table
          rows={heard.messages}
          columns={[
            { title: 'When', kind: 'code', cell: ({ time }) => formatTime(time) },
            { title: 'Channel', kind: 'code', cell: ({ channel }) => show(channel) },
            { title: 'Message', kind: 'wide', cell: ({ text }) => show(text) },
            { title: 'Size', kind: 'number', cell: ({ size }) => formatSize(size) },
          ]}
        />
      ) : (
        <Empty icon="pubsub" title={isListening ? 'Listening' : 'Watch messages as they are published'}>
          <p>{isListening ? 'No message has come yet.' : 'Subscribe to a channel, or to a pattern such as orders.*'}</p>
        </Empty>
      )}
    </>
  );
}
