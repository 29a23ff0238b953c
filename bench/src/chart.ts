type Bar = { label: string; ratio: number };

const WIDTH = 720;
const LABEL_WIDTH = 290;
const BAR_SPACE = 370;
const TOP = 44;
const ROW_HEIGHT = 24;

/** Ratios as bars, with a line where the peer stands. It has its own background, so it reads on a dark page too. */
export function drawChart(bars: readonly Bar[]): string {
  const scale = BAR_SPACE / Math.max(1, ...bars.map(({ ratio }) => ratio));
  const bottom = TOP + bars.length * ROW_HEIGHT;
  const rows = bars.map(({ label, ratio }, i) => {
    const y = TOP + i * ROW_HEIGHT;
    const length = Math.round(ratio * scale);
    return [
      `<text x="${LABEL_WIDTH - 10}" y="${y + 15}" text-anchor="end">${label}</text>`,
      `<rect x="${LABEL_WIDTH}" y="${y + 3}" width="${length}" height="16" rx="2" fill="${ratio >= 1 ? '#d9402b' : '#a8a29e'}"/>`,
      `<text x="${LABEL_WIDTH + Math.max(length, Math.round(scale)) + 8}" y="${y + 15}">${ratio.toFixed(2)}x</text>`,
    ].join('');
  });
  const peerX = LABEL_WIDTH + Math.round(scale);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 28}" font-family="sans-serif" font-size="13" fill="#292524">
<title>Work per core, as a ratio to the faster of Redis and Valkey</title>
<rect width="100%" height="100%" rx="6" fill="#fafaf9"/>
<text x="16" y="26" font-weight="bold">Work per core, as a ratio to the faster of Redis and Valkey</text>
${rows.join('\n')}
<path d="M${peerX} ${TOP}V${bottom + 4}" stroke="#292524" stroke-dasharray="3 3"/>
<text x="${peerX}" y="${bottom + 18}" text-anchor="middle">1x</text>
</svg>
`;
}
