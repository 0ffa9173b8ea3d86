import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

/** A plot as the text of an SVG file, readable on a dark page too. */
export function svgOf(options) {
  const svg = Plot.plot({ document: parseHTML('<html></html>').document, ...options });
  svg.setAttribute('style', 'background: white; color: black; font-size: 12px');
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return `${svg.outerHTML}\n`;
}
