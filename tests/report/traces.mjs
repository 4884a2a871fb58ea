// Small traces for the tests in a browser. Times are in microseconds.

export const span = (name, ts, dur, more) => ({name, ph: 'X', pid: 1, tid: 1, ts, dur, ...more});
export const counter = (name, ts, value) => ({name, ph: 'C', pid: 1, ts, args: {value}});
export const threadName = (tid, name) => ({name: 'thread_name', ph: 'M', pid: 1, tid, args: {name}});
export const times = (count, make) => Array.from({length: count}, (_, at) => make(at));

export const asyncSpan = (name, id, ts, dur, args) => [
  {name, cat: 'net', ph: 'b', id, pid: 1, tid: 1, ts, args},
  {name, cat: 'net', ph: 'e', id, pid: 1, tid: 1, ts: ts + dur},
];

// main (1000) holds parse (600) and draw (300). parse holds ten of token (10 each) and tiny.
export const sample = [
  span('main', 0, 1000), span('parse', 0, 600, {args: {lines: 12}}), span('draw', 600, 300),
  ...times(10, (at) => span('token', 20 * at, 10)), span('tiny', 500, 0.01),
  counter('queue', 0, 2), counter('queue', 400, 7), counter('queue', 800, 3),
];

// Three kernels. The first two run side by side, so the GPU is busy for 400 of its 800.
export const launches = [[0, 200, 7], [50, 200, 8], [700, 800, 7]].flatMap(([ts, at, stream], id) => [
  span('aten::mm', ts, 40, {cat: 'cpu_op'}),
  span('cudaLaunchKernel', ts + 10, 20, {cat: 'cuda_runtime', args: {correlation: id + 1}}),
  span('gemm', at, 200,
      {cat: 'kernel', pid: 0, tid: stream, args: {device: 0, stream, correlation: id + 1}}),
]);
