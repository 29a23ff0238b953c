import { useCurrent } from '../hooks.ts';
import { nodeOptions, Select } from '../parts/controls.tsx';
import { go, linkTo } from '../route.ts';
import { pickNode } from '../topology/health.ts';
import { Charts } from './charts.tsx';
import { Clients, Commands, HotKeys, SlowLog } from './reports.tsx';
import { Config, Info } from './settings.tsx';

/** These show one node, or all together. */
const TABS = { Charts, Commands, 'Hot keys': HotKeys, 'Slow log': SlowLog, Clients };
const ONE_NODE_TABS = { Info, Config };

export function Monitor() {
  const { site, route } = useCurrent();
  const titles = Object.keys({ ...TABS, ...ONE_NODE_TABS });
  const tab = titles.find((title) => title === route.tab) ?? 'Charts';
  const OneNodeTab = ONE_NODE_TABS[tab as keyof typeof ONE_NODE_TABS] as typeof Info | undefined;
  const Tab = TABS[tab as keyof typeof TABS];
  const picked = pickNode(site, route.node).address;
  const node = OneNodeTab || picked === route.node ? picked : undefined;
  const options = [...(OneNodeTab ? [] : [[undefined, 'All nodes'] as const]), ...nodeOptions(site.nodes)];
  return (
    <>
      <div class="row tabs">
        <nav aria-label="Reports">
          {titles.map((title) => (
            <a key={title} href={linkTo({ ...route, tab: title })} aria-current={title === tab}>
              {title}
            </a>
          ))}
        </nav>
        {site.nodes.length > 1 && (
          <Select label="Node" value={node} options={options} onChange={(one) => go({ node: one })} />
        )}
      </div>
      {OneNodeTab ? <OneNodeTab node={picked} /> : <Tab key={node} node={node} />}
    </>
  );
}
