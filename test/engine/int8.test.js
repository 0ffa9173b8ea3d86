// Holds each int8 engine to LibTorch's results for the same forward pass.
import { join } from 'node:path';
import test from 'ava';
import { BatchBuilder } from '../../dist/engine/batch.js';
import { int8Engines } from '../../dist/engine/core.js';
import { Network } from '../../dist/engine/network.js';
import { load, readDocuments } from '../../dist/index.js';
import { fileWith, testIf } from '../support/index.js';
import { checkEngine, compute, NETWORKS } from '../support/int8-networks.js';

for (const [name, network] of Object.entries(NETWORKS)) {
  test.serial(`each engine is close to fp32, in any batch, with ${name}`, async (t) => {
    const { together } = await compute(network, { precision: 'fp32' });
    for (const engine of int8Engines())
      await t.notThrowsAsync(checkEngine(engine, network, together));
  });
}

test.serial('weights in 16 bits give the same as in 32', async (t) => {
  const values = [1, -2.5, 2 ** -20, 0, 96, -0.375];
  const STORED = {
    F16: [0x3c00, 0xc100, 0x0010, 0, 0x5600, 0xb600],
    BF16: [0x3f80, 0xc020, 0x3580, 0, 0x42c0, 0xbec0],
  };
  const batch = new BatchBuilder();
  batch.addSequence([0, 1]);
  for (const start of [0, 1]) batch.addTarget(start, start + 1, {});
  for (const engine of int8Engines()) {
    for (const [dtype, bits] of Object.entries(STORED)) {
      const path = fileWith('vectors.bin', Uint16Array.from(bits));
      const network = await Network.open(
        {
          encoder: { kind: 'static', vocabularySize: 2, width: 3 },
          tensors: { vectors: { shape: [2, 3], dtype, path, byteOffset: 0 } },
        },
        { device: 'cpu', precision: 'int8', threads: 1, engine },
      );
      t.deepEqual([...(await network.run(batch.build()))], values);
      await network.close();
    }
  }
});

const dataTest = testIf(process.env.POLYSEME_DATA, 'POLYSEME_DATA is not set', test.serial);

dataTest("each engine agrees with fp32 on 99% of the shipped model's senses", async (t) => {
  let text = '';
  for await (const document of readDocuments(join(process.env.POLYSEME_DATA, 'en/corpus'))) {
    text += `${document.text.slice(0, 2000)}\n\n`;
    if (text.length > 30_000) break;
  }
  async function sensesWith(engine, precision) {
    process.env.POLYSEME_ENGINE = engine;
    const model = await load('default', { device: 'cpu', precision });
    delete process.env.POLYSEME_ENGINE;
    t.is(model.placement.engine, engine);
    const { spans } = await model.tag(text);
    await model.close();
    return new Set(spans.map(({ start, sense }) => `${start} ${sense}`));
  }
  const expected = await sensesWith('libtorch', 'fp32');
  for (const engine of int8Engines()) {
    const agreed = [...(await sensesWith(engine, 'int8'))].filter((one) => expected.has(one));
    t.log(`${engine}: ${agreed.length} of ${expected.size}`);
    t.true(agreed.length >= 0.99 * expected.size);
  }
});
