import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../hooks.ts';
import { Button, Form } from './controls.tsx';
import { Problems } from './states.tsx';

interface Props {
  readonly title: string;
  /** The words on the button that confirms. Without them, the dialog can only be closed. */
  readonly verb?: string | undefined;
  readonly isDangerous?: boolean;
  readonly isReady?: boolean;
  /** The dialog closes when this succeeds, unless it gives `stay`, and shows the error when it fails. */
  onConfirm?(signal: AbortSignal): Promise<unknown>;
  onClose(): void;
  readonly children: ComponentChildren;
}

export function Dialog({ title, verb, isDangerous, isReady = true, onConfirm, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useAction();
  useLayoutEffect(() => {
    dialog.current!.showModal();
    dialog.current!.querySelector<HTMLElement>('input, textarea')?.focus();
  }, []);
  // Closed this way, it gives the focus back to where it was.
  const close = () => dialog.current?.close();
  const confirm = async (signal: AbortSignal) => (await onConfirm?.(signal)) === 'stay' || close();
  const canConfirm = verb !== undefined && isReady && !action.isBusy;
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <Form onSubmit={() => canConfirm && action.run(confirm)}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problems of={[action.error]} />
        <footer>
          <Button onClick={close}>{verb === undefined ? 'Close' : 'Cancel'}</Button>
          {verb !== undefined && (
            <button type="submit" class={isDangerous ? 'primary danger' : 'primary'} disabled={!canConfirm}>
              {verb}
            </button>
          )}
        </footer>
      </Form>
    </dialog>
  );
}
