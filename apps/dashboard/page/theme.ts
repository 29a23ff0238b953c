/** The system's choice of light or dark holds until the user makes one. */
export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem('theme') ?? '';
}

export function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  localStorage.setItem('theme', (localStorage.getItem('theme') ?? system) === 'dark' ? 'light' : 'dark');
  applyTheme();
}

/** They read well on both backgrounds, and none is the red or green that tells of health. */
const PALETTE = ['#4c7cf3', '#e08a1e', '#14a3a0', '#9b62e8', '#d9569c', '#8a9a1f', '#2da5dc', '#a9754f'];

export function colourAt(index: number): string {
  return PALETTE[index % PALETTE.length]!;
}
