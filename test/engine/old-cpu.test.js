import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { CLI, deepTest, parseJsonl, polyseme, testIf } from '../support/index.js';

const hasQemu = process.arch === 'x64' && !spawnSync('qemu-x86_64', ['--version']).error;
const emulatedTest = testIf(hasQemu, 'needs x86-64 and qemu-user', deepTest);

const TAG = ['tag', '--text', 'The bank refused to lend us the money.', '--device', 'cpu'];

// Nehalem has SSE 4.2 and no AVX; Sandy Bridge has AVX and no AVX2.
for (const cpu of ['Nehalem', 'SandyBridge']) {
  emulatedTest(`tags in fp32 on ${cpu}, which has no AVX2`, async (t) => {
    const emulate = (args) =>
      promisify(execFile)('qemu-x86_64', ['-cpu', cpu, process.execPath, CLI, ...args]);
    const sensesOf = ({ stdout }) => parseJsonl(stdout)[0].spans.map(({ sense }) => sense);

    const expected = sensesOf(await polyseme([...TAG, '--precision', 'fp32']));
    t.not(expected.length, 0);
    t.deepEqual(sensesOf(await emulate(TAG)), expected);
    await t.throwsAsync(emulate([...TAG, '--precision', 'int8']), { message: /AVX2\. Use fp32/ });
  });
}
