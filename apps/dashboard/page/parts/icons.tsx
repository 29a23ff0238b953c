const PATHS = {
  topology: 'M9 3h6v5H9zM3 16h6v5H3zM15 16h6v5h-6zM12 8v4M6 16v-4h12v4',
  monitor: 'M3 12h4l3-8 4 16 3-8h4',
  keys: 'M11 12a4.5 4.5 0 1 0 1 1zM11.5 12.5 20 4M16 8l3 3',
  memory: 'M12 3v9h9M12 3a9 9 0 1 0 9 9M15.5 3.5a9 9 0 0 1 5 5',
  console: 'M4 6l6 6-6 6M13 18h7',
  pubsub: 'M12 11v2M8.5 8.5a5 5 0 0 0 0 7M15.5 8.5a5 5 0 0 1 0 7M5.5 5.5a9 9 0 0 0 0 13M18.5 5.5a9 9 0 0 1 0 13',
  theme: 'M20 14A8 8 0 1 1 10 4a6.5 6.5 0 0 0 10 10z',
  exit: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5',
  refresh: 'M20 12a8 8 0 1 1-3-6.2L20 8M20 3v5h-5',
  edit: 'M4 20l1-5L16 4l4 4L9 19zM13 7l4 4',
  remove: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  close: 'M6 6l12 12M18 6 6 18',
  chevron: 'M9 6l6 6-6 6',
  warning: 'M12 4 2.5 20h19zM12 10v4M12 17v.1',
  clock: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }) {
  return (
    <button type="button" class="plain" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
