// For a machine with no LibTorch: holds each engine to the values in a file, and prints their names.
import { readFileSync } from 'node:fs';
import { int8Engines } from '../../dist/engine/core.js';
import { checkEngine, NETWORKS } from './int8-networks.js';

const expected = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const engines = [...int8Engines()];
for (const engine of engines) {
  for (const [i, network] of Object.values(NETWORKS).entries())
    await checkEngine(engine, network, expected[i]);
}
console.log(engines.join(' '));
