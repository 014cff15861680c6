// The kinds of number that weights are published in, by their safetensors names, each read as float32.

export const FLOAT_TYPES = new Map<string, { bytes: number; decode: (data: ArrayBuffer) => Float32Array }>([
  ['F32', { bytes: 4, decode: (data) => new Float32Array(data) }],
  ['F64', { bytes: 8, decode: (data) => new Float32Array(new Float64Array(data)) }],
  ['F16', { bytes: 2, decode: decodeFloat16 }],
  [
    'BF16',
    {
      bytes: 2,
      decode: (data) =>
        new Float32Array(new Uint32Array(new Uint16Array(data)).map((bits) => bits << 16).buffer),
    },
  ],
]);

/** The number of values in a tensor. */
export function countOf(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

function decodeFloat16(data: ArrayBuffer): Float32Array {
  const halves = new Uint16Array(data);
  const units = Float64Array.from({ length: 31 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));
  return new Float32Array(halves.length).map((_, index) => {
    const exponent = (halves[index] >> 10) & 31;
    const fraction = halves[index] & 1023;
    const sign = halves[index] >> 15 ? -1 : 1;
    if (exponent === 31) return fraction ? NaN : sign * Infinity;
    return sign * (exponent > 0 ? 1024 + fraction : fraction) * units[exponent];
  });
}
