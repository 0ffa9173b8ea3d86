// The choice of device and precision, on descriptions of machines with GPUs.
import test from 'ava';
import { addon } from '../../dist/engine/addon.js';
import { passedOverGpu, placeInference, placeTraining } from '../../dist/engine/placement.js';

const V100 = { name: 'Tesla V100', architecture: 70 };
const T4 = { name: 'Tesla T4', architecture: 75 };
const L4 = { name: 'NVIDIA L4', architecture: 89 };
const B200 = { name: 'NVIDIA B200', architecture: 100 };
const FLAGS = [75, 80, 90].map((n) => `-gencode;arch=compute_${n},code=sm_${n}`).join(';');

const machineWith = (gpus, flags = FLAGS) => ({
  ...addon().capabilities(),
  cudaBuilt: true,
  libtorchConfig: `PyTorch built with:\n  - NVCC architecture flags: ${flags}\n  - CuDNN 91.0\n`,
  gpus,
});
const on = (device, precision) => ({ device, precision, threads: 2 });

test('auto takes the CPU, and says why, where LibTorch has no code for the GPU', (t) => {
  const machine = machineWith([V100]);
  t.like(placeInference(on('auto'), machine), on('cpu', 'int8'));
  t.is(placeTraining(on('auto'), machine).device, 'cpu');
  t.regex(passedOverGpu('auto', machine), /Tesla V100 is sm_70, .* built for sm_75, sm_80, sm_90/);
  t.is(passedOverGpu('cpu', machine), undefined);
  t.is(passedOverGpu('auto', machineWith([])), undefined);
});

test('a GPU that is asked for and cannot be used is an error', (t) => {
  const refusal = (device, gpus) =>
    t.throws(() => placeInference(on(device), machineWith(gpus)), { code: 'DEVICE_UNAVAILABLE' });
  t.regex(refusal('cuda', [V100]).message, /sm_70.*LIBTORCH.*--device cpu/);
  t.regex(refusal('cuda:0', [V100, L4]).message, /V100/);
  t.regex(refusal('cuda:2', [V100, L4]).message, /numbered 0 to 1/);
});

test('the first GPU that can compute is taken, at its own fastest precision', (t) => {
  for (const device of ['auto', 'cuda'])
    t.like(placeInference(on(device), machineWith([V100, L4, T4])), on('cuda:1', 'bf16'));
  t.like(placeTraining(on('auto'), machineWith([T4, L4])), on('cuda:0', 'fp32'));
  t.is(passedOverGpu('auto', machineWith([V100, L4])), undefined);
});

test('a later generation of GPU needs PTX', (t) => {
  t.is(placeInference(on('auto'), machineWith([B200])).device, 'cpu');
  const withPtx = `${FLAGS};-gencode;arch=compute_90,code=compute_90`;
  t.is(placeInference(on('auto'), machineWith([B200], withPtx)).device, 'cuda:0');
});

test('a T4 accepts bf16, so that it can work for a run on newer GPUs', (t) => {
  t.like(placeInference(on('cuda', 'bf16'), machineWith([T4])), on('cuda:0', 'bf16'));
});
