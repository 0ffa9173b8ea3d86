// node bench/chart.js: draws the table of F1 and speed in docs/performance.md as docs/f1-and-speed.svg.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Plot from '@observablehq/plot';
import { root } from '../scripts/shell.mjs';
import { svgOf } from './svg.js';

const ROW = /^\| (.+?) \| ([\d.]+) \| (measured|published) \| ([\d,.]+) \|/gm;
const points = [...readFileSync(join(root, 'docs/performance.md'), 'utf8').matchAll(ROW)].map(
  ([, name, f1, source, speed]) => ({
    name: `${name} (F1 ${source})`,
    f1: Number(f1),
    source,
    speed: Number(speed.replaceAll(',', '')),
  }),
);

const place = { x: 'speed', y: 'f1' };
const chart = svgOf({
  height: 340,
  marginBottom: 40,
  insetLeft: 80,
  insetRight: 90,
  insetTop: 24,
  insetBottom: 12,
  x: { type: 'log', label: 'Words a second on two cores, measured', grid: true },
  y: { label: 'F1 on ALL', grid: true },
  marks: [
    Plot.dot(points, {
      ...place,
      r: 5,
      stroke: 'black',
      fill: ({ source }) => (source === 'measured' ? 'black' : 'white'),
    }),
    Plot.text(points, { ...place, text: 'name', dy: -13 }),
  ],
});
writeFileSync(join(root, 'docs/f1-and-speed.svg'), chart);
