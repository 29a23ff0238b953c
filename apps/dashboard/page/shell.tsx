import type { FleetView } from '../src/watch/fleet.ts';
import type { NodeView } from '../src/watch/site.ts';
import { callerFor, logOut } from './api.ts';
import { Console } from './console.tsx';
import { CurrentContext, useShortcut } from './hooks.ts';
import { Keys } from './keys/keys.tsx';
import { Memory } from './keys/memory.tsx';
import { Monitor } from './monitor/monitor.tsx';
import { Icon, IconButton } from './parts/icons.tsx';
import { Empty, Loading, Problems } from './parts/states.tsx';
import { PubSub } from './pubsub.tsx';
import { linkTo, type Route } from './route.ts';
import { toggleTheme } from './theme.ts';
import { KIND_NAMES, verdictOn } from './topology/health.ts';
import { Topology } from './topology/topology.tsx';

const VIEWS = [
  { id: 'topology', title: 'Topology', View: Topology },
  { id: 'monitor', title: 'Monitor', View: Monitor },
  { id: 'keys', title: 'Keys', View: Keys },
  { id: 'memory', title: 'Memory', View: Memory },
  { id: 'console', title: 'Console', View: Console },
  { id: 'pubsub', title: 'Pub/Sub', View: PubSub },
] as const;

function Unreachable({ node }: { node: NodeView | undefined }) {
  if (node === undefined) return <Loading />;
  const { address, health, problem } = node;
  const isRefused = health === 'refused';
  return (
    <Empty icon="warning" title={`${address} ${isRefused ? 'refuses the dashboard' : 'does not answer'}`}>
      <code>{problem}</code>
      <p>
        {isRefused
          ? 'Check the user and password in its URL, and that the user may run INFO.'
          : 'Check that the server runs, and whether its URL should start with rediss://. The dashboard keeps trying.'}
      </p>
    </Empty>
  );
}

export function Shell({ fleet, route, isLive }: { fleet: FleetView; route: Route; isLive: boolean }) {
  const site = fleet.sites.find(({ id }) => String(id) === route.site) ?? fleet.sites[0]!;
  const current = VIEWS.find(({ id }) => id === route.view) ?? VIEWS[0];
  const verdict = verdictOn(site);
  useShortcut((key) => {
    const view = VIEWS[Number(key) - 1];
    return view && (() => location.assign(linkTo({ site: route.site, view: view.id })));
  });
  return (
    <div class="shell">
      <aside>
        <div class="brand">
          <img src="icon.svg" alt="" width="24" height="24" />
          <span>Cinnabar</span>
        </div>
        <nav aria-label="Views">
          {VIEWS.map(({ id, title }, at) => (
            <a key={id} href={linkTo({ site: route.site, view: id })} title={title} aria-current={id === current.id}>
              <Icon name={id} />
              <span>{title}</span>
              <kbd>{at + 1}</kbd>
            </a>
          ))}
        </nav>
        <nav aria-label="Deployments" class="sites" data-count={fleet.sites.length}>
          <h2>Deployments</h2>
          {fleet.sites.map((other) => (
            <a key={other.id} href={linkTo({ site: String(other.id), view: route.view })} aria-current={other === site}>
              <i class={`dot ${verdictOn(other).tone}`} />
              <span>{other.name}</span>
            </a>
          ))}
        </nav>
        <footer>
          <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
          <IconButton icon="exit" label="Log out" onClick={logOut} />
        </footer>
      </aside>
      <main class={isLive ? '' : 'stale'}>
        <header>
          <h1>{current.title}</h1>
          <span class="muted">
            {site.name}
            {site.isFound && ` · ${KIND_NAMES[site.kind]}`}
          </span>
          <span class="spacer" />
          {fleet.isReadOnly && <span class="pill">Read-only</span>}
          {isLive && <span class={`pill ${verdict.tone}`}>{verdict.text}</span>}
        </header>
        <Problems of={[!isLive && 'The dashboard does not answer, so this is out of date. Reconnecting…']} />
        <CurrentContext.Provider value={{ site, route, isReadOnly: fleet.isReadOnly, call: callerFor(site.id) }}>
          {site.isFound ? <current.View key={site.id} /> : <Unreachable node={site.nodes[0]} />}
        </CurrentContext.Provider>
      </main>
    </div>
  );
}
