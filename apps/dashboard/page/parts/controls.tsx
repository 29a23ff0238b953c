import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import type { NodeView } from '../../src/watch/site.ts';
import { useShortcut } from '../hooks.ts';
import { Icon } from './icons.tsx';

interface Choosing<Value> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [value: Value, title: string])[];
  onChange(value: Value): void;
}

export function Button(props: {
  kind?: 'primary' | 'danger';
  disabled?: boolean;
  onClick(): void;
  children: ComponentChildren;
}) {
  const { kind, ...rest } = props;
  return <button type="button" class={kind} {...rest} />;
}

export function Select<Value>({ label, value, options, onChange }: Choosing<Value>) {
  return (
    <select
      aria-label={label}
      value={options.findIndex(([option]) => option === value)}
      onChange={(event) => onChange(options[event.currentTarget.selectedIndex]![0])}
    >
      {options.map(([, title], at) => (
        <option key={title} value={at}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function Segments<Value>({ label, value, options, onChange }: Choosing<Value>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, title]) => (
        <button key={title} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {title}
        </button>
      ))}
    </fieldset>
  );
}

export function nodeOptions(nodes: readonly NodeView[]): [string, string][] {
  return nodes.map(({ address, role }) => [address, `${address} (${role})`]);
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <span>{label}</span>
      {children}
    </div>
  );
}

interface Typing {
  readonly label: string;
  readonly value: string;
  readonly placeholder?: string;
  readonly isSecret?: boolean;
  onInput(value: string): void;
  onBlur?(): void;
}

export function TextInput({ label, isSecret, onInput, ...rest }: Typing) {
  return (
    <input
      aria-label={label}
      spellcheck={false}
      autocomplete="off"
      onInput={(event) => onInput(event.currentTarget.value)}
      {...rest}
      {...(isSecret ? { type: 'password' } : { type: 'text' })}
    />
  );
}

export function Check({ label, value, onChange }: { label: string; value: boolean; onChange(value: boolean): void }) {
  return (
    <label class="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

/** The `/` key leads to the first on the page. */
export function Search({ onSubmit, ...typing }: Typing & { onSubmit?(): void }) {
  const form = useRef<HTMLFormElement>(null);
  useShortcut(
    (key) =>
      key === '/' &&
      document.querySelector('.search') === form.current &&
      (() => form.current!.querySelector('input')!.select()),
  );
  return (
    <Form class="search" formRef={form} onSubmit={() => onSubmit?.()}>
      <Icon name="search" />
      <TextInput placeholder={typing.label} {...typing} />
    </Form>
  );
}

export function Form(props: {
  class?: string;
  formRef?: { current: HTMLFormElement | null };
  onSubmit(): void;
  children: ComponentChildren;
}) {
  const { onSubmit, formRef, ...rest } = props;
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit();
  };
  return <form ref={formRef} onSubmit={submit} {...rest} />;
}

export function Stat({ label, value }: { label: string; value: string }) {
  return (
    <div class="stat">
      <span>{label}</span>
      <b>{value}</b>
    </div>
  );
}
