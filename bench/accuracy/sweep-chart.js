import * as Plot from '@observablehq/plot';
import { unique } from '../../dist/base/collections.js';
import { svgOf } from '../svg.js';

/** Accuracy against the amount of raw text, a line for each threshold, as SVG. */
export function sweepChart(points, baseline) {
  const line = { x: 'sentences', y: 'accuracy', z: 'threshold' };
  const name = ({ threshold }) => `threshold ${threshold}`;
  const atEnd = { textAnchor: 'start', dx: 8 };
  return svgOf({
    height: 340,
    marginRight: 100,
    marginLeft: 50,
    marginBottom: 40,
    inset: 12,
    x: {
      type: 'log',
      label: 'Sentences labelled by the teacher',
      ticks: unique(points.map(({ sentences }) => sentences)),
      tickFormat: (sentences) => sentences.toLocaleString('en'),
    },
    y: { label: 'Accuracy on polysemous words (%)', percent: true, grid: true },
    marks: [
      Plot.ruleY([baseline], { strokeDasharray: '4 4' }),
      Plot.text([baseline], { y: (y) => y, text: () => 'D alone', frameAnchor: 'right', ...atEnd }),
      Plot.line(points, { ...line, stroke: name, marker: true }),
      Plot.text(points, Plot.selectLast({ ...line, text: name, fill: name, ...atEnd })),
    ],
  });
}
