import type { ComponentChildren } from 'preact';
import type { Loaded } from '../hooks.ts';
import { Icon, type IconName } from './icons.tsx';

const MOST_PROBLEMS = 5;

export function Loading() {
  return <div class="loading" role="status" aria-label="Loading" />;
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h3>{title}</h3>
      {children}
    </div>
  );
}

export function Problems({ of }: { of: readonly (string | undefined | false)[] }) {
  const problems = [...new Set(of)].filter(Boolean);
  if (problems.length === 0) return null;
  return (
    <div class="problems" role="alert">
      <Icon name="warning" />
      <div>
        {problems.slice(0, MOST_PROBLEMS).map((problem) => (
          <p key={problem}>{problem}</p>
        ))}
        {problems.length > MOST_PROBLEMS && <p>and {problems.length - MOST_PROBLEMS} more</p>}
      </div>
    </div>
  );
}

export function WhenLoaded<Data>({ from, children }: { from: Loaded<Data>; children(data: Data): ComponentChildren }) {
  if (from.data !== undefined) return <>{children(from.data)}</>;
  if (from.error === undefined) return <Loading />;
  return (
    <Empty icon="warning" title="This could not be read">
      <p role="alert">{from.error}</p>
      <button type="button" onClick={from.reload}>
        Try again
      </button>
    </Empty>
  );
}
